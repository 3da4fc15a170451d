// A process that the command has left in the background may print long after the command's end, and the caller must
// learn of that end at once. So we leave, and a second stand-in carries the rest of the output as a call of its own.
import { spawn } from "node:child_process";
import process from "node:process";
import type { Readable } from "node:stream";
import type { AskedCommand, CommandStart } from "../model/commands.ts";
import { toolEnvironment } from "../runtime/process/holder.ts";
import type { Output } from "./caller-output.ts";

const READY = "SIGUSR2";

/** Resolves once the successor's call has begun. On replay there are no pipes. */
export function handOver(
  [runtime = "", ...words]: readonly string[],
  { program, cwd, nth, args }: CommandStart,
  pipes: ReadonlyMap<Output, number | Readable>,
): Promise<void> {
  const given = [pipes.get("stdout") ?? "ignore", pipes.get("stderr") ?? "ignore"] as const;
  const descriptors = [3, 4].filter((_, index) => given[index] !== "ignore");
  const asked: AskedCommand = { program, cwd, nth, descriptors, background: true };
  const successor = spawn(runtime, [...words, JSON.stringify(asked), ...args], { stdio: ["ignore", 1, 2, ...given] });
  return new Promise((resolve) => {
    process.removeAllListeners(READY).on(READY, () => resolve());
    successor.on("error", () => resolve()).on("exit", () => resolve());
  });
}

/** Read before the predecessor can have gone. */
const PREDECESSOR = process.ppid;

export function releasePredecessor(): void {
  if (process.ppid === PREDECESSOR && PREDECESSOR > 1) process.kill(PREDECESSOR, READY);
}

/** What a successor runs in place of a command: it copies the pipes that it was handed. */
export function copier(start: CommandStart): CommandStart {
  const copies = (start.descriptors ?? []).map((fd) => `cat <&${fd} >&${fd - 2} &`);
  const script = [`PATH='${toolEnvironment().PATH}';`, ...copies, "wait"].join(" ");
  return { ...start, cwd: "/", path: "/bin/sh", args: ["sh", "-c", script] };
}
