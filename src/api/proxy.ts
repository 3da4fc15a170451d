import type { KeptCalls } from "../model/kept-run.ts";
import type { CallsReport } from "../model/report.ts";
import type { Runtime } from "../model/runtime.ts";
import { deferred } from "../model/waiting.ts";
import type { Watch } from "../model/watch.ts";
import { proxyFetch } from "../proxy/fetch/proxy-fetch.ts";
import { type ProxyUser, recordCalls, replayCalls } from "../run/open-proxy.ts";
import { withRun } from "../store/open-run.ts";
import type { Given } from "./options/option.ts";
import { CAPTURING, GOING_LIVE, optionTable, PROXYING, REPLAYING } from "./options/shared.ts";
import { instancePath, type Path } from "./options/types.ts";
import { type JobSettings, type ProxyTable, runWith } from "./run-with.ts";

/** A proxy that stays open until it is closed. */
export interface OpenProxy<Result> extends AsyncDisposable {
  /** The whole environment for child processes whose calls it should catch. */
  readonly env: Record<string, string>;
  /** A `fetch` whose calls go through it. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
  /** Ends its connections, but no process. Every call gives the same result. */
  close(): Promise<Result>;
}

export const RECORD_PROXY_OPTIONS = optionTable({}, ...CAPTURING, ...PROXYING, ...GOING_LIVE);
export const REPLAY_PROXY_OPTIONS = optionTable({}, ...REPLAYING);

export interface RecordProxyOptions extends Given<typeof RECORD_PROXY_OPTIONS> {}
export interface ReplayProxyOptions extends Given<typeof REPLAY_PROXY_OPTIONS> {}

export type RecordProxyResult = KeptCalls;
export type ReplayProxyReport = CallsReport;

/** Records the calls of whatever you send through it. The instance holds traffic and values, and no command or output. */
export function startRecordProxy(options: RecordProxyOptions): Promise<OpenProxy<RecordProxyResult>> {
  return open(RECORD_PROXY_OPTIONS, options, recordCalls);
}

/** Answers whatever you send through it from a recording, offline. Closing it says whether that matched. */
export function startReplayProxy(file: Path, options: ReplayProxyOptions = {}): Promise<OpenProxy<ReplayProxyReport>> {
  return open(REPLAY_PROXY_OPTIONS, options, (runtime, settings, use) =>
    withRun(runtime, instancePath(file), (run) => replayCalls(runtime, run, settings, use), settings),
  );
}

/** Hands the caller a session as soon as it listens. The session lasts until the proxy is closed, or is aborted. */
async function open<Table extends ProxyTable, Result>(
  table: Table,
  options: Given<Table> & Watch,
  job: (runtime: Runtime, settings: JobSettings<Table>, use: ProxyUser) => Promise<Result>,
): Promise<OpenProxy<Result>> {
  const listening = deferred<Pick<OpenProxy<Result>, "env" | "fetch">>();
  const closed = deferred();
  const result = runWith(table, options, (runtime, settings) =>
    job(runtime, settings, async ({ env, proxyUrl }) => {
      const { signal } = options;
      const onAbort = (): void => closed.resolve();
      signal?.throwIfAborted();
      signal?.addEventListener("abort", onAbort);
      listening.resolve({ env: { ...env }, fetch: proxyFetch(runtime, proxyUrl, closed.promise) });
      await closed.promise;
      signal?.removeEventListener("abort", onAbort);
    }),
  );
  const opened = await Promise.race([listening.promise, result.then(() => listening.promise)]);
  const close = (): Promise<Result> => {
    closed.resolve();
    return result;
  };
  return {
    ...opened,
    close,
    async [Symbol.asyncDispose](): Promise<void> {
      // Whoever aborted has that error already, and a second one would hide it in a SuppressedError.
      await close().catch((error: unknown) => error === options.signal?.reason || Promise.reject(error));
    },
  };
}
