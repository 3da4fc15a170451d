/** @import { Child, PageRun } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { h, withAttributes } from "./dom.js";
import { compact, estimate, plural } from "./wording.js";

/** @type {(label: string, value: string) => HTMLElement} */
const figure = (label, value) => h("div.figure", h("strong", value), h("span.faint", label));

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
    turns > 0 && figure("turns", String(turns)),
    toolCalls > 0 && figure("tool calls", String(toolCalls)),
    usage.input > 0 && figure("tokens in", compact(usage.input)),
    usage.output > 0 && figure("tokens out", compact(usage.output)),
    cost !== undefined && figure(costLabel, estimate(cost)),
  ];
};
