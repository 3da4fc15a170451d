import { CodeInstancesError } from "../model/errors.ts";
import type { ProgramControl } from "../model/processes.ts";
import type { Terminal } from "../model/terminal.ts";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * Runs a task that starts a program, and passes on the signals that we get meanwhile. One that comes before the program
 * has started waits for it, but `interrupted` tells long preparations to give up.
 */
export async function forwardingSignals<T>(
  terminal: Terminal,
  task: (onStart: (control: ProgramControl) => void, interrupted: AbortSignal) => Promise<T>,
): Promise<T> {
  const early: string[] = [];
  const interruption = new AbortController();
  let program: ProgramControl | undefined;
  const release = terminal.trapSignals((signal, sharedWithProgram) => {
    if (program) program.signal(signal, !sharedWithProgram);
    else early.push(signal);
    if (!program && ENDING_SIGNALS.includes(signal))
      interruption.abort(new CodeInstancesError("start", `stopped by ${signal} before the program had started`));
  });
  try {
    return await task((control) => {
      program = control;
      for (const signal of early) control.signal(signal);
    }, interruption.signal);
  } finally {
    release();
  }
}
