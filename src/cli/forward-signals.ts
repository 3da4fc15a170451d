import type { ProgramControl } from "../model/processes.ts";
import type { Terminal } from "../model/terminal.ts";

/** Runs a task that starts a program, and passes on the signals that we get meanwhile. */
export async function forwardingSignals<T>(
  terminal: Terminal,
  task: (onStart: (control: ProgramControl) => void) => Promise<T>,
): Promise<T> {
  const early: string[] = [];
  let program: ProgramControl | undefined;
  const release = terminal.trapSignals((signal, sharedWithProgram) => {
    if (program) program.signal(signal, !sharedWithProgram);
    else early.push(signal);
  });
  try {
    return await task((control) => {
      program = control;
      for (const signal of early) control.signal(signal);
    });
  } finally {
    release();
  }
}
