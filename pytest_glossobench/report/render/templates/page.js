"use strict";
// The address, links, long tables and search boxes. Text only ever enters the page as text nodes.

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

// The address holds the view, as `#ANCHOR&name=value&...`, so that it survives Back and reload,
// and can be sent to someone. Each part of the page saves its own names, and loads them.
const parts = [];
let anchor = "";

function remember() {
  const view = new URLSearchParams();
  for (const part of parts) part.save(view);
  const hash = [encodeURIComponent(anchor).replaceAll("%3A", ":"), String(view)].join("&").replace(/&$/, "");
  if (!history.state || hash !== location.hash.slice(1)) history.replaceState("seen", "", hash ? `#${hash}` : location.href.split("#")[0]);
}

function parsed(hash) {
  const [first, ...rest] = hash.slice(1).split("&");
  return [new URLSearchParams(`a=${first.replaceAll("+", "%2B")}`).get("a"), new URLSearchParams(rest.join("&"))];
}

function restore() {
  const [named, view] = parsed(location.hash);
  anchor = named;
  for (const part of parts) part.load(view);
  // On a view that it has seen, the browser restores the scroll itself.
  if (!history.state) follow(named);
  else point(byId(named));
  remember();
}

function follow(named) {
  anchor = named;
  const target = byId(named) ?? parts.map((part) => part.find?.(named)).find(Boolean);
  if (target) reveal(target);
}

function point(target) {
  document.querySelector(".sought")?.classList.remove("sought");
  if (target?.matches("tr")) target.classList.add("sought");
}

function reveal(target) {
  target.parentElement.closest(".searching")?.search("");
  target.closest("table.short")?.unfold();
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  point(target);
  focusOn(target.matches("details") ? target.firstElementChild : target);
  target.scrollIntoView({ block: target.matches("tr") && target.offsetHeight < innerHeight / 2 ? "center" : "start" });
}

// A long table shows its first rows, until the reader asks for the rest.
const SHORT_TABLE = 25; // page.css hides the others
function shorten(table, place) {
  const rows = () => table.tBodies[0].querySelectorAll("tr:not([hidden])");
  const more = button("", () => {
    table.unfold();
    focusOn(rows()[SHORT_TABLE]);
    remember();
  });
  more.className = "more";
  table.parentElement.after(more);
  table.recount = () => {
    more.textContent = `Show all ${number(rows().length)} rows`;
    more.hidden = rows().length <= SHORT_TABLE || !table.classList.contains("short");
  };
  table.unfold = (whole = true) => {
    table.classList.toggle("short", !whole);
    table.recount();
  };
  parts.push({
    save: (view) => table.classList.contains("short") || view.append("whole", place),
    load: (view) => table.unfold(view.getAll("whole").includes(String(place))),
  });
}

// The labels of marks are drawn by the style sheet, so they are no part of a cell's text.
function textOf(row) {
  const labels = [...row.querySelectorAll("mark")].map((mark) => mark.dataset.mark);
  return folded([...[...row.cells].map((cell) => cell.textContent), ...labels].join("\n"));
}

function offerSearch(box, place) {
  const input = box.querySelector("input");
  const rows = [...box.querySelectorAll("tbody tr")];
  const folds = [...box.querySelectorAll("details")];
  rows.forEach((row, n) => (row.id ||= `line:${place}:${n}`));
  box.id = `search:${place}`;
  let texts;
  box.search = (query) => {
    if (input.value !== query) input.value = query;
    const words = wordsOf(query);
    if (!words.length && !box.matches(".searching")) return;
    box.classList.toggle("searching", words.length > 0);
    texts ??= rows.map(textOf);
    for (const link of box.querySelectorAll(".context")) link.remove();
    rows.forEach((row, n) => {
      row.hidden = !words.every((word) => texts[n].includes(word));
      if (words.length && !row.hidden) row.lastElementChild.append(linkTo(row.id, "Show in place", "context"));
    });
    for (const fold of folds) {
      fold.hidden = words.length > 0 && !fold.querySelector("tbody tr:not([hidden])");
      fold.wasOpen ??= fold.open;
      fold.open = words.length ? !fold.hidden : fold.wasOpen;
      if (!words.length) fold.wasOpen = undefined;
    }
    for (const table of box.querySelectorAll("table")) table.recount?.();
    const count = `${number(rows.filter((row) => !row.hidden).length)} of ${number(rows.length)}`;
    box.querySelector(".count").textContent = words.length ? `${count} rows match “${query}”.` : "";
  };
  input.addEventListener("input", () => {
    box.search(input.value);
    anchor = box.id;
    remember();
  });
  input.closest(".filters").hidden = false;
  parts.push({
    save: (view) => input.value && view.set(`find${place}`, input.value),
    load: (view) => box.search(view.get(`find${place}`) ?? ""),
  });
}

function linkTo(named, label, className = "") {
  return Object.assign(make("a", className, label), { href: `#${encodeURIComponent(named)}` });
}

// The address names the folds that are not as they were drawn. Those that a search opened follow from it.
function holdFolds(folds) {
  const drawn = folds.map((fold) => fold.open);
  for (const fold of folds) {
    fold.firstElementChild.addEventListener("click", () => {
      if (fold.id) anchor = fold.open ? "" : fold.id;
      setTimeout(remember);
    });
  }
  parts.push({
    save(view) {
      const turned = folds.flatMap((fold, place) => ((fold.wasOpen ?? fold.open) === drawn[place] ? [] : [place]));
      if (turned.length) view.set("folds", turned.join("."));
    },
    load(view) {
      for (const box of document.querySelectorAll(".searching")) box.search("");
      const turned = new Set(view.get("folds")?.split(".").map(Number));
      folds.forEach((fold, place) => (fold.open = drawn[place] !== turned.has(place)));
    },
  });
}

holdFolds([...document.querySelectorAll("details")]);
[...document.querySelectorAll("main table:not(.cases)")].filter((it) => it.tBodies[0].rows.length > SHORT_TABLE + 5).forEach(shorten);
document.querySelectorAll(".searchable").forEach(offerSearch);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  remember();
  history.pushState(null, "");
  follow(parsed(link.hash)[0]);
  remember();
});
addEventListener("popstate", restore);
addEventListener("DOMContentLoaded", restore);
