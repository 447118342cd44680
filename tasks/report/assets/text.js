// Benchmark text enters the page only as text nodes and through setAttribute. The page's policy blocks innerHTML.

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

// Characters that hide or reorder text. The joiners and the direction marks are ordinary in many scripts, and stay.
const UNSEEN = /([\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff])/;

function visible(text) {
  const code = (sign) => `\\u${sign.codePointAt(0).toString(16).padStart(4, "0")}`;
  return text.split(UNSEEN).map((part, place) => (place % 2 ? el("span", { class: "unseen" }, code(part)) : part));
}

// Text as it was typed. Space at either end is marked, because it can give a key away.
function typed(text) {
  const core = text.trim();
  const start = core ? text.length - text.trimStart().length : text.length;
  const edge = (space) => space && el("span", { class: "space", title: "White space" }, visible(space));
  const parts = [edge(text.slice(0, start)), visible(core), edge(text.slice(start + core.length))];
  return el("bdi", { class: "typed" }, parts);
}

const number = (count) => count.toLocaleString("en-US");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const letter = (place) => (place >= 26 ? letter(Math.floor(place / 26) - 1) : "") + String.fromCharCode(65 + (place % 26));
