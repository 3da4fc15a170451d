import type { Ending } from "../model/events.ts";
import type { Gating } from "../model/gate.ts";
import type { Program, ProgramOptions } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { deferred, within } from "../model/waiting.ts";
import type { Session } from "../session/session.ts";
import { chooseGate } from "./choose-gate.ts";
import type { ProgramSettings } from "./settings.ts";
import { type WiredSession, withWiredSession } from "./wired-session.ts";

/** A program to start, and who is told what it does. */
export interface Launch extends Pick<ProgramOptions, "onStdio"> {
  readonly program: Omit<ProgramOptions, "echo" | "onStdio">;
  /** Called before anything that the program does is reported. */
  onProgram(program: Program, signalCommands: (name: string) => void): void;
  onSignal?(name: string): void;
}

interface Ended {
  readonly ending: Ending;
  readonly timedOut: boolean;
}

export type Finished = Ended & Gating;

export type Launcher = typeof launch;

export const NO_CALLS_SEEN = "the run has no calls, and without the gate any that went round the proxy weren't seen";

/** How long a program has to tidy up after `timeout`, before it is killed. */
const TERMINATION_GRACE_MS = 5000;

/** Runs a program in a session, to its end. */
export async function launch(
  runtime: Runtime,
  session: Session,
  launched: Launch,
  settings: ProgramSettings,
): Promise<Finished> {
  const onStdio: ProgramOptions["onStdio"] = (stream, bytes) => {
    launched.onStdio(stream, bytes);
    if (stream !== "stdin") settings.onOutput?.(stream, bytes.slice());
  };
  const gating = chooseGate(runtime.processes, settings.gate, session.mode === "record");
  return withWiredSession(runtime, session, launched.program, { ...settings, ...gating }, async (wired) => {
    const { echo } = settings;
    const { command, env, gate } = wired;
    const program = await runtime.processes.start({ ...launched.program, command, env, gate, echo, onStdio });
    wired.adopt(program);
    const finished = await supervise(program, wired, launched, settings);
    await wired.awaitStarting();
    if (settings.killLeftovers) wired.killProcesses();
    wired.reportShims();
    return { ...finished, ...gating };
  });
}

async function supervise(
  program: Program,
  wired: WiredSession,
  { onProgram, onSignal }: Launch,
  settings: ProgramSettings,
): Promise<Ended> {
  const { timeout, stop, onStart } = settings;
  onProgram(program, wired.signalCommands);
  onStart?.({
    signal(name, deliver = true): void {
      onSignal?.(name);
      if (deliver) program.signal(name);
    },
  });
  const over = endedOrStopped(program, stop);
  const timedOut = timeout !== undefined && !(await within(timeout, over));
  if (timedOut || (await over) === "stopped") {
    onSignal?.("SIGTERM");
    program.signalTree("SIGTERM");
    if (!(await within(TERMINATION_GRACE_MS, program.ended))) onSignal?.("SIGKILL");
    program.signalTree("SIGKILL");
  }
  return { ending: await program.ended, timedOut };
}

async function endedOrStopped(program: Program, stop: AbortSignal | undefined): Promise<Ending | "stopped"> {
  const stopped = deferred<"stopped">();
  const onStop = (): void => stopped.resolve("stopped");
  if (stop?.aborted) onStop();
  stop?.addEventListener("abort", onStop);
  const first = await Promise.race([program.ended, stopped.promise]);
  stop?.removeEventListener("abort", onStop);
  return first;
}
