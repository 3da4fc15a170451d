import type { ReplayReport } from "./report.ts";

/** `match`: the replay must not diverge. `pass`: the program must end with 0. */
export type Expectation = "match" | "pass";

export interface TestOutcome {
  /** `error`: the file can't be read, or its program can't start. `skipped`: it is a runner's test, or all were stopped. */
  readonly status: "passed" | "failed" | "error" | "skipped";
  /** Why, in one line. */
  readonly message: string;
  readonly warnings: readonly string[];
  readonly expected?: Expectation;
  readonly timedOut?: boolean;
  readonly report?: ReplayReport;
  /** Of a failure: the end of what the program printed. */
  readonly stdout?: string;
  readonly stderr?: string;
}

export interface TestResult extends TestOutcome {
  readonly file: string;
  /** Milliseconds. */
  readonly duration: number;
}

/** One of several even shares of the tests. */
export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}
