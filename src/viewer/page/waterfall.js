/** @import { PageCall, PageRun, Place } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { h, scrolling, withAttributes } from "./dom.js";
import { link } from "./place.js";
import { gistOf, hasFailed, kindOf, shortTitleOf } from "./wording.js";

/** As in layout.css. */
const ROW_HEIGHT = 26;

/** @typedef {(seq: number) => Partial<Place>} WayTo */

/**
 * The calls on a time axis. Only the rows in sight exist, so the list is one stop for Tab, and keys move within it.
 * @param {PageRun} run
 * @param {ReadonlySet<number>} odd
 * @returns {{
 *   element: HTMLElement,
 *   show: (calls: readonly PageCall[], chosen: PageCall | undefined, isSearch: boolean, wayTo: WayTo) => void,
 * }}
 */
export function waterfall(run, odd) {
  const [count, rows] = [h("h2"), h("div.rows")];
  const nothing = h("p.empty", "No call matches.");
  const scroller = scrolling("div", "Calls", rows, nothing);
  rows.addEventListener("focusin", () => scroller.focus({ preventScroll: true }));
  const axis = h(
    "span.axis",
    h("span", "0"),
    h("span", formatDuration(run.duration / 2)),
    h("span", formatDuration(run.duration)),
  );
  /** @type {{ calls: readonly PageCall[], chosen?: PageCall, wayTo: WayTo }} */
  let shown = { calls: [], wayTo: (call) => ({ call }) };

  /** @type {(call: PageCall) => HTMLElement} */
  const row = (call) => {
    const [bar, waiting] = [h("span.bar"), h("span.waiting")];
    bar.style.left = `${(call.at / (run.duration || 1)) * 100}%`;
    bar.style.width = `${(call.duration / (run.duration || 1)) * 100}%`;
    const [turn] = call.turns;
    const wait = (!turn?.period && turn?.reply.firstToken) || call.wait;
    waiting.style.width = `${(wait / (call.duration || 1)) * 100}%`;
    bar.append(waiting);
    const element = link(
      `a.row.${kindOf(call)}.${hasFailed(call) ? "bad" : ""}.${odd.has(call.seq) ? "odd" : ""}`,
      shown.wayTo(call.seq),
      h("span.seq", String(call.seq)),
      h("span.gist", h("strong", shortTitleOf(call)), ` ${gistOf(call)}`),
      h("span.status", String(call.status ?? "—")),
      h("span.track", bar),
      h("span.took", formatDuration(call.duration)),
    );
    const title = `${call.method} ${call.url.slice(0, 300)}\nat ${formatDuration(call.at)}`;
    return withAttributes(element, { title, tabindex: -1, "aria-current": call === shown.chosen });
  };

  const draw = () => {
    const first = Math.max(0, Math.floor(scroller.scrollTop / ROW_HEIGHT) - 10);
    rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    rows.replaceChildren(...shown.calls.slice(first, first + innerHeight / ROW_HEIGHT + 20).map(row));
  };
  scroller.addEventListener("scroll", draw);
  addEventListener("resize", draw);

  return {
    element: h("section.waterfall", h("div.row.heading", count, axis), scroller),
    show(calls, chosen, isSearch, wayTo) {
      shown = { calls, chosen, wayTo };
      nothing.hidden = !isSearch || calls.length > 0;
      const routine = run.calls.length - calls.length;
      const others = isSearch ? ` of ${run.calls.length}` : routine > 0 ? `, and ${routine} routine` : "";
      count.replaceChildren("Calls", h("span.faint", `${calls.length}${others}`));
      rows.style.height = `${calls.length * ROW_HEIGHT}px`;
      const top = (chosen ? calls.indexOf(chosen) : 0) * ROW_HEIGHT;
      scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + 2 * ROW_HEIGHT - scroller.clientHeight);
      draw();
    },
  };
}
