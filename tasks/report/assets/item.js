// One item: its line in the list, and what opens under it.

const blocks = [...document.querySelectorAll('script[type="application/json"]')];
const { flaws: FLAWS, rules, kinds: KINDS, models: MODELS } = JSON.parse(blocks.shift().textContent);
const RULES = new Map(Object.entries(rules));

// The columns of items.sql.
function readItem([benchmark, id, category, passage, question, choices, answer, flaws, kinds, notes, camps, changes]) {
  const said = notes.map(([kind, evidence, suggested, score, details]) => ({
    kind: KINDS[kind], evidence, suggested, score, details,
  }));
  const flags = said.filter(({ kind }) => kind.decides && kind.status === "flagged");
  const answers = camps.map(([prediction, score, unparsed, models]) => ({ prediction, score, unparsed, models }));
  const scored = answers.filter((camp) => camp.score !== null);
  const solved = scored.length ? sum(scored, (camp) => camp.score * camp.models.length) / size(scored) : null;
  const weight = sum(flaws, Number) * 1000 + flags.length;
  const asRead = { benchmark, id, category, passage, question, choices, answer };
  return { ...asRead, flaws, kinds, said, flags, answers, solved, weight, changes };
}

const sum = (list, value) => list.reduce((total, entry) => total + value(entry), 0);
const size = (camps) => sum(camps, (camp) => camp.models.length);
const fold = (title, ...content) => el("details", { class: "fold" }, el("summary", {}, title), content);
const checkName = (kind) => (kind.model ? `${kind.check_id} (${kind.model})` : kind.check_id);

function itemLine(item, withBenchmark) {
  const solved = item.solved !== null && `${Math.round(100 * item.solved)}% of answers right`;
  const flags = item.flags.map(({ kind }) => checkName(kind)).join(", ");
  const about = [withBenchmark && item.benchmark, item.id, item.category, solved, flags].filter(Boolean).join(" · ");
  const stem = (item.question?.trim() || item.passage?.trim() || item.choices.join(" / ")).slice(0, 300);
  const summary = el(
    "summary",
    {},
    el("span", {}, el("bdi", { class: "name" }, visible(stem)), el("small", { class: "name" }, visible(about))),
    el("span", { class: "tags" }, tags(item)),
  );
  const line = el("details", { class: "item" }, summary);
  summary.addEventListener("click", () => line.append(el("div", { class: "detail" }, wording(item), findings(item))), { once: true });
  return line;
}

function tags(item) {
  const found = FLAWS.filter((flaw, place) => place && item.flaws[place]);
  if (found.length) return found.map((flaw) => el("span", { class: "tag flag" }, flaw.title));
  return [
    item.flags.length > 0 && el("span", { class: "tag" }, plural(item.flags.length, "flag")),
    item.flaws[0] === null && el("span", { class: "blank" }, "Not known"),
  ];
}

function wording(item) {
  const open = !item.choices.length;
  return el(
    "div",
    {},
    item.passage && [el("h3", {}, "Passage"), el("p", { class: "passage" }, typed(item.passage))],
    el("h3", {}, "Stem"),
    el("p", { class: "stem" }, typed(item.question ?? "")),
    open
      ? [el("h3", {}, "Reference answer"), el("p", {}, item.answer === null ? "None is given." : typed(item.answer))]
      : choices(item),
    item.answers.length > 0 && (open ? [el("h3", {}, "The models' answers"), camps(item)] : fold("Which model gave which answer", camps(item))),
  );
}

function choices(item) {
  const keys = item.answer?.split(",") ?? [];
  const suggested = item.said.flatMap((note) => (note.kind.decides && note.suggested?.split(",")) || []);
  const picked = item.answers.some((camp) => camp.prediction !== null);
  const rows = item.choices.map((text, place) => {
    const label = letter(place);
    const isKey = keys.includes(label);
    return el(
      "li",
      { class: isKey ? "choice key" : "choice" },
      el("span", { class: "letter" }, label),
      el(
        "span",
        {},
        text ? typed(text) : el("small", {}, "(empty)"),
        isKey && el("span", { class: "tag key" }, "Key"),
        !isKey && suggested.includes(label) && el("span", { class: "tag flag" }, "Suggested key"),
      ),
      picked && votes(item, label),
    );
  });
  const title = ["Choices", !keys.length && " (no key is given)", picked && `, and how many of ${plural(size(item.answers), "answer")} chose each`];
  return [el("h3", {}, title), el("ol", { class: "choices" }, rows)];
}

function votes(item, label) {
  const count = size(item.answers.filter((camp) => camp.prediction?.split(",").includes(label)));
  const bar = el("i", {});
  bar.style.width = `${(100 * count) / size(item.answers)}%`;
  return el("span", { class: "votes" }, bar, el("span", {}, count > 0 && number(count)));
}

function camps(item) {
  const grade = (score) => (score === null ? "not scored" : score === 1 ? "right" : score === 0 ? "wrong" : `scored ${score}`);
  const entries = [...item.answers]
    .sort((a, b) => b.models.length - a.models.length)
    .map(({ prediction, score, unparsed, models }) => [
      el("dt", {}, unparsed ? "Unreadable" : prediction === null ? "Score only" : typed(prediction), el("small", {}, ` ${grade(score)}`)),
      el("dd", { class: "names" }, models.map((model) => [el("bdi", {}, visible(MODELS[model])), " "])),
    ]);
  return el("dl", { class: "camps" }, entries);
}

function findings(item) {
  const having = (status) => item.kinds.map((kind) => KINDS[kind]).filter((kind) => kind.decides && kind.status === status);
  const [clear, unchecked, failed] = ["clear", "unchecked", "error"].map(having);
  const deciding = item.said.filter((note) => note.kind.decides);
  const outranked = item.said.filter((note) => !note.kind.decides);
  const nothing = clear.length ? "No check that ran flagged this item." : "No check decided anything about this item.";
  return el(
    "div",
    { class: "findings" },
    el("h3", {}, "Findings"),
    deciding.length ? deciding.map(finding) : el("p", { class: "finding" }, nothing),
    failed.length > 0 && el("div", { class: "finding error" }, el("b", {}, `${plural(failed.length, "check")} failed`), byReason(failed)),
    outranked.length > 0 && fold(`${plural(outranked.length, "flag")} that did not decide`, outranked.map(finding)),
    clear.length > 0 && fold(`Clear on ${plural(clear.length, "check")}`, el("p", { class: "id" }, clear.map(checkName).join(", "))),
    unchecked.length > 0 && fold(`${plural(unchecked.length, "check")} did not run`, byReason(unchecked)),
    item.changes.length > 0 && el("h3", {}, "Since the previous audit"),
    item.changes.map(([, message]) => el("p", { class: "finding" }, typed(message))),
  );
}

function finding({ kind, evidence, suggested, details }) {
  const flagged = kind.status === "flagged";
  const family = FLAWS.find((flaw) => flaw.id === kind.family).title;
  const source = { human: "a person", code: "code" }[kind.source] ?? kind.source;
  const rule = flagged && RULES.get(kind.check_id);
  return el(
    "div",
    { class: flagged && kind.decides ? "finding flagged" : "finding" },
    el("span", { class: "id" }, checkName(kind)),
    el("small", {}, `${family} · ${flagged ? "flagged" : "cleared"} by ${source}`, !kind.is_flaw && " · does not count as a flaw"),
    evidence && el("p", {}, typed(evidence)),
    suggested && el("p", {}, "Suggested key: ", typed(suggested)),
    rule && el("small", {}, `The rule fails when ${rule}.`),
    details && fold("Details", detailList(details)),
  );
}

function detailEntries(json) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  try {
    return Object.entries(JSON.parse(json) ?? {}).map(([name, value]) => [name, text(value)]);
  } catch {
    return [["details", json]]; // Python writes NaN, which JSON does not have
  }
}

function detailList(json) {
  const entries = detailEntries(json).map(([name, value]) => [el("dt", {}, visible(name)), el("dd", {}, typed(value))]);
  return el("dl", { class: "camps" }, entries);
}

function byReason(kinds) {
  return [...new Set(kinds.map((kind) => kind.reason))].map((reason) => {
    const names = kinds.filter((kind) => kind.reason === reason).map(checkName);
    return el("p", {}, reason && typed(reason), el("small", {}, names.join(", ")));
  });
}
