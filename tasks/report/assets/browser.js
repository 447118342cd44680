// The item browser. Its filters live in the address, so that a view can be linked to and Back works.

const PAGE_SIZE = 25;
const FILTERS = ["search", "benchmark", "flaw", "check", "category", "change", "order"];
const CHANGES = new Map([
  ["item_added", "Added"],
  ["item_edited", "Edited"],
  ["flaw_new", "Newly flagged"],
  ["flaw_gone", "No longer flagged"],
  ["flaw_unknown", "No longer known"],
]);

const form = document.getElementById("filters");
const list = document.getElementById("found");
const ITEMS = blocks.flatMap((block) => {
  block.remove();
  return JSON.parse(block.textContent).map(readItem);
});
let state = {};
let matches = [];
let pageNumber = 0;

// The options of `flaw`, each with the place in item.flaws that it looks at and the value that it wants there.
const FLAW_FILTERS = new Map([
  ...FLAWS.map((flaw, place) => [flaw.id, { title: flaw.title, place, value: 1 }]),
  ["none", { title: "No flaw found", place: 0, value: 0 }],
  ["unknown", { title: "Not known", place: 0, value: null }],
]);

function searchText(item) {
  const { id, category, passage, question, choices, answer, said } = item;
  const evidence = said.flatMap((note) => [note.evidence, ...detailEntries(note.details).map((entry) => entry.join(": "))]);
  return (item.text ??= [id, category, passage, question, ...choices, answer, ...evidence].join("\n").toLowerCase());
}

// Every word must occur, and words in double quotes must occur together.
function searchTerms(search) {
  return [...search.toLowerCase().matchAll(/(?<!\S)"([^"]+)"(?!\S)|\S+/g)].map((term) => term[1] ?? term[0]);
}

function filtered() {
  const flaw = FLAW_FILTERS.get(state.flaw);
  const terms = searchTerms(state.search);
  return ITEMS.filter(
    (item) =>
      (!state.benchmark || item.benchmark === state.benchmark) &&
      (!state.category || item.category === state.category) &&
      (!state.change || item.changes.some(([kind]) => kind === state.change)) &&
      (!flaw || item.flaws[flaw.place] === flaw.value) &&
      (!state.check || item.flags.some((flag) => flag.kind.check_id === state.check)) &&
      terms.every((term) => searchText(item).includes(term)),
  );
}

function ordered(items) {
  const score = (item) => item.flags.find((flag) => flag.kind.check_id === state.check)?.score ?? 0;
  const wanted = state.search.trim();
  const orders = {
    file: () => 0,
    hard: (a, b) => (a.solved ?? 2) - (b.solved ?? 2),
    suspect: (a, b) => (state.check && score(b) - score(a)) || b.weight - a.weight,
  };
  const order = Object.hasOwn(orders, state.order) ? orders[state.order] : orders.suspect;
  return items.sort((a, b) => (b.id === wanted) - (a.id === wanted) || order(a, b));
}

function tally(items, values) {
  const counts = new Map();
  for (const item of items) for (const value of new Set(values(item))) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

// A filter from the address that matches nothing stays on show, or an empty list would have no visible cause.
function fill(name, everything, options) {
  const select = form.elements[name];
  select.replaceChildren(el("option", { value: "" }, everything));
  for (const entry of options) select.append(entry);
  if (![...select.options].some(({ value }) => value === state[name])) select.append(option(state[name], state[name], 0));
  select.disabled = select.options.length === 1;
}

const option = (value, title, count) => el("option", { value }, `${title} (${typeof count === "number" ? number(count) : count})`);

function changeTitle(change) {
  const [kind, flaw] = change.split(":");
  return [CHANGES.get(kind) ?? kind, FLAW_FILTERS.get(flaw)?.title].filter(Boolean).join(": ");
}

function fillFilters() {
  const scope = ITEMS.filter((item) => !state.benchmark || item.benchmark === state.benchmark);
  const counted = (counts) => [...counts].map(([value, count]) => option(value, value, count));
  const byName = (counts) => [...counts].sort(([a], [b]) => a.localeCompare(b));
  const flaws = [...FLAW_FILTERS].map(([id, { title, place, value }]) => {
    const known = value === null || scope.some((item) => item.flaws[place] !== null);
    return option(id, title, known ? sum(scope, (item) => item.flaws[place] === value) : "not checked");
  });
  const checks = FLAWS.flatMap((flaw) => {
    const counts = tally(scope, (item) => item.flags.filter(({ kind }) => kind.family === flaw.id).map(({ kind }) => kind.check_id));
    return counts.size ? el("optgroup", { label: flaw.title }, counted(byName(counts))) : [];
  });
  const changes = tally(scope, (item) => item.changes.map(([kind]) => kind));
  fill("benchmark", "All benchmarks", counted(tally(ITEMS, (item) => [item.benchmark])));
  fill("flaw", "All items", flaws);
  fill("check", "All items", checks);
  fill("change", "All items", [...changes].map(([kind, count]) => option(kind, changeTitle(kind), count)));
  fill("category", "All categories", counted(byName(tally(scope, (item) => (item.category ? [item.category] : [])))));
}

function applyFilters(given) {
  const before = state;
  state = Object.fromEntries(FILTERS.map((name) => [name, given.get(name) ?? ""]));
  if (state.benchmark !== before.benchmark || given instanceof URLSearchParams) fillFilters();
  for (const name of FILTERS) if (form.elements[name].value !== state[name]) form.elements[name].value = state[name];
  matches = ordered(filtered());
  showPage(0);
}

function showPage(wanted) {
  pageNumber = wanted;
  const first = pageNumber * PAGE_SIZE;
  const shown = matches.slice(first, first + PAGE_SIZE);
  const several = !state.benchmark && ITEMS[0]?.benchmark !== ITEMS.at(-1)?.benchmark;
  list.replaceChildren(...shown.map((item) => itemLine(item, several)));
  if (!shown.length) list.append(el("p", { class: "empty" }, whyEmpty()));
  const range = matches.length > PAGE_SIZE ? `${number(first + 1)}–${number(first + shown.length)} of ` : "";
  document.getElementById("matches").textContent = range + plural(matches.length, "item");
  document.getElementById("clear").hidden = !FILTERS.some((name) => state[name]);
  for (const button of document.querySelectorAll("[data-turn]")) {
    const next = (pageNumber + Number(button.dataset.turn)) * PAGE_SIZE;
    button.disabled = next < 0 || next >= matches.length;
    button.hidden = matches.length <= PAGE_SIZE;
  }
}

function whyEmpty() {
  const unchecked = form.elements.flaw.selectedOptions[0]?.text.endsWith("(not checked)");
  return unchecked ? "This was not checked, so nothing is known about it." : "No item matches these filters.";
}

function filtersChanged(given) {
  applyFilters(given);
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value)).toString();
  history.replaceState(null, "", query ? `#items?${query}` : "#items");
}

function followAddress() {
  const [section, query] = location.hash.split(/\?(.*)/);
  if (query !== undefined || !("search" in state)) applyFilters(new URLSearchParams(section === "#items" ? query : ""));
  if (query !== undefined) {
    document.getElementById("items").scrollIntoView();
    document.getElementById("items").focus({ preventScroll: true });
  }
}

form.addEventListener("input", (event) => {
  const given = new FormData(form);
  if (event.target.name === "benchmark") given.delete("category");
  filtersChanged(given);
});
form.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("clear").addEventListener("click", () => {
  filtersChanged(new URLSearchParams());
  form.elements.search.focus();
});
for (const button of document.querySelectorAll("[data-turn]")) {
  button.addEventListener("click", () => {
    showPage(pageNumber + Number(button.dataset.turn));
    document.getElementById("items").scrollIntoView();
    list.querySelector("summary").focus({ preventScroll: true });
  });
}
list.addEventListener("keydown", (event) => {
  const line = event.target.matches(".item > summary") && event.target.parentElement;
  const next = line && { ArrowDown: line.nextElementSibling, ArrowUp: line.previousElementSibling }[event.key];
  if (next) {
    event.preventDefault();
    next.firstElementChild.focus();
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("[type=search], select")) {
    event.preventDefault();
    document.getElementById("items").scrollIntoView();
    form.elements.search.focus();
  }
});
addEventListener("hashchange", followAddress);
// A link to the address that is already shown fires no hashchange.
document.addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && followAddress());

for (const control of document.querySelectorAll("#filters, .pager")) control.hidden = false;
followAddress();
