import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { toolEnvironment } from "./holder.ts";

/**
 * Has a shell run the script, with `words` from `$1` on, once this process has ended in any way, even by SIGKILL. The
 * returned function calls that off. Where no shell can be started, nothing happens.
 */
export function afterOurEnd(script: string, ...words: readonly string[]): () => void {
  try {
    // Detached, so that a signal to our process group passes it by. Its stdin ends when we do.
    const shell = spawn("/bin/sh", ["-c", `read end; ${script}`, "codeinstances-tidy", ...words], {
      stdio: ["pipe", "ignore", "ignore"],
      env: toolEnvironment(),
      detached: true,
    }).on("error", () => {});
    shell.unref();
    (shell.stdin.on("error", () => {}) as Partial<Socket>).unref?.();
    return (): void => {
      if (shell.pid === undefined || shell.exitCode !== null || shell.signalCode !== null) return;
      try {
        // Deno's `shell.kill` first closes the shell's stdin, which would start the script.
        process.kill(shell.pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
    };
  } catch {
    return (): void => {};
  }
}
