import type { KeptCalls } from "../model/kept-run.ts";
import type { CallsReport } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { recordingSession } from "../session/recording-session.ts";
import { replaySession } from "../session/replay-session.ts";
import type { RecordingSettings, ReplayingSettings } from "../session/settings.ts";
import { replayEnvironment } from "./secrets.ts";
import type { ProgramSettings, ReplaySettings } from "./settings.ts";
import { withStoredEnvironment } from "./stored-environment.ts";
import { type WiredSession, withWiredSession } from "./wired-session.ts";

// Sessions with no program of ours: whoever embeds the library sends the calls, or starts the processes that do.

/** Given the session once it listens. The session ends when the promise settles. */
export type ProxyUser = (wired: Pick<WiredSession, "env" | "proxyUrl">) => Promise<void>;

export async function recordCalls(
  runtime: Runtime,
  settings: RecordingSettings & Pick<ProgramSettings, "stop">,
  use: ProxyUser,
): Promise<KeptCalls> {
  const env = runtime.processes.environment();
  const session = await recordingSession(runtime, env, settings);
  const { log } = session;
  await withWiredSession(runtime, session, { env, command: [] }, settings, async (wired) => {
    // A session that was stopped before it began leaves no file behind.
    settings.stop?.throwIfAborted();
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
  settings: ReplayingSettings & Pick<ReplaySettings, "strict" | "loose">,
  use: ProxyUser,
): Promise<CallsReport> {
  const stored = withStoredEnvironment(runtime.processes.environment(), run.start.env, true, settings.onWarning);
  const { env, hints } = await replayEnvironment(runtime, run, { env: stored, command: [] }, settings);
  const caller = { env, command: [] };
  const session = await replaySession(runtime, run, caller, settings);
  for (const hint of hints) session.verdict.hint(hint);
  await withWiredSession(runtime, session, caller, settings, async (wired) => {
    await use(wired).finally(() => session.responder.progress.timeline.stop());
    wired.reportShims();
  });
  return session.finish();
}
