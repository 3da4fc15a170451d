import { withRun } from "../format/with-run.ts";
import type { KeptRun } from "../model/kept-run.ts";
import type { ReplayReport } from "../model/report.ts";
import { deferred } from "../model/waiting.ts";
import { proxyFetch } from "../proxy/fetch/proxy-fetch.ts";
import { type ProxyUser, recordCalls, replayCalls } from "../run/open-proxy.ts";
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
  return open(options, { ...CAPTURE_RULES, ...PROXY_RULES }, ({ runtime, core }, use) =>
    recordCalls(runtime, { ...options, ...core, output: checkPath("output", options.output) }, use),
  );
}

/** Answers whatever you send through it from a recording, offline. Closing it says whether that matched. */
export function startReplayProxy(file: Path, options: ReplayProxyOptions = {}): Promise<OpenProxy<ReplayProxyReport>> {
  return open(options, { ...MATCH_RULES, ...ORDER_RULES, ...PROXY_RULES }, ({ runtime, watch, core }, use) =>
    withRun(
      runtime,
      checkPath("the instance", file),
      (run) => replayCalls(runtime, run, { ...options, ...core }, use),
      watch,
    ),
  );
}

/** Hands the caller a session as soon as it listens. The session lasts until the proxy is closed, or is aborted. */
async function open<Options extends ProxyOptions, Result>(
  options: Options,
  rules: Rules<Options>,
  task: (setting: Setting, use: ProxyUser) => Promise<Result>,
): Promise<OpenProxy<Result>> {
  const listening = deferred<Pick<OpenProxy<Result>, "env" | "fetch">>();
  const closed = deferred();
  const result = runWith(options, rules, (setting) =>
    task(setting, async ({ env, proxyUrl }) => {
      const { signal } = options;
      const onAbort = (): void => closed.resolve();
      signal?.throwIfAborted();
      signal?.addEventListener("abort", onAbort);
      listening.resolve({ env: { ...env }, fetch: proxyFetch(setting.runtime, proxyUrl, closed.promise) });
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
