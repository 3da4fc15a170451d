import type { CallLedger } from "../match/call-ledger.ts";
import { describeDivergence } from "../match/describe-divergence.ts";
import type { MatchSettings } from "../match/match-settings.ts";
import type { OwedCalls } from "../match/owed-calls.ts";
import type { Divergence, DivergenceFacts } from "../model/report.ts";
import type { Call } from "../model/run.ts";
import { isSpare } from "../model/scope.ts";
import { callNumbers } from "../model/wording.ts";
import { nameOf } from "../protocols/protocols.ts";
import { downloadsIn } from "./cached-downloads.ts";
import type { Timeline } from "./timeline.ts";

export interface ProgressRules extends Pick<MatchSettings, "maySkip"> {
  /** Demand the recorded order of requests. */
  readonly strict?: boolean;
  /** Pairs of calls that are one step, asked in two ways. Making either uses up both. */
  readonly alternatives?: ReadonlyMap<Call, Call>;
}

/** How far a replay has followed its recording, and where it has left it. */
export class Progress {
  readonly divergences: Divergence[] = [];
  readonly notes = new Set<string>();
  /** A sentence for each request that was answered though its tool results had changed. */
  readonly excused: string[] = [];
  /** Notes that are given only if the replay diverges. */
  readonly hints: string[] = [];
  readonly ledger: CallLedger;
  readonly timeline: Timeline;
  /** The calls that the program needn't make. */
  readonly skippable: ReadonlySet<Call>;
  readonly #spare: readonly Call[];
  readonly #owed: OwedCalls;
  readonly #rules: ProgressRules;

  constructor(ledger: CallLedger, owed: OwedCalls, timeline: Timeline, rules: ProgressRules) {
    this.#owed = owed;
    this.ledger = ledger;
    this.timeline = timeline;
    this.#rules = rules;
    this.skippable = new Set(ledger.calls.filter((call) => isSpare(call) || rules.maySkip?.(call)));
    this.#spare = ledger.calls.filter(isSpare);
    // No other call's answer waits for one that may never be made.
    for (const call of this.skippable) timeline.end(call);
  }

  /** The calls that the program should have made, and hasn't. */
  get missing(): Call[] {
    return [...this.ledger.unused()].filter((call) => !this.skippable.has(call));
  }

  /** How many calls the run itself made when it was recorded. */
  get recorded(): number {
    return this.ledger.calls.length - this.#spare.length;
  }

  /** How many of those it has made again. */
  get followed(): number {
    const { used } = this.ledger;
    return used.size - this.#spare.filter((call) => used.has(call)).length;
  }

  /** Begins a call, unless that is a divergence. */
  take(call: Call): Divergence | undefined {
    if (this.ledger.routine.has(call)) return void this.#owed.made(call);
    const expected = this.#rules.strict ? this.#overtakenBy(call) : undefined;
    if (expected) {
      return this.diverge({ kind: "out-of-order", call: nameOf(call), expected: nameOf(expected) });
    }
    this.ledger.use(call);
    this.timeline.begin(call);
    const alternative = this.#rules.alternatives?.get(call);
    if (alternative) {
      this.ledger.use(alternative);
      this.timeline.end(alternative);
    }
    return undefined;
  }

  diverge(facts: DivergenceFacts): Divergence {
    const divergence = describeDivergence(facts);
    const last = this.divergences.at(-1);
    const isRetry =
      facts.kind === "refused-connection" && last?.kind === facts.kind && last.endpoint === facts.endpoint;
    if (!isRetry) this.divergences.push(divergence);
    this.timeline.stopExpecting();
    return divergence;
  }

  /** Call once the program has ended. One that `crashed` has that reason for the calls that it never made. */
  finish(crashed = false): void {
    this.timeline.stop();
    const missing = [...this.missing, ...this.#owed.unmade].sort((one, other) => one.seq - other.seq);
    const skipped = [...this.skippable]
      .filter((call) => !this.ledger.used.has(call) && !isSpare(call))
      .map(({ seq }) => seq);
    if (skipped.length > 0)
      this.notes.add(`${callNumbers(skipped)} ${skipped.length === 1 ? "was" : "were"} skipped, as --may-skip allows`);
    if (missing.length === 0) return;
    const downloads = crashed || this.divergences.length > 0 ? undefined : downloadsIn(missing);
    this.diverge({ kind: "never-made", calls: missing.map(nameOf), ...(downloads && { downloads }) });
  }

  /** The first call that had to come before this one. */
  #overtakenBy(call: Call): Call | undefined {
    for (const earlier of this.ledger.unused()) {
      if (earlier === call) break;
      if (!this.skippable.has(earlier)) return earlier;
    }
    return undefined;
  }
}
