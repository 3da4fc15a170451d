import type { ExitEvent } from "./events.ts";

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
