import { formatDuration } from "../../model/duration.js";
import type { Line } from "../../model/printable.ts";
import { createScrubber } from "../../run/scrubber.ts";
import { runTests, type TestResult } from "../../run/test/run-tests.ts";
import { type Shard, shardOf } from "../../run/test/shard.ts";
import { type Arguments, badValue } from "../arguments.ts";
import { Batch } from "../batch.ts";
import type { Command, Flag } from "../command.ts";
import { describeIsolation, isolateIfPossible } from "../isolate.ts";
import { junitXml } from "../reports/junit.ts";
import type { NextStep } from "../reports/next-steps.ts";
import { describeTotals, detailLines, resultLines, stepsAfter, totalsOf } from "../reports/test-report.ts";
import { RERUN_FLAGS, rerunOptions } from "../rerun-flags.ts";
import { JSON_FLAG } from "../shared-flags.ts";
import { stoppingOnSignal } from "../stop-on-signal.ts";

const DEFAULT_TIMEOUT_MS = 120_000;

/** The flags that mean the same to `replay`. */
const REPLAY_FLAGS: readonly Flag[] = [
  { name: "timeout", value: "TIME", help: "Fail a test that takes longer (default: 2m)" },
  { name: "isolate", help: "Refuse to run where programs can't be cut off from the network" },
  { name: "strict", help: "Demand the recorded order of requests" },
  { name: "loose", help: "Give a changed request the nearest unused answer" },
  { name: "ignore-output", help: "Let a different stdout or exit status match" },
  { name: "ignore-stderr", help: "Don't note a different stderr" },
  ...RERUN_FLAGS.filter(({ name }) => name !== "stdin" && name !== "timeout"),
];

export const command: Command = {
  name: "test",
  usage: "[FILE|FOLDER...] [options] [-- COMMAND...]",
  summary: "Replay instances as regression tests",
  examples: [
    "test runs/",
    "test runs/ --shard 2/4 --junit results.xml",
    "test runs/crash.instance -- python3 fixed.py",
  ],
  files: [0, Number.POSITIVE_INFINITY],
  runsProgram: true,
  flags: [
    { name: "expect", value: "WHAT", help: "match the recording, pass with 0, or auto (default): pass if it failed" },
    { name: "jobs", short: "j", value: "N", help: "How many to run at once (default: one for each processor)" },
    { name: "shard", value: "I/N", help: "Run only the Ith of N shares, such as 2/4" },
    { name: "junit", value: "FILE", help: "Also write the results as JUnit XML" },
    { name: "no-isolate", help: "Don't cut programs off from the network" },
    ...REPLAY_FLAGS,
    JSON_FLAG,
    { name: "quiet", short: "q", help: "Don't list the tests that pass" },
  ],

  async run(args, context) {
    const { runtime, terminal, print } = context;
    const options = {
      ...rerunOptions(args, context),
      timeout: args.duration("timeout") ?? DEFAULT_TIMEOUT_MS,
      expect: args.choice("expect", ["auto", "match", "pass"]) ?? "auto",
      jobs: args.count("jobs") ?? runtime.processes.processors(),
      strict: args.has("strict"),
      loose: args.has("loose"),
      ignoreOutput: args.has("ignore-output"),
      ignoreStderr: args.has("ignore-stderr"),
    };
    const [shard, junit, scrubber] = [shardIn(args), junitPath(args), createScrubber(runtime, options)];
    const isolation = await isolateIfPossible(args, terminal);
    if (!("isolated" in isolation)) return isolation;
    const batch = new Batch(args.files, context);
    // A bad path shows before the tests take their time, and no earlier results outlive a crash.
    if (junit) runtime.files.writeReport(junit, "");
    const paths = shard ? shardOf(batch.paths, shard) : batch.paths;
    const steps = (result: TestResult): NextStep[] =>
      stepsAfter(result, args, [...REPLAY_FLAGS, { name: "no-config", help: "" }]).map(({ why, command }) => ({
        why,
        command: scrubber.text(command),
      }));

    const startedAt = new Date();
    let done = 0;
    function onResult(result: TestResult): void {
      const isListed = !args.has("quiet") || result.status !== "passed" || result.warnings.length > 0;
      if (isListed && !args.has("json")) void print.result(resultLines(result, steps(result)));
      void print.status(`${++done} of ${paths.length} tests`);
    }
    void print.status(`0 of ${paths.length} tests`);
    const { value: tested, interrupted } = await stoppingOnSignal(terminal, (stop) =>
      runTests(runtime, paths, { ...options, stop, onResult }),
    );
    await print.status("");

    const unread = batch.errors.map(
      (error): TestResult => ({ ...error, status: "error", warnings: [], duration_ms: 0 }),
    );
    const results = [...tested, ...unread];
    const [totals, durationMs] = [totalsOf(results), Date.now() - startedAt.getTime()];
    const shardName = shard && `${shard.index}/${shard.count}`;
    if (junit) {
      const properties = {
        isolated: String(isolation.isolated),
        ...(!isolation.isolated && { not_isolated_because: isolation.reason }),
        ...(shardName && { shard: shardName }),
      };
      const cases = results.map((result) => ({ result, details: plainText(detailLines(result, steps(result))) }));
      runtime.files.writeReport(junit, junitXml({ startedAt, durationMs, properties, cases }));
    }
    if (args.has("json")) {
      await print.json({
        ...totals,
        isolated: isolation.isolated,
        not_isolated_because: isolation.isolated ? undefined : isolation.reason,
        shard,
        duration_ms: durationMs,
        tests: results.map((result) => ({ ...result, next: steps(result) })),
      });
    } else {
      const share = shardName ? `shard ${shardName} of ${batch.paths.length}; ` : "";
      const circumstances = `${share}${formatDuration(durationMs)}; ${describeIsolation(isolation)}`;
      await print.result([`${describeTotals(totals)} (${circumstances})`]);
    }
    return interrupted ?? (totals.failed > 0 ? 1 : 0);
  },
};

function shardIn(args: Arguments): Shard | undefined {
  const text = args.text("shard");
  if (text === undefined) return undefined;
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.replace(/\s/g, ""))?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw badValue("shard", "I/N with I from 1 to N, such as 2/4", text);
  return { index, count };
}

/** `--junit runs/*` must not write over a recording. */
function junitPath(args: Arguments): string | undefined {
  const path = args.text("junit");
  if (path === "" || /\.instance$/i.test(path ?? "")) throw badValue("junit", "the XML file to write", path ?? "");
  return path;
}

function plainText(lines: readonly Line[]): string {
  const textOf = (line: Line): string =>
    typeof line === "string" ? line : line.map((piece) => (typeof piece === "string" ? piece : piece.text)).join("");
  return lines.map(textOf).join("\n");
}
