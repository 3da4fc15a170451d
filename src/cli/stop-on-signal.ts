import type { Ending } from "../model/events.ts";
import type { Terminal } from "../model/terminal.ts";

/** Runs a task that must tidy up before this process ends. A signal aborts `stop`, and `interrupted` is then how to end. */
export async function stoppingOnSignal<T>(
  terminal: Terminal,
  task: (stop: AbortSignal) => Promise<T>,
): Promise<{ value: T; interrupted: Ending | undefined }> {
  const controller = new AbortController();
  let interrupted: Ending | undefined;
  const release = terminal.trapSignals((signal) => {
    interrupted ??= { code: null, signal };
    controller.abort();
  });
  try {
    return { value: await task(controller.signal), interrupted };
  } finally {
    release();
  }
}
