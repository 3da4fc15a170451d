import type { Divergence, ReplayReport } from "./report.ts";

export interface LearnedRule {
  /** As `--ignore` takes it. */
  readonly rule: string;
  /** Where the value was first seen to vary, such as `messages[0].content` or `stdout`. */
  readonly seenAt: string;
}

export interface Learned {
  /** The rules under which the run matches, beside those that were given. Empty if it doesn't match. */
  readonly rules: readonly LearnedRule[];
  /** Present if it only matches at the recorded pace. */
  readonly pace?: "recorded";
  readonly replays: number;
  /** Of the last replay with those settings. If that diverged, it shows what no rule may cover. */
  readonly report: ReplayReport;
}

/** None unless they cover every change that the divergence names. */
export function narrowestRulesFor(divergence: Divergence): LearnedRule[] {
  const place = "path" in divergence ? divergence.path : divergence.kind;
  const whole = "narrowest" in divergence ? [{ path: place, narrowest: divergence.narrowest }] : [];
  const changes = ("changes" in divergence && divergence.changes) || whole;
  if (changes.some(({ narrowest }) => !narrowest)) return [];
  // Each change in a string of JSON has the rules for the whole string.
  return changes.flatMap(({ path, narrowest = [] }) =>
    narrowest.map((rule) => ({ rule, seenAt: path.replace(/ → .*/, "") })),
  );
}
