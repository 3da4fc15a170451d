// What a reader should see of a run before anything else.
/** @import { Child, PageRun } from "./types.d.ts" */
import { h, withAttributes } from "./dom.js";
import { batched } from "./folding.js";
import { link } from "./place.js";
import { gistOf, hasFailed, shortTitleOf } from "./wording.js";

/** Tab stops at this many odd spots on its way to the calls. The keys n and p reach them all. */
const TABBED_SPOTS = 3;

/** @type {(run: PageRun, side: string) => Child} */
export const failureBanner = ({ failure, calls }, side) => {
  if (!failure) return undefined;
  const { heading, detail, lastCalls, hasOutput } = failure;
  const ways = lastCalls
    .flatMap((seq) => calls[seq - 1] ?? [])
    .map((call) =>
      link(
        "a.chip.gist",
        { run: side, call: call.seq, tab: "conversation" },
        h("strong", `${call.seq} ${shortTitleOf(call)} `),
        hasFailed(call) && h("span.failed", `${call.status ?? "failed"} `),
        gistOf(call),
      ),
    );
  return h(
    "section.failure",
    h("p.exception", heading),
    detail && h("code.faint", detail),
    h(
      "div.ways",
      hasOutput && link("a.way", { run: side, view: "output" }, "End of the output"),
      ways.length > 0 && h("span.faint", ways.length > 1 ? "The calls before it" : "The call before it"),
      ...ways,
    ),
  );
};

/** @type {(run: PageRun, side: string) => Child} */
export const oddSpots = ({ oddities, notes }, side) => {
  const count = oddities.length + notes.length;
  const spots = batched(oddities, ({ message, calls }, at) => {
    const chips = calls
      .slice(0, 6)
      .map((call) => withAttributes(link("a.chip", { run: side, call }, String(call)), { tabindex: -1 }));
    const told = link("a", { run: side, call: calls.at(-1) ?? 0 }, message);
    return h("div.spot", withAttributes(told, { tabindex: at < TABBED_SPOTS ? 0 : -1 }), h("span.chips", ...chips));
  });
  const list = h("div.spots", ...notes.map((note) => h("div.spot", note)), spots);
  return count > 0 && h("section.oddities", h("h2", "Odd spots", h("span.faint", String(count))), list);
};
