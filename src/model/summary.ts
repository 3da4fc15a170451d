import type { ExitEvent, StartEvent } from "./events.ts";
import type { Scope } from "./scope.ts";

/** What a listing needs of a run beyond its start. It is made from the redacted file, so it holds no secret. */
export interface Summary {
  readonly calls: number;
  /** Milliseconds. */
  readonly duration: number;
  /** Absent if the run is unfinished or holds only traffic. */
  readonly exit?: Pick<ExitEvent, "code" | "signal" | "outcome" | "timedOut" | "stopped">;
  readonly turns: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** An estimate in US dollars. Absent if no turn has a known price. */
  readonly cost?: number;
  /** How many turns that estimate leaves out. Absent if none. */
  readonly unpriced?: number;
  /** How many odd spots there are of each kind. */
  readonly oddities: Readonly<Record<string, number>>;
}

/** All that `ls` says of a run. */
export interface Listing {
  readonly id?: string | undefined;
  readonly start: Pick<StartEvent, "startedAt" | "command" | "labels"> & {
    readonly scope?: Pick<Scope, "kind" | "name">;
  };
  readonly summary: Summary;
}
