// A test that a runner such as pytest or vitest runs, with an instance of its own. See docs/runner-protocol.md.
import type { CallsReport } from "./report.ts";

/** `once` records a test that has no instance yet, and replays any other. */
export const TEST_MODES = ["replay", "record", "once"] as const;
export const RUNNER_OUTCOMES = ["passed", "failed", "skipped"] as const;
/** A connection over TCP or a Unix socket, a UDP datagram, or a DNS query. */
export const STRAY_KINDS = ["stream", "datagram", "query"] as const;

export type RunnerOutcome = (typeof RUNNER_OUTCOMES)[number];

/** Why `replay` and `test` can't run such a test's instance by themselves. */
export function describeRunnersTest(name: string): string {
  return `this is the test ${name}, which its test runner replays: run pytest, vitest, node --test or bun test`;
}

export interface MarkedTest {
  /** The absolute path of its source. */
  readonly file: string;
  /** No other test of that file has it. */
  readonly name: string;
  readonly mode: (typeof TEST_MODES)[number];
  /** The command that records it, for the user to read. */
  readonly recordWith: string;
  /** By name, the temporary folders that it is given, whose paths differ from run to run. */
  readonly folders?: Readonly<Record<string, string>> | undefined;
}

export interface BegunTest {
  readonly mode: "record" | "replay";
  readonly instance: string;
  /** What the shim is told. */
  readonly settings: object;
  /** The variables to change while the test runs. Null unsets one. */
  readonly env: Readonly<Record<string, string | null>>;
}

export interface EndedTest {
  /** Absent if nothing was kept. */
  readonly instance?: string;
  /** Only of a replay. */
  readonly report?: CallsReport;
}

/** A call that a runner's process is about to make past the proxy. */
export interface StrayCall {
  /** `HOST:PORT` or `unix:PATH`. */
  readonly to: string;
  readonly kind: (typeof STRAY_KINDS)[number];
  /** The process id of the runner, whose own and descendants' servers stay reachable. */
  readonly runner: number;
  /** Where it is made, for the user to read. Absent in a marked test. */
  readonly where?: string | undefined;
  readonly file: string;
  /** The marked tests of `file` that it serves. Absent if an unmarked one may need it. */
  readonly names?: readonly string[] | undefined;
  readonly mode: MarkedTest["mode"];
}

export interface StrayVerdict {
  readonly isRefused?: boolean;
  /** For the user to read. */
  readonly note?: string;
  /** The verdict is only for this one call. */
  readonly askAgain?: boolean;
}
