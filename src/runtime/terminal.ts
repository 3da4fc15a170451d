import { isatty } from "node:tty";
import type { Ending } from "../model/events.ts";
import type { Terminal } from "../model/terminal.ts";
import { dieBy } from "./process/die-by.ts";
import { onOwnOutputLoss, ownOutputWritten, ownStderr, ownStdout } from "./process/own-output.ts";
import { processTable } from "./process/process-table.ts";

const POSIX_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"];
const WINDOWS_SIGNALS = ["SIGINT"];

export const terminal: Terminal = {
  get args(): readonly string[] {
    return process.argv.slice(2);
  },
  get stdinIsTerminal(): boolean {
    return isatty(0);
  },
  inputLines: async () => (await import("node:readline")).createInterface({ input: process.stdin }),
  stdout: ownStdout,
  stderr: ownStderr,
  onOutputLoss: onOwnOutputLoss,
  written: ownOutputWritten,

  trapSignals(listener: (signal: string, sharedWithProgram: boolean) => void): () => void {
    const traps = (process.platform === "win32" ? WINDOWS_SIGNALS : POSIX_SIGNALS).map((signal) => ({
      signal,
      handler: (): void => listener(signal, cameFromKeyboard(signal)),
    }));
    for (const { signal, handler } of traps) process.on(signal, handler);
    return (): void => {
      for (const { signal, handler } of traps) process.off(signal, handler);
    };
  },

  async exit({ code, signal }: Ending): Promise<never> {
    await ownOutputWritten();
    return signal === null ? process.exit(code ?? 1) : dieBy(signal);
  },
};

/** Makes a write past `ulimit -f` fail with an error. Node and Bun do so already, but Deno would die by the signal. */
export function surviveFileSizeLimit(): void {
  if (process.versions.deno && process.platform !== "win32") process.on("SIGXFSZ", () => {});
}

/** No runtime tells who sent a signal, so one that a key could have sent is taken to have come from it. */
function cameFromKeyboard(signal: string): boolean {
  if (signal !== "SIGINT" && signal !== "SIGQUIT") return false;
  return process.platform === "win32" || processTable(process.pid).some((us) => us.group === us.foregroundGroup);
}
