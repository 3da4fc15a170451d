/** @import { PageRun } from "./types.d.ts" */
import { h, withAttributes } from "./dom.js";
import { goTo } from "./place.js";
import { exact } from "./wording.js";

/** @type {(tag: string, attributes: Record<string, string | number>) => SVGElement} */
const shape = (tag, attributes) =>
  withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

/**
 * A bar for each turn: input tokens if every answered turn reports them, and otherwise characters.
 * @param {PageRun} run
 * @returns {{ element: HTMLElement | undefined, show: (call: number, turn: number) => void }}
 */
export function contextChart(run) {
  const all = run.calls.flatMap(({ seq, turns }) =>
    turns.map((turn, at) => ({ seq, part: turns.length > 1 ? at + 1 : 0, ...turn })),
  );
  const answered = all.filter(({ reply }) => reply.blocks.length > 0);
  const inTokens = answered.length > 0 && answered.every(({ reply }) => reply.usage);
  // A failed call counts no tokens, and a bar of zero would look like a lost context.
  const turns = inTokens ? all.filter(({ reply }) => reply.usage) : all;
  const sizes = turns.map((turn) => (inTokens ? (turn.reply.usage?.input ?? 0) : turn.contextCharacters));
  const cached = turns.map(({ reply }) => (inTokens ? (reply.usage?.cached ?? 0) : 0));
  const peak = sizes.reduce((most, size) => Math.max(most, size), 1);
  const [slots, width] = [Math.max(turns.length, 8), turns.length > 150 ? 1 : 0.8];
  /** @type {(size: number | undefined, at: number) => string} */
  const bar = (size = 0, at) => `M${at} ${peak}v${-Math.max(size, peak / 60)}h${width}V${peak}z`;
  const chosen = shape("path", { class: "chosen" });
  const label = `Context size by turn, at most ${peak}`;
  const svg = shape("svg", { viewBox: `0 0 ${slots} ${peak}`, preserveAspectRatio: "none", role: "img" });
  withAttributes(svg, { "aria-label": label }).append(
    shape("path", { class: "sent", d: sizes.map(bar).join("") }),
    shape("path", { class: "cached", d: cached.map((size, at) => (size ? bar(size, at) : "")).join("") }),
    chosen,
  );
  const reading = h("span.facts");
  let resting = -1;

  /** @type {(at: number) => void} */
  const point = (at) => {
    const turn = turns[at];
    chosen.setAttribute("d", turn ? bar(sizes[at], at) : "");
    const share = cached[at] ? `, ${exact(cached[at])} cached` : "";
    const part = turn?.part ? `, turn ${turn.part}` : "";
    reading.textContent = turn ? `call ${turn.seq}${part}: ${exact(sizes[at] ?? 0)}${share}` : "";
  };
  /** @type {(event: MouseEvent) => number} */
  const under = ({ clientX }) => Math.floor(((clientX - svg.getBoundingClientRect().left) / svg.clientWidth) * slots);
  svg.addEventListener("mousemove", (event) => point(under(event)));
  svg.addEventListener("mouseleave", () => point(resting));
  svg.addEventListener("click", (event) => {
    const turn = turns[under(event)];
    if (turn) goTo({ call: turn.seq, turn: turn.part });
  });

  const legend = [
    h("span.faint.legend", inTokens ? "tokens" : "characters"),
    cached.some(Boolean) && h("span.faint.legend.doubled", "cached"),
  ];
  const heading = h("h2", "Context", ...legend, reading);
  const plot = h("div.plot", h("div.scale", h("span", exact(peak)), h("span", "0")), svg);
  return {
    element: turns.length > 0 ? h("section.chart", heading, plot) : undefined,
    show(call, turn) {
      resting = turns.findLastIndex(({ seq, part }) => seq < call || (seq === call && part <= (turn || 1)));
      point(resting);
    },
  };
}
