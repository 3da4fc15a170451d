import * as v from "valibot";
import { CodeInstancesError, messageOf } from "../model/errors.ts";
import type { Gating } from "../model/gate.ts";
import type { Shard, TestResult } from "../model/test-result.ts";
import { chooseGate } from "../run/choose-gate.ts";
import { FileBatch, type Paths } from "./batch.ts";
import { currentIsolation, type Isolation } from "./isolation.ts";
import { defaulted, type Given, type OptionType, optional } from "./options/option.ts";
import { BATCHING, COMPARING, optionTable, REPLAYING, RESTORING, SELECTING, STARTING } from "./options/shared.ts";
import { COUNT, callback, DURATION, oneOf, readWith } from "./options/types.ts";
import { runWith } from "./run-with.ts";

const SHARD: OptionType<Shard> = {
  wanted: "{ index, count } with an index from 1 to the count",
  schema: v.pipe(
    v.object({ index: COUNT.schema, count: COUNT.schema }),
    v.check(({ index, count }) => index <= count),
  ),
  fromText: readWith("I/N with I from 1 to N, such as 2/4", (text) => {
    const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.replace(/\s/g, ""))?.slice(1).map(Number) ?? [];
    return index >= 1 && index <= count ? { index, count } : undefined;
  }),
};

export const TEST_OPTIONS = optionTable(
  {
    /** `match` the recording, or `pass` by ending with 0. By default `auto`: a run that failed must pass, and others match. */
    expect: defaulted(oneOf(["auto", "match", "pass"]), "auto", {
      "--expect <WHAT>": "match the recording, pass with 0, or auto: pass if it failed",
    }),
    /** How many run at once. By default, one for each processor. */
    jobs: optional(COUNT, { "-j, --jobs <N>": "How many to run at once (default: one for each processor)" }),
    /** Run only this share of the files. */
    shard: optional(SHARD, { "--shard <I/N>": "Run only the Ith of N shares, such as 2/4" }),
    /** Milliseconds after which a test fails. By default, two minutes. */
    timeout: defaulted(DURATION, 120_000, { "--timeout <TIME>": "Fail a test that takes longer" }),
    /** Told of each test as it ends. */
    onResult: optional(callback<[result: TestResult]>()),
  },
  "isolate",
  ...REPLAYING,
  "command",
  "runTool",
  ...COMPARING,
  ...STARTING,
  ...RESTORING,
  ...SELECTING,
  ...BATCHING,
);

export interface TestOptions extends Given<typeof TEST_OPTIONS> {}

export type TestReport = Isolation &
  Gating & {
    readonly passed: number;
    /** With the files that couldn't be tested. */
    readonly failed: number;
    readonly skipped: number;
    /** How many instances were found, in all shards. */
    readonly found: number;
    /** Milliseconds. */
    readonly duration: number;
    /** In the order of the files. */
    readonly tests: readonly TestResult[];
  };

/** Replays the runs in some files and folders, by default the current folder. A test that fails is a result, and no error. */
export function test(paths?: Paths, options: TestOptions = {}): Promise<TestReport> {
  return runWith(TEST_OPTIONS, options, async (runtime, settings) => {
    const { isolate, allow, shard, jobs = runtime.processes.processors(), onProgress, onResult, onWarning } = settings;
    const isolation = currentIsolation({ isolate, allowsHosts: allow !== undefined }, settings.terminal);
    const gating = chooseGate(runtime.processes, settings.gate, false);
    const batch = await FileBatch.selected(paths, settings);
    // Testing nothing must not look like a success.
    if (batch.files.length + batch.errors.length === 0) throw new CodeInstancesError("file", "no run fits the filters");
    const [{ runTests }, { shardOf }] = await Promise.all([
      import("../run/test/run-tests.ts"),
      import("../run/test/shard.ts"),
    ]);
    // On a machine that starts later, `--since 1d` leaves out more files, which must not move the rest to other shards.
    const dealt = (settings.since ?? settings.until) === undefined ? batch.files : batch.found;
    const selected = new Set(batch.files);
    const files = shard ? shardOf(dealt, shard, batch.stored).filter((file) => selected.has(file)) : batch.files;
    let done = 0;
    // No program has started yet, so the caller's own callback may still throw.
    options.onProgress?.({ phase: "running", done, total: files.length });
    const started = Date.now();
    const tested = await runTests(runtime, files, {
      ...settings,
      jobs,
      reading: batch.reading,
      // Progress counts tests here, and not the calls of each.
      onProgress: undefined,
      onResult(result): void {
        for (const warning of result.warnings) onWarning(`${result.file}: ${warning}`);
        onResult?.(result);
        onProgress?.({ phase: "running", done: ++done, total: files.length });
      },
    });
    const unread = batch.errors.map(
      ({ file, error }): TestResult => ({
        file,
        message: messageOf(error),
        status: "error",
        warnings: [],
        duration: 0,
      }),
    );
    const tests = [...tested, ...unread];
    const count = (wanted: TestResult["status"]): number => tests.filter(({ status }) => status === wanted).length;
    return {
      passed: count("passed"),
      failed: count("failed") + count("error"),
      skipped: count("skipped"),
      ...isolation,
      ...gating,
      found: batch.files.length,
      duration: Date.now() - started,
      tests,
    };
  });
}
