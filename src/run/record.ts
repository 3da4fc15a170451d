import type { KeptRun } from "../model/kept-run.ts";
import { streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { type RecordingSession, recordingSession } from "../session/recording-session.ts";
import type { RecordingSettings } from "../session/settings.ts";
import { type Launch, launch, NO_CALLS_SEEN } from "./launch.ts";
import type { ProgramSettings } from "./settings.ts";

interface RecordSettings extends RecordingSettings, ProgramSettings {
  readonly command: readonly string[];
  /** Our own stdin, or these bytes. By default, none. */
  readonly stdin?: "observe" | Uint8Array;
}

export async function recordRun(runtime: Runtime, settings: RecordSettings): Promise<KeptRun> {
  const { command, stdin: given = "none" } = settings;
  const env = runtime.processes.environment();
  const fedInput = typeof given === "string" ? undefined : given;
  const stdin = typeof given === "string" ? given : streamOf([{ size: given.length, read: () => given }]);
  const session = await recordingSession(runtime, env, settings);
  return recordProgram(runtime, session, { program: { command, env, stdin }, fedInput }, settings);
}

export interface FedProgram {
  readonly program: Launch["program"];
  /** All that the program's stdin holds, where we give it that ourselves. */
  readonly fedInput: Uint8Array | undefined;
}

/** Runs a program in a session that writes an instance, and adds its command, output, signals and ending to that. */
export async function recordProgram(
  runtime: Runtime,
  session: RecordingSession,
  { program, fedInput }: FedProgram,
  settings: ProgramSettings,
): Promise<KeptRun> {
  const { log } = session;
  const { command, directory = runtime.processes.directory() } = program;
  const observer: Omit<Launch, "program"> = {
    onProgram: ({ terminals, gate }) => log.begin({ command, directory, terminals, gated: gate && true }, fedInput),
    onStdio: (stream, bytes) => log.add({ kind: "stdio", stream, bytes }),
    onSignal: (signal) => log.add({ kind: "signal", signal }),
  };
  const finished = await launch(runtime, session, { program, ...observer }, settings).catch((error: unknown) => {
    log.discard();
    throw error;
  });
  const { ending, timedOut, gated } = finished;
  const kept = await log.finish({ code: ending.code, signal: ending.signal, timedOut });
  if (!gated && kept.calls === 0 && kept.unrecorded.length === 0) settings.onWarning(NO_CALLS_SEEN);
  return { ...kept, ...finished };
}
