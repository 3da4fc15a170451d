/** @import { Move, PageData, PageRun, Place, View } from "./types.d.ts" */
import { placeLongTexts } from "./body-text.js";
import { callsView } from "./calls-view.js";
import { diffView } from "./diff-view.js";
import { button, h, withAttributes } from "./dom.js";
import { filesView } from "./files-view.js";
import { KEY_ALIASES, keysHelp, SCROLLING_KEYS } from "./keys.js";
import { masthead } from "./masthead.js";
import { outputView } from "./output-view.js";
import { currentPlace, drawTabs, followPlace, goTo } from "./place.js";
import { hitsOf } from "./search.js";
import { searchBar } from "./search-bar.js";
import { restoreTheme, switchTheme } from "./theme.js";

/** @type {PageData} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
const [runA, runB] = page.runs;
for (const run of page.runs) placeLongTexts(run);
const compared = page.diff && runB && { diff: page.diff, other: runB };

/** @type {(side: string) => PageRun} */
const runOn = (side) => (side === "b" && runB) || runA;
/** @type {(run: PageRun) => string[]} */
const viewNames = ({ files }) => ["calls", "output", ...(files ? ["files"] : [])];

/** @typedef {{ view: View, shownAt?: Place, scrolls: [Element, number][] }} Visit */
/** @type {Map<string, Visit>} A view is built once, and remembers how it was left. */
const visits = new Map();
/** @type {Visit | undefined} */
let visit;

const [summary, viewTabs, stage, help] = [h("header.masthead"), h("nav.tabs"), h("div.stage"), keysHelp()];
const search = searchBar(() => runOn(currentPlace().run));

/** @type {(asked: Place) => Place} */
const settled = (asked) => {
  const run = runB ? asked.run : "a";
  const names = [...(compared ? ["diff"] : []), ...viewNames(runOn(run))];
  const view = names.find((name) => name === asked.view) ?? names[0] ?? "";
  const [found] = view === "calls" && !asked.call ? hitsOf(runOn(run), asked.query) : [];
  return { ...asked, run, view, ...found };
};

/** @type {(place: Place) => View} */
const viewAt = ({ view, run: side }) => {
  const run = runOn(side);
  if (view === "diff" && compared) return diffView(compared.diff, [runA, compared.other]);
  if (view === "files" && run.files) return filesView(run.files);
  return view === "output" ? outputView(run) : callsView(run, side);
};

/**
 * An element that leaves the document forgets how far it was scrolled.
 * @type {(next: Visit, place: Place) => void}
 */
const enter = (next, place) => {
  if (visit) visit.scrolls = Array.from(stage.querySelectorAll(".scroller"), (part) => [part, part.scrollTop]);
  visit = next;
  const [run, pair] = [runOn(place.run), place.view === "diff" && compared];
  document.title = pair ? `${runA.name} and ${pair.other.name}` : run.name;
  summary.replaceChildren(h("div", ...(pair ? [h("div.identity", h("h1", document.title))] : masthead(run))));
  stage.replaceChildren(next.view.element);
  for (const [part, top] of next.scrolls) part.scrollTop = top;
};

/** @type {(move: Move) => void} */
const draw = (move) => {
  const place = currentPlace();
  const key = place.view === "diff" ? "diff" : `${place.view} ${place.run}`;
  /** @type {Parameters<typeof drawTabs>[1]} */
  const tabs = compared ? [["diff", { view: "diff" }, key === "diff"]] : [];
  for (const run of runB ? ["a", "b"] : ["a"])
    for (const view of viewNames(runOn(run)))
      tabs.push([runB ? `${view} ${run.toUpperCase()}` : view, { view, run }, key === `${view} ${run}`]);
  drawTabs(viewTabs, tabs);

  const next = visits.get(key) ?? { view: viewAt(place), scrolls: [] };
  const isReturn = next !== visit && next.view.follows.every((field) => next.shownAt?.[field] === place[field]);
  visits.set(key, next);
  if (next !== visit) enter(next, place);
  next.shownAt = place;
  const part = next.view.show(place, move === "point" || isReturn);
  search.show(place, part, move === "point");
};

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} Whether the key meant something.
 */
function press({ key, shiftKey }) {
  const [focused, { query, view }] = [document.activeElement, currentPlace()];
  const [isTyping, isSearching] = [focused === search.box, query !== "" && view !== "diff"];
  const pane = stage.querySelector(".pane");
  if (key === "Escape" && help.matches(":popover-open")) return false;
  if (key === "Escape" && (isTyping || query)) {
    search.box.blur();
    goTo({ query: "" }, "point");
  } else if (isTyping && key === "Enter") search.step(shiftKey ? -1 : 1);
  else if (isTyping && key === "ArrowDown") search.box.blur();
  else if (isTyping) return false;
  else if (isSearching && (key === "n" || key === "p")) search.step(key === "n" ? 1 : -1);
  else if (key === "/") {
    search.box.focus();
    search.box.select();
  } else if (key === "t") switchTheme();
  else if (key === "?") help.togglePopover();
  else if (SCROLLING_KEYS.includes(key) && focused?.closest(".pane")) return false;
  else if (!KEY_ALIASES[key] && SCROLLING_KEYS.includes(key) && focused === document.body) {
    // The browser goes on to scroll whatever has the focus.
    if (pane instanceof HTMLElement) pane.focus({ preventScroll: true });
    return false;
  } else return visit?.view.press?.(KEY_ALIASES[key] ?? key) ?? false;
  return true;
}

const keysButton = withAttributes(
  button("Keys", () => help.togglePopover()),
  { class: "roomy" },
);
restoreTheme();
document.body.append(
  summary,
  h("div.toolbar", viewTabs, search.element, button("Theme", switchTheme), keysButton),
  stage,
  help,
);
addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && press(event)) event.preventDefault();
});
followPlace(settled, draw);
