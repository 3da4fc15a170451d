import { constants } from "node:os";

const DELIVERY_MS = 100;

/** Ends this process by the signal, or else with the status that a shell gives such a death. */
export async function dieBy(signal: string): Promise<never> {
  const number: number | undefined = constants.signals[signal as NodeJS.Signals];
  if (number === undefined) return process.exit(1);
  try {
    // Removing the last listener restores the default action, even of a signal that the runtime ignores or handles.
    if (signal !== "SIGKILL") process.on(signal, () => {}).removeAllListeners(signal);
  } catch {
    // The runtime keeps this signal for itself.
  }
  try {
    process.kill(process.pid, signal);
    await new Promise((resolve) => setTimeout(resolve, DELIVERY_MS));
  } catch {
    // Windows can't send most signals.
  }
  return process.exit(128 + number);
}
