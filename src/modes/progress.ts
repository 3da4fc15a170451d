import { describeDivergence, nameOf } from "../match/describe-divergence.ts";
import { idleRuleNotes } from "../match/idle-rule-notes.ts";
import type { Matcher } from "../match/matcher.ts";
import type { Divergence, DivergenceFacts } from "../model/report.ts";
import type { Call } from "../model/run.ts";
import type { Timeline } from "./timeline.ts";

/** How far a replay has followed its recording, and where it has left it. */
export class Progress {
  readonly divergences: Divergence[] = [];
  readonly notes = new Set<string>();
  /** The calls that the program is expected to make. */
  readonly calls: readonly Call[];
  readonly matcher: Matcher;
  readonly timeline: Timeline;
  readonly #strict: boolean;
  readonly #twins: ReadonlyMap<Call, Call> | undefined;

  constructor(
    calls: readonly Call[],
    matcher: Matcher,
    timeline: Timeline,
    strict: boolean,
    twins?: ReadonlyMap<Call, Call>,
  ) {
    this.#twins = twins;
    this.calls = calls;
    this.matcher = matcher;
    this.timeline = timeline;
    this.#strict = strict;
  }

  get followed(): number {
    return this.matcher.usedCount;
  }

  /** Begins a call, unless that is a divergence. */
  take(call: Call): Divergence | undefined {
    const expected = this.matcher.next;
    if (this.#strict && expected && expected !== call) {
      return this.diverge({ kind: "out-of-order", call: nameOf(call), expected: nameOf(expected) });
    }
    this.matcher.use(call);
    this.timeline.begin(call);
    const twin = this.#twins?.get(call);
    if (twin) {
      this.matcher.use(twin);
      this.timeline.end(twin);
    }
    return undefined;
  }

  diverge(facts: DivergenceFacts): Divergence {
    const divergence = describeDivergence(facts);
    const isRetry = facts.kind === "refused-connection" && this.divergences.at(-1)?.message === divergence.message;
    if (!isRetry) this.divergences.push(divergence);
    this.timeline.stopExpecting();
    return divergence;
  }

  /** Call once the program has ended. */
  finish(): void {
    this.timeline.stop();
    for (const note of idleRuleNotes(this.matcher.reader, this.calls)) this.notes.add(note);
    const unused = this.calls.filter((call) => !this.matcher.isUsed(call));
    if (unused.length > 0) this.diverge({ kind: "never-made", calls: unused.map(nameOf) });
  }
}
