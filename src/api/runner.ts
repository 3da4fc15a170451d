// The jobs behind the test runners' plugins. The library doesn't export them: plugins reach them through the CLI.
import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import type { EndedTest, MarkedTest, StrayCall, StrayVerdict } from "../model/test-runner.ts";
import { blindSpotOnce } from "../run/runner/blind-spot.ts";
import { missingVariables } from "../run/runner/missing-variables.ts";
import { runMarkedTest, type TestBody } from "../run/runner/run-test.ts";
import { judgeStrayCall } from "../run/runner/stray-calls.ts";
import { type TestsOfFile, unusedInstances } from "../run/runner/test-files.ts";
import { TestWorker } from "../run/runner/worker.ts";
import { whyNotIsolated } from "../runtime/isolation/way-out.ts";
import { runtime } from "../runtime/runtime.ts";
import { type Given, resolveOptions } from "./options/option.ts";
import { GOING_LIVE, MATCHING, optionTable } from "./options/shared.ts";
import { RECORD_OPTIONS } from "./record.ts";

const EITHER_WAY = [...GOING_LIVE, "redact", "values"] as const;

export const TEST_RECORDING_OPTIONS = optionTable(
  { tool: RECORD_OPTIONS.tool },
  "keepEnv",
  "keepSecrets",
  "keepEntropy",
  "passthrough",
  ...EITHER_WAY,
);
export const TEST_REPLAYING_OPTIONS = optionTable(
  {},
  "strict",
  "loose",
  "maySkip",
  "allow",
  "runTool",
  ...MATCHING,
  ...EITHER_WAY,
);

/** The runner's process as it is now, which needn't be as it was when it started ours. */
export interface RunnerState {
  readonly env?: Environment | undefined;
  readonly directory?: string | undefined;
}

export interface MarkedTestOptions extends RunnerState {
  readonly recording: Given<typeof TEST_RECORDING_OPTIONS>;
  readonly replaying: Given<typeof TEST_REPLAYING_OPTIONS>;
  onWarning(message: string): void;
}

export type { TestWorker };

export function openWorker(pid: number): Promise<TestWorker> {
  return TestWorker.open(runtime, pid);
}

export async function runTest(
  worker: TestWorker,
  test: MarkedTest,
  options: MarkedTestOptions,
  body: TestBody,
): Promise<EndedTest> {
  const fixed = { shims: true, onWarning: options.onWarning, onProgress: undefined };
  const recording = { ...resolveOptions(TEST_RECORDING_OPTIONS, options.recording), ...fixed };
  const replaying = { ...resolveOptions(TEST_REPLAYING_OPTIONS, options.replaying), ...fixed };
  return runMarkedTest(runtimeOf(options), worker, test, { recording, replaying }, body);
}

export function judgeCall(call: StrayCall, options: Pick<MarkedTestOptions, "recording" | "replaying">): StrayVerdict {
  const { passthrough } = resolveOptions(TEST_RECORDING_OPTIONS, options.recording);
  const { allow } = resolveOptions(TEST_REPLAYING_OPTIONS, options.replaying);
  return judgeStrayCall(runtime, call, { allow, passthrough });
}

/** `runner` is the id of the runner's main process. */
export function blindSpotNotes(runner: number): string[] {
  return whyNotIsolated() ? blindSpotOnce(runtime.cache, runner) : [];
}

export function placeholdersFor(paths: readonly string[], state: RunnerState): Promise<Environment> {
  return missingVariables(runtimeOf(state), paths);
}

export function unusedFiles(tests: readonly TestsOfFile[]): string[] {
  return unusedInstances(runtime.files, tests);
}

function runtimeOf({ env, directory }: RunnerState): Runtime {
  const { processes } = runtime;
  return {
    ...runtime,
    processes: {
      ...processes,
      environment: () => env ?? processes.environment(),
      directory: () => directory ?? processes.directory(),
    },
  };
}
