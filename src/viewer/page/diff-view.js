/** @import { CallDiff, Change, Child, Excerpt, PageRun, RunDiff, View } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { bodyText } from "./body-text.js";
import { fold, h } from "./dom.js";
import { fileEditList } from "./files-view.js";
import { treeOrText } from "./json-tree.js";
import { link } from "./place.js";
import { replyViews } from "./step-card.js";
import { gistOf, hasFailed, plural, shortTitleOf } from "./wording.js";

/** @type {(a: Child, b: Child) => HTMLElement} */
const pair = (a, b) => h("div.pair", h("div", a), h("div", b));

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

/**
 * Whether a step differs by more than times and ids, as nearly any two live answers do.
 * @type {(step: CallDiff) => boolean}
 */
const reallyDiffers = ({ a, b, overtook, request, answer, messages }) =>
  !a || !b || Boolean(overtook) || [...request, ...answer, ...messages].some(({ ignore }) => !ignore);

/** @type {(step: CallDiff, runs: readonly [PageRun, PageRun], isParting: boolean) => HTMLElement} */
const diffRow = (step, runs, isParting) => {
  const calls = [step.a, step.b].map((named, at) => (named ? runs[at]?.calls[named.seq - 1] : undefined));
  const [a, b] = calls.map((call, at) => {
    if (!call) return h("div.cell", h("span.seq"), h("span.faint", "no such call"));
    const seq = link("a.seq", { run: at ? "b" : "a", call: call.seq }, String(call.seq));
    const gist = h("span.gist", h("strong", shortTitleOf(call)), ` ${gistOf(call)}`);
    const status = h(hasFailed(call) ? "span.failed" : "span", String(call.status ?? "—"));
    return h("div.cell", seq, gist, h("span.facts", status, h("span.roomy", ` · ${formatDuration(call.duration)}`)));
  });
  if (step.same) return h("div.diff-row.same", pair(a, b));
  const content = () => {
    const [replyA, replyB] = runs.map((run, at) => {
      const call = calls[at];
      if (call?.turn) return h("div", ...replyViews(call.turn));
      // A call that only one run made has no changes to speak for it.
      return call?.response && !calls.every(Boolean) && treeOrText(bodyText(run, call.response.body), 500);
    });
    const parts = /** @type {const} */ (["request", "answer", "messages"]);
    return [
      (replyA || replyB) && pair(replyA, replyB),
      step.overtook ? h("p.remark", `In B this came before A's call ${step.overtook}.`) : undefined,
      ...parts.flatMap((part) => step[part].map((change) => changeView(part, change))),
    ];
  };
  const banner = isParting && h("div.banner", "The runs part here");
  return h(
    `div.diff-row.${reallyDiffers(step) ? "differs" : "slight"}`,
    banner,
    fold([pair(a, b)], content, isParting),
  );
};

/**
 * Two runs side by side, opened where they part.
 * @param {RunDiff} diff
 * @param {readonly [PageRun, PageRun]} runs
 * @returns {View}
 */
export function diffView({ calls, same, stdout, ending, files = [], notes }, runs) {
  const real = calls.findIndex(reallyDiffers);
  let at = real >= 0 ? real : calls.findIndex((step) => !step.same);
  const rows = calls.map((step, index) => diffRow(step, runs, index === at));
  /** @type {(path: string, a: string | null, b: string | null) => HTMLElement} */
  const outcome = (path, a, b) =>
    h(
      "div.change",
      h("div.path", h("code", path)),
      pair(a && h("pre", h("mark.removed", a)), b && h("pre", h("mark.added", b))),
    );
  const differing = calls.filter((step) => !step.same).length;
  const verdict = same
    ? "The runs are the same"
    : differing === 0
      ? "The calls are the same"
      : `${differing} of ${plural(calls.length, "call")} ${differing === 1 ? "differs" : "differ"}`;
  const filesVerdict =
    files.length > 0 ? [`${plural(files.length, "file")} ${files.length === 1 ? "differs" : "differ"}`] : [];
  const [nameA, nameB] = runs.map(({ name, ending: end, duration }, index) =>
    h(
      "h2",
      h("span.chip", index ? "B" : "A"),
      h("span.name", name),
      h("span.facts.roomy", `${end} · ${formatDuration(duration)}`),
    ),
  );
  const list = h(
    "div.scroller",
    h("p.verdict", [verdict, ...filesVerdict, ...notes].join(" · ")),
    ...rows,
    stdout && outcome(`stdout, line ${stdout.line}`, stdout.a, stdout.b),
    ending && outcome("ending", runs[0].ending, runs[1].ending),
    files.length > 0 && h("p.verdict.files-legend", "Files, from what A left (−) to what B left (+)"),
    fileEditList(files, ({ a, b }) => `${a ?? "unchanged"} in A, ${b ?? "unchanged"} in B`),
  );
  const reveal = () => {
    list.querySelector(".selected")?.classList.remove("selected");
    rows[at]?.classList.add("selected");
    rows[at]?.querySelector("details")?.toggleAttribute("open", true);
    rows[at]?.scrollIntoView({ block: "start" });
  };
  return {
    element: h("main.diff", pair(nameA, nameB), list),
    show: reveal,
    press(key) {
      if (!/^[jknp]$/.test(key)) return false;
      const next = /[jn]/.test(key)
        ? calls.findIndex((step, index) => index > at && !step.same)
        : calls.findLastIndex((step, index) => index < at && !step.same);
      if (next >= 0) at = next;
      reveal();
      return true;
    },
  };
}
