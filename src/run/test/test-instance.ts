import type { Run } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { TestOutcome } from "../../model/test-result.ts";
import { describeRunnersTest } from "../../model/test-runner.ts";
import { OutputTail } from "../output-tail.ts";
import { replayRun } from "../replay.ts";
import type { TestSettings } from "../settings.ts";
import { wasStoppedFromOutside } from "../stopped-from-outside.ts";
import { expectationFor, judge } from "./judge.ts";

const KEPT_BYTES = 16 * 1024;

/** Replays one run with nothing shared: it has only its recorded stdin, and its output is held. */
export async function testInstance(runtime: Runtime, run: Run, settings: TestSettings): Promise<TestOutcome> {
  const { scope } = run.start;
  if (scope?.kind === "test") return { status: "skipped", message: describeRunnersTest(scope.name), warnings: [] };
  const expected = expectationFor(run, settings.expect);
  const tails = { stdout: new OutputTail(KEPT_BYTES), stderr: new OutputTail(KEPT_BYTES) };
  const warnings: string[] = [];
  const replayed = await replayRun(runtime, run, {
    ...settings,
    echo: "nowhere",
    stdin: "recorded",
    killLeftovers: true,
    // The signal that ended a hang would also end the program that no longer hangs.
    withoutSignals: expected === "pass" && wasStoppedFromOutside(run) && !run.exit?.stopped,
    onStoredCommand: undefined,
    onWarning: (message) => warnings.push(message),
    onOutput: (stream, bytes) => tails[stream].add(bytes),
  });
  const { timedOut, redact } = replayed;
  // The output of a run that kept its secrets is compared as it is.
  const divergences = replayed.report.divergences.map((found) =>
    found.kind === "stdout"
      ? { ...found, recorded: found.recorded && redact(found.recorded), actual: found.actual && redact(found.actual) }
      : found,
  );
  const report = { ...replayed.report, divergences };
  const judgement = judge(run, expected, replayed);
  const output = { stdout: redact(tails.stdout.text()), stderr: redact(tails.stderr.text()) };
  return {
    ...judgement,
    warnings: [...judgement.warnings, ...replayed.cautions, ...warnings],
    expected,
    timedOut,
    report,
    ...(judgement.status === "failed" && output),
  };
}
