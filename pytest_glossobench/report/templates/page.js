"use strict";
// Links, long tables, search boxes and printing. Text only ever enters the page as text nodes.

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

function button(label, act) {
  const element = make("button", "", label);
  element.type = "button";
  if (act) element.addEventListener("click", act);
  return element;
}

function all(elements) {
  const fragment = document.createDocumentFragment();
  for (const element of elements) fragment.append(element);
  return fragment;
}

// What looks the same is the same to a search: case, variation selectors and how accents are coded.
const folded = (value) => value.replace(/[\ufe0e\ufe0f]/g, "").toLowerCase().normalize("NFC");
const wordsOf = (query) => folded(query).split(/\s+/).filter(Boolean);

function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

// A long table shows its first rows, until the reader asks for the rest.
const SHORT_TABLE = 25; // page.css hides the others
function shorten(table) {
  const more = button("", () => {
    const hidden = table.tBodies[0].querySelectorAll("tr:not([hidden])")[SHORT_TABLE];
    table.classList.remove("short");
    more.hidden = true;
    focusOn(hidden);
  });
  more.className = "more";
  table.parentElement.after(more);
  table.classList.add("short");
  table.recount = () => {
    const count = table.tBodies[0].querySelectorAll("tr:not([hidden])").length;
    more.textContent = `Show all ${number(count)} rows`;
    more.hidden = count <= SHORT_TABLE || !table.classList.contains("short");
  };
  table.recount();
}

function offerSearch(box) {
  const input = box.querySelector("input");
  const rows = [...box.querySelectorAll("tbody tr")];
  const folds = [...box.querySelectorAll("details")];
  let texts, wasOpen;
  input.addEventListener("input", () => {
    texts ??= rows.map((row) => folded([...row.cells].map((cell) => cell.textContent).join("\n")));
    wasOpen ??= folds.map((fold) => fold.open);
    const words = wordsOf(input.value);
    rows.forEach((row, place) => (row.hidden = !words.every((word) => texts[place].includes(word))));
    folds.forEach((fold, place) => {
      fold.hidden = words.length > 0 && !fold.querySelector("tbody tr:not([hidden])");
      fold.open = words.length ? !fold.hidden : wasOpen[place];
    });
    if (!words.length) wasOpen = undefined;
    for (const table of box.querySelectorAll("table")) table.recount?.();
    const count = `${number(rows.filter((row) => !row.hidden).length)} of ${number(rows.length)}`;
    box.querySelector(".count").textContent = words.length ? `${count} rows match “${input.value}”.` : "";
  });
  input.closest(".filters").hidden = false;
}

function reveal(target) {
  const input = target.closest(".searchable")?.querySelector("input");
  if (input?.value && target.closest("[hidden]")) {
    input.value = "";
    input.dispatchEvent(new Event("input"));
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  focusOn(target.matches("details") ? target.firstElementChild : target);
  target.scrollIntoView();
}

function anchorOf(hash) {
  try {
    return decodeURIComponent(hash.slice(1));
  } catch {
    return "";
  }
}

for (const table of document.querySelectorAll("main table:not(.cases)")) {
  if (table.tBodies[0].rows.length > SHORT_TABLE + 5) shorten(table);
}
document.querySelectorAll(".searchable").forEach(offerSearch);

// For browsers in which a style cannot open a fold.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details.printed:not([open])");
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});

