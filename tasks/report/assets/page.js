// The rest of the page: one benchmark's panels at a time, the rank chart's switches, and the place in the menu.

function pick(name) {
  for (const select of document.querySelectorAll(".picker select")) {
    if (![...select.options].some(({ value }) => value === name)) continue;
    select.value = name;
    for (const panel of select.closest("section").querySelectorAll("[data-benchmark]")) {
      panel.hidden = panel.dataset.benchmark !== name;
    }
  }
}

for (const select of [...document.querySelectorAll(".picker select")].reverse()) {
  select.parentElement.hidden = false;
  select.addEventListener("change", () => pick(select.value));
  pick(select.value);
}
// The benchmarks whose outcome the fixes change. The first of them is shown at the start.
const upsets = [...document.querySelectorAll("[data-pick]")];
for (const link of upsets) link.addEventListener("click", () => pick(link.dataset.pick));
if (upsets.length) pick(upsets[0].dataset.pick);

for (const panel of document.querySelectorAll("#ranking [data-benchmark]")) {
  panel.addEventListener("change", ({ target }) => {
    for (const part of panel.querySelectorAll("[data-flaw]")) part.hidden = part.dataset.flaw !== target.value;
  });
  panel.addEventListener("pointerover", ({ target }) => {
    const place = target.closest("[data-place]")?.dataset.place;
    for (const part of panel.querySelectorAll("[data-place]")) part.classList.toggle("traced", part.dataset.place === place);
  });
}

function markSection() {
  const sections = [...document.querySelectorAll("section")];
  const current = sections.findLast((section) => section.getBoundingClientRect().top < 140) ?? sections[0];
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${current.id}` ? "true" : null;
}
addEventListener("scroll", markSection, { passive: true });
markSection();
