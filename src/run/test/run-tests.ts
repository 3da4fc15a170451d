import { withRun } from "../../format/with-run.ts";
import { messageOf, type Spelling } from "../../model/errors.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { TestOutcome, TestResult } from "../../model/test-result.ts";
import { RecordedNetwork } from "../../modes/recorded-network.ts";
import { ProxyServer } from "../../proxy/proxy.ts";
import { createScrubber } from "../scrubber.ts";
import { type TestOptions, testInstance } from "./test-instance.ts";

export interface RunTestsOptions extends TestOptions {
  readonly jobs: number;
  readonly spelling?: Spelling;
  /** Told of each test as it ends. */
  onResult?(result: TestResult): void;
}

const PORT_TAKEN = /EADDRINUSE|AddrInUse|address already in use|only one usage of each socket address/i;
const NOT_RUN: TestOutcome = { status: "skipped", message: "the tests were stopped", warnings: [] };

/**
 * The results come in the order of the paths. Jobs share one loopback, so a run that is known to start a server, or
 * that fails for a port that is taken, has its turn alone after the others.
 */
export async function runTests(
  runtime: Runtime,
  paths: readonly string[],
  options: RunTestsOptions,
): Promise<TestResult[]> {
  const { jobs, stop, onResult } = options;
  const scrubber = createScrubber(runtime, options);
  const results = new Map<string, TestResult>();
  const postponed: string[] = [];
  const proxy = await ProxyServer.start(runtime);

  /** Undefined if the test has to run alone. */
  function attempt(file: string, alone: boolean): Promise<TestOutcome | undefined> {
    return withRun(runtime, file, async (run) => {
      if (!alone && new RecordedNetwork(run).hasOwnServers) return undefined;
      const outcome = await testInstance(runtime, run, { ...options, proxy });
      return !alone && PORT_TAKEN.test(`${outcome.stdout}${outcome.stderr}`) ? undefined : outcome;
    }).catch((error: unknown) => ({ status: "error", message: messageOf(error, options.spelling), warnings: [] }));
  }

  async function work(queue: IterableIterator<string>, alone: boolean): Promise<void> {
    for (const file of queue) {
      if (stop?.aborted) return;
      const started = performance.now();
      const outcome = await attempt(file, alone);
      if (stop?.aborted) return;
      if (!outcome) {
        postponed.push(file);
        continue;
      }
      const result = { file, ...scrubber.data(outcome), duration: Math.round(performance.now() - started) };
      results.set(file, result);
      onResult?.(result);
    }
  }

  const [queue, workers] = [paths.values(), Math.min(jobs, paths.length)];
  try {
    await Promise.all(Array.from({ length: workers }, () => work(queue, workers === 1)));
    await work(postponed.values(), true);
  } finally {
    await proxy.close();
  }
  return paths.map((file) => results.get(file) ?? { file, ...NOT_RUN, duration: 0 });
}
