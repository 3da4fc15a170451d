import { withRun } from "../format/with-run.ts";
import type { KeptRun } from "../model/kept-run.ts";
import type { Environment } from "../model/processes.ts";
import type { ReplayReport } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { deferred } from "../model/waiting.ts";
import { proxyFetch } from "../proxy/fetch/proxy-fetch.ts";
import { recordRun } from "../run/record.ts";
import { replayRun } from "../run/replay.ts";
import { checkPath, type Rules } from "./check.ts";
import { CAPTURE_RULES, MATCH_RULES, ORDER_RULES, PROXY_RULES } from "./option-rules.ts";
import type { CaptureOptions, MatchOptions, OrderOptions, Path, ProxyOptions } from "./options.ts";
import { runWith, type Setting } from "./run-with.ts";

/** A proxy that stays open until it is closed. */
export interface OpenProxy<Result> extends AsyncDisposable {
  /** The whole environment for child processes whose calls it should catch. */
  readonly env: Record<string, string>;
  /** A `fetch` whose calls go through it. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
  /** Ends its connections, but no process. Every call gives the same result. */
  close(): Promise<Result>;
}

export interface RecordProxyOptions extends CaptureOptions, ProxyOptions {}
export interface ReplayProxyOptions extends MatchOptions, OrderOptions, ProxyOptions {}

export type RecordProxyResult = Omit<KeptRun, "ending" | "timedOut">;
export type ReplayProxyReport = Omit<ReplayReport, "ending">;

/** Records the calls of whatever you send through it. The instance holds traffic and values, and no command or output. */
export function startRecordProxy(options: RecordProxyOptions): Promise<OpenProxy<RecordProxyResult>> {
  return open(options, { ...CAPTURE_RULES, ...PROXY_RULES }, async ({ runtime, core }) => {
    const output = checkPath("output", options.output);
    const settings = { ...options, ...core, output, command: [], trafficOnly: true };
    const { ending: _ending, timedOut: _timedOut, ...result } = await recordRun(runtime, settings);
    return result;
  });
}

/** Answers whatever you send through it from a recording, offline. Closing it says whether that matched. */
export function startReplayProxy(file: Path, options: ReplayProxyOptions = {}): Promise<OpenProxy<ReplayProxyReport>> {
  return open(options, { ...MATCH_RULES, ...ORDER_RULES, ...PROXY_RULES }, ({ runtime, watch, core }) => {
    const task = async (run: Run): Promise<ReplayProxyReport> => {
      const { report } = await replayRun(runtime, run, { ...options, ...core, trafficOnly: true });
      const { ending: _ending, ...rest } = report;
      return rest;
    };
    return withRun(runtime, checkPath("the instance", file), task, watch);
  });
}

/** Runs a task as if it started a program, which gets its environment and ends when the proxy is closed. */
async function open<Options extends ProxyOptions, Result>(
  options: Options,
  rules: Rules<Options>,
  task: (setting: Setting) => Promise<Result>,
): Promise<OpenProxy<Result>> {
  const started = deferred<{ env: Environment; runtime: Runtime }>();
  const closed = deferred();
  const result = runWith(options, rules, ({ runtime, ...setting }) => {
    const start: Runtime["processes"]["start"] = async ({ env }) => {
      options.signal?.throwIfAborted();
      started.resolve({ env, runtime });
      const ended = closed.promise.then(() => ({ code: 0, signal: null }));
      // No process has the id 0, so the run's members are those that were given its environment.
      return { pid: 0, terminals: [], ended, signal: () => {}, signalTree: () => closed.resolve() };
    };
    return task({ ...setting, runtime: { ...runtime, processes: { ...runtime.processes, start } } });
  });
  const { env, runtime } = await Promise.race([started.promise, result.then(() => started.promise)]);
  const close = (): Promise<Result> => {
    closed.resolve();
    return result;
  };
  return {
    env: { ...env },
    fetch: proxyFetch(runtime, env.https_proxy ?? "", closed.promise),
    close,
    async [Symbol.asyncDispose](): Promise<void> {
      // Whoever aborted has that error already, and a second one would hide it in a SuppressedError.
      await close().catch((error: unknown) => error === options.signal?.reason || Promise.reject(error));
    },
  };
}
