"use strict";
// The case table. casebook.py describes the data. Text only ever enters the page as text nodes.

const PAGE = 25;
const LONGEST_CELL = 140;
const TONES = { pass: "good", review: "warn", error: "bad" };

const byId = (id) => document.getElementById(id);
const book = JSON.parse(byId("casebook").textContent);
const text = (index) => book.texts[index];

function outcomeOf([score, verdict, kind, reason, message, answer, expected, details, gloss, exchanges]) {
  const texts = { verdict, kind, reason, message, answer, expected, details };
  for (const name in texts) texts[name] = text(texts[name]);
  return { score, gloss, exchanges, ...texts };
}

const cases = book.cases.map(([run, mode, id, category, source, grade, outcome, others]) => ({
  run: book.runs[run],
  mode: text(mode),
  id: text(id),
  category: text(category),
  source: text(source),
  grade: text(grade),
  others,
  ...outcomeOf(outcome),
}));

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

function all(elements) {
  const fragment = document.createDocumentFragment();
  for (const element of elements) fragment.append(element);
  return fragment;
}

// Its content is built when it is first opened.
function fold(summary, build) {
  const details = make("details", "", make("summary", "", ...summary));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}

const badge = (it) => make("span", `badge ${TONES[it.verdict]}`, it.verdict);

function clipped(value) {
  if (value.length <= LONGEST_CELL) return value;
  return `${value.slice(0, LONGEST_CELL).replace(/[\ud800-\udbff]$/, "")}…`;
}

function interlinear(lines) {
  const word = ([form, gloss]) => make("span", "", make("span", "", text(form)), make("small", "", text(gloss)));
  return all(lines.map((line) => make("div", "gloss", all(line.map(word)))));
}

const turn = (role, content) => make("div", "turn", make("small", "", role), make("pre", "", content || "(nothing)"));
const storedTurn = ([, role, content]) => turn(text(role), text(content));

function exchangeView([chat, label, output, reasoning, remark]) {
  const turns = [];
  for (let place = chat; place >= 0; place = book.turns[place][0]) turns.push(book.turns[place]);
  const [last, ...earlier] = turns;
  const count = `${earlier.length} earlier message${earlier.length === 1 ? "" : "s"} of the prompt`;
  const reply = turn(["reply", text(remark)].filter(Boolean).join(": "), text(output));
  reply.classList.add("reply");
  return make(
    "div",
    "exchange",
    make("b", "", text(label)),
    earlier.length && fold([count], () => all(earlier.toReversed().map(storedTurn))),
    last && storedTurn(last),
    reasoning && turn("reasoning", text(reasoning)),
    reply,
  );
}

function outcomeView(it) {
  const facts = Object.entries({
    message: it.message,
    expected: it.expected,
    answer: it.answer,
    [it.kind ? `${it.kind} error` : "reason"]: it.reason,
    grade: it.grade,
    category: it.category,
    source: it.source,
  }).filter(([, value]) => value);
  const exchanges = () => all(it.exchanges.map(exchangeView));
  const other = ([name, stored]) => {
    const outcome = outcomeOf(stored);
    return fold([`${text(name)}: ${outcome.score.toFixed(3)} `, badge(outcome)], () => outcomeView(outcome));
  };
  return all([
    make("dl", "", all(facts.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]))),
    it.exchanges.length > 8 ? fold([`${it.exchanges.length} prompts and replies`], exchanges) : exchanges(),
    it.details && fold(["what was parsed and measured"], () => make("pre", "", it.details)),
    all((it.others ?? []).map(other)),
  ]);
}

function caseRow(it) {
  const button = make("button", "", it.id);
  button.type = "button";
  button.setAttribute("aria-expanded", "false");
  const where = book.runs.length > 1 ? `${it.mode} · ${it.run}` : it.mode;
  const row = make(
    "tr",
    "case",
    make("td", "", button, make("small", "", where)),
    make("td", "", badge(it), it.grade && make("small", "", `graded ${it.grade.split(":")[0]}`)),
    make("td", "number", it.score.toFixed(3)),
    make("td", "said", it.gloss.length ? interlinear(it.gloss) : clipped(it.message)),
    make("td", "said", clipped(it.answer), it.reason && make("small", "", clipped(it.reason))),
  );
  row.addEventListener("click", (event) => {
    if (event.target !== button && !getSelection().isCollapsed) return; // the reader is copying text
    const opening = button.getAttribute("aria-expanded") === "false";
    button.setAttribute("aria-expanded", opening);
    if (!opening) return row.nextElementSibling.remove();
    const cell = make("td", "", outcomeView(it));
    cell.colSpan = row.cells.length;
    row.after(make("tr", "opened", cell));
  });
  return row;
}

function searchable(it) {
  const replies = it.exchanges.map(([, , output]) => text(output));
  const glosses = it.gloss.flat().map(([, gloss]) => text(gloss));
  const fields = [it.id, it.message, it.answer, it.expected, it.reason, it.grade];
  return [...fields, ...replies, ...glosses].join("\n").toLowerCase();
}

const FILTERS = ["run", "mode", "verdict", "category"];
let matching = cases;
let first = 0;

function show(start) {
  first = start;
  const end = Math.min(first + PAGE, matching.length);
  byId("rows").replaceChildren(all(matching.slice(first, end).map(caseRow)));
  const count = matching.length.toLocaleString("en");
  byId("shown").textContent = end ? `${first + 1} to ${end} of ${count}` : "No case matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = end === matching.length;
}

function filter() {
  const chosen = FILTERS.map((name) => [name, byId(name).value]).filter(([, value]) => value);
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const order = Number(byId("order").value);
  matching = cases
    .filter((it) => chosen.every(([name, value]) => it[name] === value))
    .filter((it) => words.every((word) => (it.searchable ??= searchable(it)).includes(word)))
    .sort((a, b) => order * (a.score - b.score));
  show(0);
}

function turnPage(step) {
  show(first + step);
  byId("cases").scrollIntoView();
}

for (const name of FILTERS) {
  const values = [...new Set(cases.map((it) => it[name]))].filter(Boolean);
  byId(name).append(new Option("all", ""), all(values.map((value) => new Option(value, value))));
  byId(name).parentElement.hidden = values.length < 2 && (name === "run" || name === "category");
}
for (const name of [...FILTERS, "search", "order"]) byId(name).addEventListener("input", filter);
byId("previous").addEventListener("click", () => turnPage(-PAGE));
byId("next").addEventListener("click", () => turnPage(PAGE));
byId("browser").hidden = false;
filter();
