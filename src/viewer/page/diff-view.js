/** @import { CallChanges, PageStep, Child, PageRun, PageDiff, View } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { diffRow, pair } from "./diff-row.js";
import { h, scrolling } from "./dom.js";
import { fileEditList } from "./files-view.js";
import { openFold } from "./folding.js";
import { currentPlace, goTo, link } from "./place.js";
import { exact, plural } from "./wording.js";

const INCIDENTAL = "ids, times and token counts";

/** @type {(step: PageStep, all: boolean) => CallChanges | undefined} */
const shownChanges = (step, all) => (all && !step.same ? step : step.substance && { ...step, ...step.substance });

/** @type {(count: number) => string} */
const differ = (count) => (count === 1 ? "differs" : "differ");

/**
 * How the runs' results differ, apart from their calls.
 * @type {(diff: PageDiff, runs: readonly [PageRun, PageRun]) => HTMLElement | undefined}
 */
const resultsView = ({ stdout, ending, files = [] }, runs) => {
  if (!stdout && !ending && files.length === 0) return undefined;
  /** @type {(path: string, a: string | null, b: string | null) => HTMLElement} */
  const outcome = (path, a, b) =>
    h(
      "div.change",
      h("div.path", h("code", path)),
      pair(a && h("pre", h("mark.removed", a)), b && h("pre", h("mark.added", b))),
    );
  const [endA = "", endB = ""] = runs.map(({ ending: end, failure }) =>
    failure?.isException ? `${end}\n${failure.heading}` : end,
  );
  return h(
    "div.results",
    ending && outcome("ending", endA, endB),
    stdout && outcome(`stdout, line ${stdout.line}`, stdout.a, stdout.b),
    files.length > 0 && h("p.verdict.files-legend", "Files, from what A left (−) to what B left (+)"),
    fileEditList(files, ({ a, b }) => `${a ?? "unchanged"} in A, ${b ?? "unchanged"} in B`),
  );
};

/** @type {(diff: PageDiff, all: boolean) => Child[]} */
const verdictOf = ({ same, calls, stdout, ending, files = [], notes }, all) => {
  const differing = calls.filter(({ substance }) => substance).length;
  const slight = calls.filter((step) => !step.same).length - differing;
  const results = [
    files.length > 0 && `${plural(files.length, "file")} ${differ(files.length)}`,
    stdout && "the output differs",
    ending && "the ending differs",
  ];
  const calmly = same ? "The runs are the same" : `The calls are the same${slight ? ` apart from ${INCIDENTAL}` : ""}`;
  const folded = differing > 0 ? `${exact(slight)} more ${differ(slight)} only in ${INCIDENTAL} ` : "";
  const parts = [
    h("strong", differing > 0 ? `${exact(differing)} of ${plural(calls.length, "call")} ${differ(differing)}` : calmly),
    ...results.map((result) => result && link("a.way", { step: calls.length + 1 }, result)),
    (slight > 0 || differing > 0) &&
      h("span", slight > 0 && folded, link("a.way", { all: !all }, `${all ? "Hide" : "Show"} ids and times`)),
    ...notes,
  ];
  return parts.filter(Boolean).flatMap((part, at) => (at > 0 ? [" · ", part] : [part]));
};

/**
 * Two runs side by side, opened at the first difference that matters. Their results count as a step after the last.
 * @param {PageDiff} diff
 * @param {readonly [PageRun, PageRun]} runs
 * @returns {View}
 */
export function diffView(diff, runs) {
  const { calls } = diff;
  const [verdict, list, results] = [h("div"), scrolling("div.pane", "Differences"), resultsView(diff, runs)];
  const [nameA, nameB] = runs.map(({ name, ending, duration }, index) =>
    h(
      "h2",
      h("span.chip", index ? "B" : "A"),
      h("span.name", name),
      h("span.facts.roomy", `${ending} · ${formatDuration(duration)}`),
    ),
  );
  const parting = calls.findIndex(({ substance }) => substance) + 1;
  /** @type {{ all?: boolean, rows: HTMLElement[], stops: number[] }} `stops` are the steps that show a difference. */
  let built = { rows: [], stops: [] };

  /** @type {(all: boolean) => void} */
  const build = (all) => {
    const rows = calls.map((step, at) => diffRow(step, shownChanges(step, all), runs, at + 1 === parting));
    const stops = calls.flatMap((step, at) => (shownChanges(step, all) ? [at + 1] : []));
    const last = results ? [results] : [];
    verdict.replaceChildren(h("p.verdict", ...verdictOf(diff, all)));
    list.replaceChildren(...(parting ? [...rows, ...last] : [...last, ...rows]));
    built = { all, rows: [...rows, ...last], stops: [...stops, ...last.map(() => calls.length + 1)] };
  };
  const chosenStep = () => currentPlace().step || parting || (results ? calls.length + 1 : (built.stops[0] ?? 0));

  list.addEventListener("click", (event) => {
    const path = event.composedPath();
    const step = built.rows.findIndex((row) => path.includes(row)) + 1;
    if (step) goTo({ step }, "point");
  });

  return {
    element: h("main.diff.column", verdict, h("div.run-names", pair(nameA, nameB)), list),
    follows: ["step", "all"],
    show({ all }, isStill) {
      if (all !== built.all) build(all);
      const row = built.rows[chosenStep() - 1];
      list.querySelector(".selected")?.classList.remove("selected");
      row?.classList.add("selected");
      if (isStill) return undefined;
      openFold(row?.querySelector("details"));
      row?.scrollIntoView({ block: "start" });
      return undefined;
    },
    press(key) {
      const [{ stops }, from] = [built, chosenStep()];
      const [next, previous] = [stops.find((step) => step > from), stops.findLast((step) => step < from)];
      /** @type {Record<string, number | undefined>} */
      const steps = { j: next, n: next, k: previous, p: previous, g: stops[0], G: stops.at(-1) };
      if (key in steps) goTo({ step: steps[key] ?? from });
      return key in steps;
    },
  };
}
