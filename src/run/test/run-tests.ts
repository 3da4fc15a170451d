import { messageOf } from "../../model/errors.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { TestOutcome, TestResult } from "../../model/test-result.ts";
import { RecordedNetwork } from "../../modes/recorded-network.ts";
import { ProxyServer } from "../../proxy/proxy.ts";
import { withRun } from "../../store/open-run.ts";
import { createScrubber } from "../scrubber.ts";
import type { TestSettings } from "../settings.ts";
import { testInstance } from "./test-instance.ts";

const PORT_TAKEN = /EADDRINUSE|AddrInUse|address already in use|only one usage of each socket address/i;
const NOT_RUN: TestOutcome = { status: "skipped", message: "the tests were stopped", warnings: [] };

/**
 * The results come in the order of the paths. Jobs share one loopback, so a run that is known to start a server, or
 * that fails for a port that is taken, has its turn alone after the others.
 */
export async function runTests(
  runtime: Runtime,
  paths: readonly string[],
  settings: TestSettings,
): Promise<TestResult[]> {
  const { jobs, stop, onResult } = settings;
  const scrubber = createScrubber(runtime, settings);
  const results = new Map<string, TestResult>();
  const postponed: string[] = [];
  const proxy = await ProxyServer.start(runtime);

  /** Undefined if the test has to run alone. */
  function attempt(file: string, alone: boolean): Promise<TestOutcome | undefined> {
    return withRun(
      runtime,
      file,
      async (run) => {
        if (!alone && new RecordedNetwork(run).hasOwnServers) return undefined;
        const outcome = await testInstance(runtime, run, { ...settings, proxy });
        return !alone && PORT_TAKEN.test(`${outcome.stdout}${outcome.stderr}`) ? undefined : outcome;
      },
      settings.reading,
    ).catch((error: unknown) => ({ status: "error", message: messageOf(error, settings.spelling), warnings: [] }));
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
      onResult(result);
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
