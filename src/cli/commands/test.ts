import { secretRemover } from "../../api/secrets.ts";
import { TEST_OPTIONS, type TestReport, test } from "../../api/test.ts";
import { formatDuration } from "../../model/duration.js";
import { wrongText } from "../../model/errors.ts";
import { hasExtension } from "../../model/paths.ts";
import { unstyled } from "../../model/printable.ts";
import type { Shard, TestResult } from "../../model/test-result.ts";
import type { Arguments } from "../arguments.ts";
import { watchingBatch } from "../batch.ts";
import type { Command } from "../command.ts";
import { asFlags, flagsOf, JSON_FLAG } from "../flags.ts";
import { describeIsolation, isolateIfPossible } from "../isolate.ts";
import { junitXml } from "../reports/junit.ts";
import type { NextStep } from "../reports/next-steps.ts";
import { describeTotals, detailLines, resultLines, stepsAfter } from "../reports/test-report.ts";
import { ownCommand } from "../rerun.ts";
import { stoppingOnSignal } from "../stop-on-signal.ts";
import { withKeys } from "../with-keys.ts";

export const command: Command = {
  name: "test",
  usage: "[FILE|FOLDER|ADDRESS...] [options] [-- COMMAND...]",
  summary: "Replay instances as regression tests",
  examples: [
    "test runs/",
    "test runs/ --shard 2/4 --junit results.xml",
    "test runs/crash.instance -- python3 fixed.py",
  ],
  files: "[...PATH]",
  runsProgram: true,
  flags: flagsOf(TEST_OPTIONS, {
    "--junit <FILE>": "Also write the results as JUnit XML",
    ...JSON_FLAG,
    "-q, --quiet": "Don't list the tests that pass",
  }),

  async run(args, { runtime, terminal, print }) {
    const options = args.options(TEST_OPTIONS, { command: ownCommand(args), onError: watchingBatch(print).onError });
    const [junit, withoutSecrets] = [junitPath(args), secretRemover(options)];
    const isolation = await isolateIfPossible(options, args.paths, terminal);
    if (!("isolated" in isolation)) return isolation;
    const steps = (result: TestResult): NextStep[] =>
      stepsAfter(result, args).map(({ why, command }) => ({ why, command: withoutSecrets(command) }));

    const startedAt = new Date();
    const { value: report, interrupted } = await stoppingOnSignal(terminal, (stop) =>
      test(args.paths, {
        ...options,
        terminal: { echo: "nowhere", stop, isolation, spelling: asFlags(command.flags) },
        onResult(result): void {
          const isListed = !args.has("quiet") || result.status !== "passed" || result.warnings.length > 0;
          if (isListed && !args.has("json")) void print.result(resultLines(result, steps(result)));
        },
        onProgress({ done, total }): void {
          // A bad path shows before the tests take their time, and no earlier results outlive a crash.
          if (junit && done === 0) runtime.files.writeReport(junit, "");
          void print.status(`${done} of ${total} tests`);
        },
      }),
    );

    const { shard } = options;
    const shardName = shard && `${shard.index}/${shard.count}`;
    if (junit) {
      const properties = {
        isolated: String(report.isolated),
        ...(!report.isolated && { not_isolated_because: report.notIsolatedBecause }),
        ...(shardName && { shard: shardName }),
      };
      const cases = report.tests.map((result) => ({
        result,
        details: detailLines(result, steps(result)).map(unstyled).join("\n"),
      }));
      runtime.files.writeReport(junit, junitXml({ startedAt, durationMs: report.duration, properties, cases }));
    }
    if (args.has("json")) await print.json(reportJson(report, shard, steps));
    else {
      const share = shardName ? `shard ${shardName} of ${report.found}; ` : "";
      const circumstances = `${share}${formatDuration(report.duration)}; ${describeIsolation(report)}`;
      await print.result([`${describeTotals(report)} (${circumstances})`]);
    }
    // Where every file is a runner's test, nothing was tested, which must not look like a success.
    const hasRunNone = !shard && report.skipped > 0 && report.passed === 0;
    return interrupted ?? (report.failed > 0 ? 1 : hasRunNone ? 2 : 0);
  },
};

/** `--junit runs/*` must not write over a recording. */
function junitPath(args: Arguments): string | undefined {
  const path = args.text("junit");
  if (path === undefined) return undefined;
  if (path === "" || hasExtension(path, ".instance")) throw wrongText("junit", "the XML file to write", path);
  return path;
}

function reportJson(report: TestReport, shard: Shard | undefined, steps: (result: TestResult) => NextStep[]): unknown {
  const { passed, failed, skipped, isolated, notIsolatedBecause, duration } = report;
  const tests = report.tests.map((result) => ({
    ...withKeys(result, { timedOut: "timed_out", duration: "duration_ms" }),
    next: steps(result),
  }));
  return {
    passed,
    failed,
    skipped,
    isolated,
    not_isolated_because: notIsolatedBecause,
    gated: report.gated,
    not_gated_because: report.notGatedBecause,
    shard,
    duration_ms: duration,
    tests,
  };
}
