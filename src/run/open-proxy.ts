import type { KeptCalls } from "../model/kept-run.ts";
import type { CallsReport } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { type RecordingOptions, recordingSession } from "../session/recording-session.ts";
import { type ReplayingOptions, replaySession } from "../session/replay-session.ts";
import type { RunOptions } from "./launch.ts";
import { replayEnvironment } from "./secrets.ts";
import { withStoredEnvironment } from "./stored-environment.ts";
import { type WiredSession, type WiringOptions, withWiredSession } from "./wired-session.ts";

// Sessions with no program of ours: whoever embeds the library sends the calls, or starts the processes that do.

/** Given the session once it listens. The session ends when the promise settles. */
export type ProxyUser = (wired: Pick<WiredSession, "env" | "proxyUrl">) => Promise<void>;

export async function recordCalls(
  runtime: Runtime,
  options: RecordingOptions & WiringOptions & Pick<RunOptions, "stop">,
  use: ProxyUser,
): Promise<KeptCalls> {
  const env = runtime.processes.environment();
  const session = await recordingSession(runtime, env, options);
  const { log } = session;
  await withWiredSession(runtime, session, { env, command: [] }, options, async (wired) => {
    // A session that was stopped before it began leaves no file behind.
    options.stop?.throwIfAborted();
    log.begin({ command: [], directory: runtime.processes.directory(), terminals: [] });
    await use(wired);
    wired.reportShims();
  }).catch((error: unknown) => {
    log.discard();
    throw error;
  });
  return log.finish();
}

export async function replayCalls(
  runtime: Runtime,
  run: Run,
  options: ReplayingOptions & WiringOptions,
  use: ProxyUser,
): Promise<CallsReport> {
  const warn = (message: string): void => options.onWarning?.(message);
  const stored = withStoredEnvironment(runtime.processes.environment(), run.start.env, true, warn);
  const caller = { env: replayEnvironment(stored, run.start, options), command: [] };
  const session = await replaySession(runtime, run, caller, options);
  await withWiredSession(runtime, session, caller, options, async (wired) => {
    await use(wired).finally(() => session.responder.progress.timeline.stop());
    wired.reportShims();
  });
  return session.finish();
}
