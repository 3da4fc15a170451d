import { spawn } from "node:child_process";
import process from "node:process";
import { decodeLatin1 } from "../model/bytes.ts";
import { within } from "../model/waiting.ts";
import { toolEnvironment } from "../runtime/process/holder.ts";
import { nodeSource } from "../runtime/process/source.ts";

/** Those that a program sends to a command, and that a runtime lets us catch. */
export const SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM"] as const;

const ANSWER_MS = 1000;

/** Reads a process id. Then it answers each line with the signals that it has had, and at the end it kills that process. */
const SCRIPT = [
  ...SIGNALS.map((name) => `trap 'had="$had ${name}" woken=1' ${name.slice("SIG".length)}`),
  "read pid",
  'while woken= line=; read line || [ "$woken" ]; do [ -z "$line" ] || { echo "$had"; had=; }; done',
  'kill -9 "$pid"',
].join("\n");

/**
 * A shell beside the real command, in our process group. It kills the command if we are killed. It also shows whether
 * a signal went to the whole group, as Ctrl-C does, in which case the command has had it already.
 */
export interface Watchdog {
  watch(pid: number): void;
  hasHad(signal: string): Promise<boolean>;
  dismiss(): void;
}

export function startWatchdog(): Watchdog | undefined {
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "codeinstances-watch"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: toolEnvironment(),
  });
  shell.on("error", () => {});
  const { pid } = shell;
  if (pid === undefined) return undefined;
  shell.stdin.on("error", () => {});
  const answers = nodeSource(shell.stdout);
  const had: string[] = [];
  let asking = Promise.resolve();
  return {
    watch: (watched) => void shell.stdin.write(`${watched}\n`),
    async hasHad(signal): Promise<boolean> {
      asking = asking.then(async () => {
        shell.stdin.write("?\n");
        const answer = await answers.read();
        if (answer) had.push(...decodeLatin1(answer).split(/\s+/));
      });
      await within(ANSWER_MS, asking);
      return had.includes(signal) && had.splice(had.indexOf(signal), 1).length > 0;
    },
    dismiss(): void {
      try {
        // Deno's `shell.kill` first closes the shell's stdin, which would set it off.
        if (shell.exitCode === null && shell.signalCode === null) process.kill(pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
    },
  };
}
