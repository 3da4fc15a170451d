/** @import { CallChanges, PageStep, Change, Child, Excerpt, PageCall, PageRun } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { bodyText } from "./body-text.js";
import { h } from "./dom.js";
import { fold } from "./folding.js";
import { treeOrText } from "./json-tree.js";
import { link } from "./place.js";
import { replyViews } from "./step-card.js";
import { gistOf, hasFailed, plural, shortTitleOf } from "./wording.js";

/** @type {(a: Child, b: Child) => HTMLElement} */
export const pair = (a, b) => h("div.pair", h("div", a), h("div", b));

/** @type {(excerpt: Excerpt, kind: "removed" | "added") => HTMLElement} */
const excerptSide = (excerpt, kind) => {
  const spans = excerpt.filter((span) => span.kind === "same" || span.kind === kind);
  return h("pre", ...spans.map((span) => (span.kind === kind ? h(`mark.${kind}`, span.text) : span.text)));
};

/** @type {(part: string, change: Change) => HTMLElement} */
const changeView = (part, { path, kind, items, excerpts, morePlaces, ignore }) => {
  const remarks = [
    kind !== "changed" && `${items ? `${plural(items, "item")} ` : ""}only in ${kind === "added" ? "B" : "A"}`,
    morePlaces && `and ${plural(morePlaces, "more place")}`,
    ignore && "looks like a time or an id",
  ];
  return h(
    "div.change",
    h("div.path", h("span.faint", part), h("code", path), h("span.faint", remarks.filter(Boolean).join(" · "))),
    ...excerpts.map((excerpt) => pair(excerptSide(excerpt, "removed"), excerptSide(excerpt, "added"))),
  );
};

/** @type {(call: PageCall | undefined, run: string) => HTMLElement} */
const callCell = (call, run) => {
  if (!call) return h("div.cell", h("span.seq"), h("span.faint", "no such call"));
  // A search of that run would leave the call out of its list.
  const seq = link("a.seq", { view: "calls", run, call: call.seq, query: "" }, String(call.seq));
  const gist = h("span.gist", h("strong", shortTitleOf(call)), ` ${gistOf(call)}`);
  const status = h(hasFailed(call) ? "span.failed" : "span", String(call.status ?? "—"));
  return h("div.cell", seq, gist, h("span.facts", status, h("span.roomy", ` · ${formatDuration(call.duration)}`)));
};

/** @type {(step: PageStep, changes: CallChanges) => string} */
const whatDiffers = ({ a, b, overtook }, { request }) => {
  if (!a || !b) return `only ${a ? "A" : "B"} makes this call`;
  return request.length > 0 ? "the requests differ" : overtook ? "the order differs" : "the answers differ";
};

/**
 * One step of both runs. It unfolds if it has `changes` to show.
 * @type {(step: PageStep, changes: CallChanges | undefined, runs: readonly PageRun[], isParting: boolean) => HTMLElement}
 */
export const diffRow = (step, changes, runs, isParting) => {
  const calls = [step.a, step.b].map((named, at) => (named ? runs[at]?.calls[named.seq - 1] : undefined));
  const cells = pair(callCell(calls[0], "a"), callCell(calls[1], "b"));
  if (!changes) return h("div.diff-row.same", cells);
  const content = () => {
    const isOneSided = !calls.every(Boolean);
    const [replyA, replyB] = runs.map((run, at) => {
      const call = calls[at];
      if (call?.turns.length) return h("div", ...call.turns.flatMap(replyViews));
      // A call that only one run made has no changes to speak for it.
      return call?.response && isOneSided && treeOrText(bodyText(run, call.response.body), 500);
    });
    return [
      step.overtook ? h("p.remark", `In B this came before A's call ${step.overtook}.`) : undefined,
      ...changes.request.map((change) => changeView("request", change)),
      (replyA || replyB) && pair(replyA, replyB),
      ...changes.answer.map((change) => changeView("answer", change)),
      ...changes.messages.map((change) => changeView("messages", change)),
    ];
  };
  const banner = isParting && h("div.banner", `The runs part here: ${whatDiffers(step, changes)}`);
  return h(`div.diff-row.${step.substance ? "differs" : "slight"}`, banner, fold([cells], content, isParting));
};
