/** @import { Child, Place } from "./types.d.ts" */
import { h, withAttributes } from "./dom.js";

/** @type {(firstView: string) => Place} */
export const readPlace = (firstView) => {
  const fields = new URLSearchParams(location.hash.slice(1));
  return {
    view: fields.get("view") ?? (fields.has("call") ? "calls" : firstView),
    run: fields.get("run") === "b" ? "b" : "a",
    call: Math.trunc(Number(fields.get("call"))) || 0,
    tab: fields.get("tab") ?? "conversation",
  };
};

/** @type {(place: Partial<Place>) => string} */
const fragmentOf = ({ view = "calls", run, call, tab = "conversation" }) => {
  const fields = new URLSearchParams();
  if (view !== "calls" || !call) fields.set("view", view);
  if (run === "b") fields.set("run", run);
  if (call) fields.set("call", String(call));
  if (tab !== "conversation") fields.set("tab", tab);
  return `#${fields}`;
};

/** @type {(spec: string, place: Partial<Place>, ...children: Child[]) => HTMLElement} */
export const link = (spec, place, ...children) => withAttributes(h(spec, ...children), { href: fragmentOf(place) });

/** @type {(label: string, place: Partial<Place>, isCurrent: boolean) => HTMLElement} */
export const tabLink = (label, place, isCurrent) =>
  withAttributes(link("a.tab", place, label), { "aria-current": isCurrent });

/**
 * Moves at once, so that quick keys build on each other, and adds nothing to the history.
 * @type {(place: Partial<Place>) => void}
 */
export const goTo = (place) => {
  history.replaceState(null, "", fragmentOf(place));
  dispatchEvent(new Event("hashchange"));
};
