// The case table. page_data.py describes the data, and page.js comes before this.

const PAGE = 25;
const LONGEST_CELL = 140;
const TONES = { pass: "good", review: "warn", error: "bad" };
const VERDICTS = { pass: "passed", review: "fell short", error: "got no answer" };
const FIGURES = {
  shares: ["Candidate", "Share of the reader's belief"],
  score: ["Candidate", "Log-probability", "Tokens"],
  classify: ["Label", "Probability"],
};
const RAW = "prompts and raw replies, before the reader's own likings are taken out";

const book = JSON.parse(byId("casebook").textContent);
const text = (index) => book.texts[index];

function outcomeOf([score, verdict, kind, reason, message, answer, expected, details, gloss, shares, exchanges]) {
  const texts = { verdict, kind, reason, message, answer, expected, details };
  for (const name in texts) texts[name] = text(texts[name]);
  return { score, gloss, shares, exchanges, ...texts };
}

const cases = book.cases.map(([run, mode, id, category, source, grade, outcome, others], place) => ({
  place,
  run: book.runs[run],
  mode: text(mode),
  id: text(id),
  category: text(category),
  source: text(source),
  grade: text(grade),
  others,
  ...outcomeOf(outcome),
}));

// Its content is built when it is first opened.
function fold(summary, build) {
  const details = make("details", "", make("summary", "", ...summary));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}

const badge = (it) => make("span", `badge ${TONES[it.verdict]}`, VERDICTS[it.verdict]);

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

// A reply that is figures: how likely each candidate or label is, the likeliest first.
function figuresView(kind, figures, right) {
  const cell = (tag, value, place) => make(tag, place ? "number" : "said", String(value));
  const row = (tag, values) => make("tr", "", all(values.map((value, place) => cell(tag, value, place))));
  const line = ([name, figure, ...rest]) => row("td", [text(name) + (text(name) === right ? " ✓" : ""), figure.toFixed(3), ...rest]);
  const table = () => {
    const lines = figures.toSorted((a, b) => b[1] - a[1]).map(line);
    return make("table", "figures", make("thead", "", row("th", FIGURES[kind])), make("tbody", "", all(lines)));
  };
  return figures.length > 8 ? fold([`${figures.length} candidates`], table) : table();
}

function exchangeView([chat, label, output, reasoning, remark, kind, figures]) {
  const turns = [];
  for (let place = chat; place >= 0; place = book.turns[place][0]) turns.push(book.turns[place]);
  const view = make("div", "exchange", make("b", "", text(label)));
  const [last, ...earlier] = turns;
  if (text(kind) === "classify") {
    view.append(all(turns.toReversed().map(([, , content], place) => turn(`text ${place + 1}`, text(content)))));
  } else if (last) {
    const count = `${earlier.length} earlier message${earlier.length === 1 ? "" : "s"} of the prompt`;
    if (earlier.length) view.append(fold([count], () => all(earlier.toReversed().map(storedTurn))));
    view.append(storedTurn(last));
  }
  if (reasoning) view.append(turn("reasoning", text(reasoning)));
  if (output || !kind) {
    const role = kind ? "reply starts" : ["reply", text(remark)].filter(Boolean).join(": ");
    view.appendChild(turn(role, text(output))).classList.add("reply");
  }
  if (kind) view.append(figuresView(text(kind), figures));
  return view;
}

function exchangesView(exchanges) {
  if (!exchanges) return make("p", "", "Its prompts and replies are in results.jsonl.");
  const views = () => all(exchanges.map(exchangeView));
  if (exchanges.length <= 8) return views();
  // A game has hundreds, so those that a search found stand outside the fold.
  const words = wordsOf(byId("search").value);
  const hits = exchanges.filter(([, , output]) => words.length && words.every((word) => folded(text(output)).includes(word)));
  const found = hits.length ? [make("p", "", `Replies that match: ${hits.length}`), ...hits.slice(0, PAGE).map(exchangeView)] : [];
  return all([...found, fold([`${exchanges.length} prompts and replies`], views)]);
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
  const other = ([name, stored]) => {
    const outcome = outcomeOf(stored);
    return fold([`${text(name)}: ${outcome.score.toFixed(3)} `, badge(outcome)], () => outcomeView(outcome));
  };
  return all([
    byId(`row:${it.mode}:${it.id}`) ? make("p", "", linkTo(`row:${it.mode}:${it.id}`, "Show it in full")) : "",
    make("dl", "", all(facts.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]))),
    it.gloss.length ? make("p", "", linkTo("gloss-key", "Key to the glosses")) : "",
    it.shares.length ? figuresView("shares", it.shares, it.expected) : "",
    it.shares.length ? fold([RAW], () => exchangesView(it.exchanges)) : exchangesView(it.exchanges),
    it.details && fold(["what was parsed and measured"], () => make("pre", "", it.details)),
    all((it.others ?? []).map(other)),
  ]);
}

function caseRow(it) {
  const opener = button(it.id);
  opener.setAttribute("aria-expanded", opened.has(it.place));
  const where = book.runs.length > 1 ? `${it.mode} · ${it.run}` : it.mode;
  const row = make(
    "tr",
    "case",
    make("td", "", opener, make("small", "", where)),
    make("td", "", badge(it), it.grade && make("small", "", `graded ${it.grade.split(":")[0]}`)),
    make("td", "number", it.score.toFixed(3)),
    make("td", "said", it.gloss.length ? interlinear(it.gloss) : clipped(it.message)),
    make("td", "said", clipped(it.answer), it.reason && make("small", "", clipped(it.reason))),
  );
  const inFull = () => make("tr", "opened", Object.assign(make("td", "", outcomeView(it)), { colSpan: row.cells.length }));
  row.addEventListener("click", (event) => {
    if (event.target !== opener && !getSelection().isCollapsed) return; // the reader is copying text
    if (opened.delete(it.place)) row.nextElementSibling.remove();
    else opened.add(it.place), row.after(inFull());
    opener.setAttribute("aria-expanded", opened.has(it.place));
    anchor = "cases";
    remember();
  });
  return opened.has(it.place) ? all([row, inFull()]) : row;
}

function searchable(it) {
  const replies = (it.exchanges ?? []).map(([, , output]) => text(output));
  const glosses = it.gloss.flat().map(([, gloss]) => text(gloss));
  const fields = [it.id, it.message, it.answer, it.expected, it.reason, it.grade];
  return folded([...fields, ...replies, ...glosses].join("\n"));
}

const FILTERS = ["run", "mode", "verdict", "category"];
const CONTROLS = [...FILTERS, "search", "order"];
let matching = cases;
let first = 0;
let opened = new Set();
let only = ""; // the id of the one case that a link asked for

const choices = () => Object.fromEntries(CONTROLS.map((name) => [name, byId(name).value]));

function show(start) {
  first = start < matching.length ? start : 0;
  const end = Math.min(first + PAGE, matching.length);
  byId("rows").replaceChildren(all(matching.slice(first, end).map(caseRow)));
  byId("shown").textContent = end ? `${first + 1} to ${end} of ${number(matching.length)}` : "No case matches.";
  for (const it of document.querySelectorAll("[data-step]")) {
    it.disabled = it.dataset.step < 0 ? first === 0 : end === matching.length;
  }
  const { order, ...chosen } = choices();
  const terms = Object.entries(chosen).flatMap(([name, value]) => (value ? [`${name} “${value}”`] : []));
  byId("printed").textContent =
    `This list shows ${number(end - first)} of the ${number(book.total)} cases` +
    `${terms.length ? `, chosen by ${terms.join(", ")}` : ""}` +
    `${Number(order) ? `, ${byId("order").selectedOptions[0].text}` : ""}. All are in results.jsonl.`;
}

// Each list offers only what the run and the mode before it have.
function offer(name, among, wanted) {
  const values = [...new Set(among.map((it) => it[name]))].filter(Boolean);
  const option = (value) => new Option(name === "verdict" ? `${VERDICTS[value]} (${value})` : value, value);
  byId(name).replaceChildren(new Option("all", ""), all(values.map(option)));
  byId(name).value = values.includes(wanted) ? wanted : "";
  byId(name).parentElement.hidden = name === "run" ? values.length < 2 : !values.length;
}

function choose(wanted) {
  only = wanted.only ?? "";
  if (byId("search").value !== wanted.search) byId("search").value = wanted.search ?? "";
  byId("order").value = wanted.order ?? "0";
  let scope = cases;
  matching = cases.filter((it) => !only || it.id === only);
  for (const name of FILTERS) {
    offer(name, name === "verdict" ? cases : scope, wanted[name]);
    const value = byId(name).value;
    if (value) matching = matching.filter((it) => it[name] === value);
    if (value && name !== "verdict") scope = scope.filter((it) => it[name] === value);
  }
  const words = wordsOf(byId("search").value);
  const order = Number(byId("order").value);
  matching = matching
    .filter((it) => words.every((word) => (it.searchable ??= searchable(it)).includes(word)))
    .sort((a, b) => order * (a.score - b.score));
  show(Math.max(0, parseInt(wanted.first) || 0));
}

// The focus follows the view to the top of the list, so that the same key turns the next page.
function turnPage(step) {
  show(first + step * PAGE);
  remember();
  const buttons = [byId("previous"), byId("next")];
  byId("pager").scrollIntoView();
  focusOn((step < 0 ? buttons : buttons.toReversed()).find((it) => !it.disabled));
}

// Besides an id, a link may name `cases:VERDICT:MODE`, `case:MODE:ID` or `row:MODE:ID`.
function find(named) {
  const [, kind, key, rest] = named.match(/^(cases?|row):([^:]*):(.*)$/s) ?? [];
  if (!kind) return null;
  const one = { mode: key, search: rest, only: rest };
  opened = new Set(kind === "cases" ? [] : cases.filter((it) => it.mode === key && it.id === rest).map((it) => it.place));
  choose(kind === "cases" ? { verdict: key, mode: rest, order: key === "review" ? "1" : "0" } : one);
  anchor = "cases";
  return byId("cases");
}

for (const name of CONTROLS) {
  byId(name).addEventListener("input", () => {
    choose(choices());
    anchor = "cases";
    remember();
  });
}
for (const it of document.querySelectorAll("[data-step]")) {
  it.addEventListener("click", () => turnPage(Number(it.dataset.step)));
}

parts.push({
  find,
  save(view) {
    const { order, ...chosen } = choices();
    const held = { ...chosen, only, order: Number(order), first, open: [...opened].join(".") };
    for (const [name, value] of Object.entries(held)) if (value) view.set(name, value);
  },
  load(view) {
    opened = new Set(view.get("open")?.split(".").map(Number));
    choose(Object.fromEntries(view));
  },
});
byId("browser").hidden = false;
