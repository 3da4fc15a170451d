/** @import { PageCall, PageRun, Place } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { h, withAttributes } from "./dom.js";
import { link } from "./place.js";
import { gistOf, hasFailed, kindOf, shortTitleOf } from "./wording.js";

/** As in layout.css. */
const ROW_HEIGHT = 26;

/**
 * The calls on a time axis. Only the rows in sight exist.
 * @param {PageRun} run
 * @param {ReadonlySet<number>} odd
 * @returns {{ element: HTMLElement, show: (calls: readonly PageCall[], place: Place) => void }}
 */
export function waterfall(run, odd) {
  const [count, rows] = [h("h2"), h("div.rows")];
  const scroller = h("div.scroller", rows);
  const axis = h(
    "span.axis",
    h("span", "0"),
    h("span", formatDuration(run.duration / 2)),
    h("span", formatDuration(run.duration)),
  );
  /** @type {{ calls: readonly PageCall[], place?: Place }} */
  let shown = { calls: [] };
  const routine = run.calls.filter(({ isRoutine }) => isRoutine).length;

  /** @type {(call: PageCall) => HTMLElement} */
  const row = (call) => {
    const [bar, waiting] = [h("span.bar"), h("span.waiting")];
    bar.style.left = `${(call.at / (run.duration || 1)) * 100}%`;
    bar.style.width = `${(call.duration / (run.duration || 1)) * 100}%`;
    waiting.style.width = `${((call.turn?.reply.firstToken ?? call.wait) / (call.duration || 1)) * 100}%`;
    bar.append(waiting);
    const element = link(
      `a.row.${kindOf(call)}.${hasFailed(call) ? "bad" : ""}.${odd.has(call.seq) ? "odd" : ""}`,
      { ...shown.place, call: call.seq },
      h("span.seq", String(call.seq)),
      h("span.gist", h("strong", shortTitleOf(call)), ` ${gistOf(call)}`),
      h("span.status", String(call.status ?? "—")),
      h("span.track", bar),
      h("span.took", formatDuration(call.duration)),
    );
    const title = `${call.method} ${call.url.slice(0, 300)}\nat ${formatDuration(call.at)}`;
    return withAttributes(element, { title, "aria-current": call.seq === shown.place?.call });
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
    show(calls, place) {
      shown = { calls, place };
      const isSearch = calls.length + routine !== run.calls.length || calls.some(({ isRoutine }) => isRoutine);
      const others = isSearch ? ` of ${run.calls.length}` : routine > 0 ? `, and ${routine} routine` : "";
      count.replaceChildren("Calls", h("span.faint", `${calls.length}${others}`));
      rows.style.height = `${calls.length * ROW_HEIGHT}px`;
      const top = calls.findIndex(({ seq }) => seq === place.call) * ROW_HEIGHT;
      scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + 2 * ROW_HEIGHT - scroller.clientHeight);
      draw();
    },
  };
}
