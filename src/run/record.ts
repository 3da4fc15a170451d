import { endingIn } from "../model/events.ts";
import type { KeptRun } from "../model/kept-run.ts";
import { streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Scope } from "../model/scope.ts";
import { type RecordingSession, recordingSession } from "../session/recording-session.ts";
import type { RecordingSettings } from "../session/settings.ts";
import { type Launch, type Launcher, launch, NO_CALLS_SEEN } from "./launch.ts";
import { loadAhead } from "./load-ahead.ts";
import type { ProgramSettings } from "./settings.ts";
import { ServerWatch } from "./stopped-server.ts";
import type { WorkspaceLog } from "./workspace/workspace-log.ts";

export interface RecordSettings extends RecordingSettings, ProgramSettings {
  /** The absolute paths of the files and folders to keep. */
  readonly workspace: readonly string[];
  readonly workspaceLimit: number;
  readonly command: readonly string[];
  /** Our own stdin, or these bytes. By default, none. */
  readonly stdin?: "observe" | Uint8Array;
}

export async function recordRun(runtime: Runtime, settings: RecordSettings): Promise<KeptRun> {
  if (settings.workspace.length === 0) return recordCommand(runtime, settings);
  const { recordWithWorkspace } = await import("./workspace/record-workspace.ts");
  return recordWithWorkspace(runtime, settings, (output, kept) =>
    recordCommand(runtime, { ...settings, output }, kept),
  );
}

async function recordCommand(runtime: Runtime, settings: RecordSettings, workspace?: WorkspaceLog): Promise<KeptRun> {
  const { command, stdin: given = "none" } = settings;
  const env = runtime.processes.environment();
  const fedInput = typeof given === "string" ? undefined : given;
  const stdin = typeof given === "string" ? given : streamOf([{ size: given.length, read: () => given }]);
  const session = await recordingSession(runtime, env, settings, workspace && ["workspace"]);
  return recordProgram(runtime, session, { program: { command, env, stdin }, fedInput, workspace }, settings);
}

export interface FedProgram {
  readonly program: Launch["program"];
  /** All that the program's stdin holds, where we give it that ourselves. */
  readonly fedInput: Uint8Array | undefined;
  readonly workspace: WorkspaceLog | undefined;
  /** Set if the program is to do one recorded request or job again. */
  readonly scoped?: { readonly scope: Scope; readonly launch: Launcher } | undefined;
}

/** Runs a program in a session that writes an instance, and adds its command, output, signals and ending to that. */
export async function recordProgram(
  runtime: Runtime,
  session: RecordingSession,
  { program, fedInput, workspace, scoped }: FedProgram,
  settings: ProgramSettings,
): Promise<KeptRun> {
  const { log } = session;
  const { command } = program;
  const directory = workspace?.directory ?? program.directory ?? runtime.processes.directory();
  const server = new ServerWatch(runtime.processes.socketOwners(), log);
  const observer: Omit<Launch, "program"> = {
    onProgram(started): void {
      const { terminals, gate } = started;
      void server.follow(started);
      log.begin({ command, directory, terminals, gated: gate && true, scope: scoped?.scope }, fedInput);
      workspace?.begin(log);
      void loadAhead(runtime, session, started.ended);
    },
    onStdio: (stream, bytes) => log.add({ kind: "stdio", stream, bytes }),
    onSignal(signal): void {
      log.add({ kind: "signal", signal });
      server.onSignal(signal);
    },
  };
  const watching: ProgramSettings = workspace
    ? {
        ...settings,
        onSource: (path) => workspace.addSource(log, path),
        onFolder: (folder) => workspace.watch(log, folder),
      }
    : settings;
  const finished = await (scoped?.launch ?? launch)(runtime, session, { program, ...observer }, watching).catch(
    (error: unknown) => {
      log.discard();
      throw error;
    },
  );
  const { ending, timedOut, gated } = finished;
  const stopped = !timedOut && !scoped && server.wasStopped(ending);
  // The signal went straight to the server. A replay has to send it too, or would never end.
  if (stopped && !server.sawSignal) log.add({ kind: "signal", signal: "SIGTERM" });
  await workspace?.end(log);
  const kept = await log.finish({ ...endingIn(ending), timedOut, ...(stopped && { stopped }) });
  if (!gated && kept.calls === 0 && kept.unrecorded.length === 0) settings.onWarning(NO_CALLS_SEEN);
  return { ...kept, ...finished };
}
