/** @import { Child, PageRun } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { h, withAttributes } from "./dom.js";
import { estimate, exact, nounFor, plural } from "./wording.js";

/** @type {(label: string, value: string) => HTMLElement} */
const figure = (label, value) => h("div.figure", h("strong", value), h("span.faint", label));

/** @type {(count: number, noun: string, after?: string) => Child} */
const tally = (count, noun, after = "") => count > 0 && figure(nounFor(count, noun) + after, exact(count));

/**
 * What ran, how it ended, and its totals.
 * @type {(run: PageRun) => Child[]}
 */
export const masthead = ({ name, command, id, startedAt, ending, succeeded, duration, totals }) => {
  const { turns, toolCalls, usage, cost, unpriced } = totals;
  const started = startedAt ? `${startedAt.slice(0, 19).replace("T", " ")} UTC` : "";
  const title = withAttributes(h("h1", name), { title: id ?? "An unfinished run has no id" });
  const costLabel = `estimated cost${unpriced ? `, without ${plural(unpriced, "turn")}` : ""}`;
  return [
    h(
      "div.identity",
      h("div", title, h(succeeded ? "span.ending" : "span.ending.failed", ending), h("span.faint", started)),
      withAttributes(h("code.gist", command), { title: command }),
    ),
    figure("duration", formatDuration(duration)),
    tally(turns, "turn"),
    tally(toolCalls, "tool call"),
    tally(usage.input, "token", " in"),
    tally(usage.output, "token", " out"),
    cost !== undefined && figure(costLabel, estimate(cost)),
  ];
};
