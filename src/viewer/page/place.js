// The page's only state. Views draw it and ask for changes to it, and the address mirrors it.
/** @import { Child, Move, Place } from "./types.d.ts" */
import { h, withAttributes } from "./dom.js";

const MIRROR_AGAIN_AFTER = 1000;

/** @type {(fragment: string) => Place} */
const placeIn = (fragment) => {
  const fields = new URLSearchParams(fragment.slice(1));
  /** @type {(name: string) => number} */
  const number = (name) => Math.trunc(Number(fields.get(name))) || 0;
  return {
    view: fields.get("view") ?? (fields.has("call") || fields.has("q") ? "calls" : ""),
    run: fields.get("run") === "b" ? "b" : "a",
    call: number("call"),
    turn: number("turn"),
    tab: fields.get("tab") ?? "conversation",
    otherCall: number("other"),
    step: number("step"),
    all: fields.has("all"),
    query: fields.get("q") ?? "",
    match: number("match"),
  };
};

/** @type {(place: Place) => string} */
const fragmentOf = ({ view, run, call, turn, tab, otherCall, step, all, query, match }) => {
  const fields = {
    view: (view !== "calls" || !call) && view,
    run: run === "b" && run,
    call,
    turn,
    tab: tab !== "conversation" && tab,
    other: otherCall,
    step,
    all: Number(all),
    q: query,
    match,
  };
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `#${new URLSearchParams(given)}`;
};

let here = placeIn(location.hash);
/** @type {(move: Move) => void} */
let onMove = () => {};
let mirrorTimer = 0;

/** @type {() => Place} */
export const currentPlace = () => here;

/**
 * Each run keeps its call, and a turn or a match holds only for what it was counted in.
 * @type {(change: Partial<Place>) => Place}
 */
const placeAfter = (change) => {
  const isOtherRun = (change.run ?? here.run) !== here.run;
  const next = { ...here, ...(isOtherRun && { call: here.otherCall, otherCall: here.call }), ...change };
  const isSameCall = !isOtherRun && next.call === here.call;
  const isSameText = isSameCall && next.view === here.view && next.tab === here.tab && next.query === here.query;
  return { ...next, ...(!isSameCall && { turn: 0 }), ...(!isSameText && { match: 0 }), ...change };
};

/** @type {(method: "pushState" | "replaceState") => void} */
const mirror = (method) => {
  clearTimeout(mirrorTimer);
  const fragment = fragmentOf(here);
  if (location.hash === fragment) return;
  try {
    history[method](null, "", fragment);
  } catch {
    // A key that is held down passes a browser's limit on such changes. Some browsers throw then, and some do nothing.
  }
  if (location.hash !== fragment) mirrorTimer = window.setTimeout(() => mirror("replaceState"), MIRROR_AGAIN_AFTER);
};

/** @type {(change: Partial<Place>, move?: Move) => void} */
export const goTo = (change, move = "replace") => {
  here = placeAfter(change);
  mirror(move === "follow" ? "pushState" : "replaceState");
  onMove(move);
};

/** @type {WeakMap<Element, Partial<Place>>} */
const linkChanges = new WeakMap();

/**
 * A click makes the change to wherever the reader is by then. The address is for a new tab, or to be copied.
 * @type {(spec: string, change: Partial<Place>, ...children: Child[]) => HTMLElement}
 */
export const link = (spec, change, ...children) => {
  const element = withAttributes(h(spec, ...children), { href: fragmentOf(placeAfter(change)) });
  linkChanges.set(element, change);
  return element;
};

/**
 * Fills a bar of tabs, and keeps the keyboard's focus in it.
 * @type {(bar: HTMLElement, tabs: [label: string, change: Partial<Place>, isCurrent: boolean][]) => void}
 */
export const drawTabs = (bar, tabs) => {
  const hadFocus = bar.contains(document.activeElement);
  const links = tabs.map(([label, change, isCurrent]) =>
    withAttributes(link("a.tab", change, label), { "aria-current": isCurrent }),
  );
  bar.replaceChildren(...links);
  if (hadFocus) links[tabs.findIndex(([, , isCurrent]) => isCurrent)]?.focus({ preventScroll: true });
};

/**
 * Calls `draw` now and after every move. `settle` turns what an address asks for into something that the page has.
 * @type {(settle: (asked: Place) => Place, draw: (move: Move) => void) => void}
 */
export const followPlace = (settle, draw) => {
  const readAddress = () => {
    clearTimeout(mirrorTimer);
    here = settle(placeIn(location.hash));
    draw("replace");
  };
  onMove = draw;
  addEventListener("hashchange", readAddress);
  addEventListener("click", (event) => {
    const anchor = event.target instanceof Element && event.target.closest("a");
    const change = anchor && linkChanges.get(anchor);
    if (!change || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    goTo(change, "follow");
  });
  readAddress();
};
