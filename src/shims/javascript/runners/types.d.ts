import type { Settings } from "../types.d.ts";

export type Outcome = "passed" | "failed" | "skipped";

/** What a runner's adapter says of a test. */
export interface MarkedTest {
  /** The absolute path of the test file. */
  readonly file: string;
  /** With the titles of its suites. No other test of the file has it. */
  readonly name: string;
  /** The test's `instance` option, unchecked. */
  readonly options: unknown;
  /** The runner's command for just this test, as words. */
  readonly command: readonly string[];
}

/** A marked test from its start on. */
export interface TestRun extends Omit<MarkedTest, "command"> {
  readonly mode: Settings["mode"];
  isOver: boolean;
  /** What it did that could be neither recorded nor replayed. Each fails it. */
  readonly faults: Set<string>;
  readonly notes: Set<string>;
}

/** Code of a test file that runs outside all its tests. */
export interface Outside {
  readonly file: string;
  /** Absent where the runner doesn't tell an import from a hook. */
  readonly isLoading?: boolean;
  /** The tests that it serves, if all of them are known to be marked. */
  readonly names?: readonly string[] | undefined;
}

export type StrayKind = "stream" | "datagram" | "query";

/** The recorder's answers. See docs/runner-protocol.md. */
export interface Answers {
  open: { readonly settings: string };
  begin: { readonly settings: Settings; readonly env: Readonly<Record<string, string | null>> };
  variables: { readonly env: Record<string, string> };
  judge: { readonly isRefused?: boolean; readonly note?: string; readonly askAgain?: boolean };
  drop: object;
  end: { readonly failure?: string; readonly notes: readonly string[] };
  unused: { readonly unused: readonly string[] };
}

export type Callable = (...args: unknown[]) => unknown;

/** The members that we use of node:test's own object for a test or suite. */
export interface NodeTest {
  readonly name: string;
  readonly parent: NodeTest | null;
  readonly subtests: readonly NodeTest[];
  readonly abortController: AbortController;
  readonly activeSubtests: number;
  readonly hooks: Readonly<Record<`${"before" | "after"}${"" | "Each"}`, readonly NodeTest[]>>;
  readonly startTime: bigint | null;
  readonly endTime: bigint | null;
  readonly skipped: boolean;
  readonly isTodo: boolean;
  /** From Node 22. */
  readonly entryFile?: string;
  loc?: { file: string; line: number; column: number } | undefined;
  concurrency: number;
  expectFailure?: unknown;
  passed: boolean;
  error: Error | null;
  fn: Callable;
  run(): Promise<void>;
  postRun(...args: unknown[]): void;
  fail(error: Error): void;
  runHook(name: string, args: unknown): Promise<void>;
  getRunArgs(): unknown;
}

export interface BunSuite {
  readonly name: string;
  readonly suite?: BunSuite;
}

export interface BunTask extends BunSuite {
  /** The same for each try of one test. */
  readonly id: string;
  readonly file: { readonly filepath: string };
  readonly result: { readonly state: string };
}

/** The members that we use of `bun:test`. Its own types would clash with the shim's for `Bun`. */
export interface BunTestModule {
  readonly test: Callable;
  readonly describe: { serial(declare: () => void): void };
  readonly expect: { getState(): { readonly currentTestName?: string; readonly testPath: string } };
  readonly jest: { isFakeTimers(): boolean; getMockedSystemTime(): Date | null };
  readonly vi: object;
  aroundEach?(hook: (run: () => Promise<void>, context: { task: BunTask }) => Promise<void>, timeout: number): void;
  afterAll(hook: () => void): void;
  beforeAll(hook: () => void): void;
}
