import { within } from "./waiting.ts";

/** Time, as something that is handed to the code that waits. Tests hand over one that only they move. */
export interface Clock {
  /** Milliseconds since some fixed moment. */
  now(): number;
  /** Whether the promise settled before this many milliseconds had passed. */
  within(milliseconds: number, promise: Promise<unknown>): Promise<boolean>;
}

export const systemClock: Clock = { now: () => performance.now(), within };
