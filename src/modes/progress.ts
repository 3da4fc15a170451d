import type { CallLedger } from "../match/call-ledger.ts";
import { describeDivergence } from "../match/describe-divergence.ts";
import type { Divergence, DivergenceFacts } from "../model/report.ts";
import type { Call } from "../model/run.ts";
import { nameOf } from "../protocols/protocols.ts";
import type { Timeline } from "./timeline.ts";

/** How far a replay has followed its recording, and where it has left it. */
export class Progress {
  readonly divergences: Divergence[] = [];
  readonly notes = new Set<string>();
  readonly ledger: CallLedger;
  readonly timeline: Timeline;
  readonly #strict: boolean;
  readonly #alternatives: ReadonlyMap<Call, Call> | undefined;

  constructor(ledger: CallLedger, timeline: Timeline, strict: boolean, alternatives?: ReadonlyMap<Call, Call>) {
    this.ledger = ledger;
    this.timeline = timeline;
    this.#strict = strict;
    this.#alternatives = alternatives;
  }

  get followed(): number {
    return this.ledger.used.size;
  }

  /** Begins a call, unless that is a divergence. */
  take(call: Call): Divergence | undefined {
    const expected = this.ledger.next;
    if (this.#strict && expected && expected !== call) {
      return this.diverge({ kind: "out-of-order", call: nameOf(call), expected: nameOf(expected) });
    }
    this.ledger.use(call);
    this.timeline.begin(call);
    const alternative = this.#alternatives?.get(call);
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

  /** Call once the program has ended. */
  finish(): void {
    this.timeline.stop();
    const unused = this.ledger.calls.filter((call) => !this.ledger.used.has(call));
    if (unused.length > 0) this.diverge({ kind: "never-made", calls: unused.map(nameOf) });
  }
}
