import { describeIdleRule, type IgnoreRule, parseIgnoreRule } from "../match/ignore-rule.ts";
import type { CallsReport } from "../model/report.ts";
import type { Scope } from "../model/scope.ts";
import { literalPattern } from "../model/strings.ts";

/** What may vary in the replay of a runner's test: what the user says, and the paths of its temporary folders. */
export class TestRules {
  readonly all: readonly IgnoreRule[];
  readonly #ofFolders: readonly IgnoreRule[];

  constructor(recorded: Scope["folders"] = {}, current: Scope["folders"] = {}, own: readonly IgnoreRule[] = []) {
    this.#ofFolders = Object.entries(current).flatMap(([name, now]) => {
      const then = Object.hasOwn(recorded, name) ? recorded[name] : undefined;
      return then && then !== now ? eitherPath([then, now]) : [];
    });
    this.all = [...this.#ofFolders, ...own];
  }

  /** A project's rules serve all of its tests, so one that this test didn't need is news only after a divergence. */
  withoutNeedlessNotes(report: CallsReport): CallsReport {
    const needless = (report.matched ? this.all : this.#ofFolders).map(describeIdleRule);
    return { ...report, notes: report.notes.filter((note) => !needless.includes(note)) };
  }
}

function eitherPath(paths: string[]): IgnoreRule {
  // The longer comes first, since one may be the start of the other.
  const literals = paths.sort((a, b) => b.length - a.length).map(literalPattern);
  return parseIgnoreRule(`regex:${literals.join("|")}`);
}
