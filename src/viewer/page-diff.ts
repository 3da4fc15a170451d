import type { CallChanges, RunDiff } from "../model/run-diff.ts";
import type { PageDiff } from "./page-data.ts";

const PARTS = ["request", "answer", "messages"] as const;

/** A request's changes are often the same with and without ids and times, and the page then holds them once. */
export function pageDiff(diff: RunDiff): PageDiff {
  const calls = diff.calls.map((step) => {
    const { substance } = step;
    if (!substance) return step;
    const differing = PARTS.filter((part) => JSON.stringify(substance[part]) !== JSON.stringify(step[part]));
    const rest: Partial<CallChanges> = Object.fromEntries(differing.map((part) => [part, substance[part]]));
    return { ...step, substance: rest };
  });
  return { ...diff, calls };
}
