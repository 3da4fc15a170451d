// What /proc says of one process. The fields are those of proc_pid_stat(5).
import { readFileSync, readlinkSync } from "node:fs";
import process from "node:process";
import type { ProcessObserver, SeenProcess } from "../../model/processes.ts";

/** The kernel's PF_FORKNOEXEC: the process is still a copy of its parent. */
const FORKED_ONLY = 0x40;
const MS_PER_TICK = 10;

export interface ProcessState {
  readonly parent: number;
  readonly busyMs: number;
  /**
   * Changes whenever the process starts another program. Undefined while it has none of its own: after a fork, in the
   * middle of an exec, and once it has ended.
   */
  readonly image: string | undefined;
}

/** Undefined if there is no such process. */
export function stateOf(pid: number): ProcessState | undefined {
  const stat = textOf(pid, "stat");
  if (stat === "") return undefined;
  // The name, which is the second field, may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const field = (number: number): number => Number(fields[number - 3]);
  const [flags, startTime, codeStart, stackStart] = [field(9), field(22), field(26), field(28)];
  // An exec sets the start of the code last, when the arguments and the environment are in place.
  const hasProgram = (flags & FORKED_ONLY) === 0 && codeStart !== 0;
  return {
    parent: field(4),
    busyMs: (field(14) + field(15)) * MS_PER_TICK,
    image: hasProgram ? `${startTime} ${codeStart} ${stackStart}` : undefined,
  };
}

export function hasInEnvironment(pid: number, text: string): boolean {
  return textOf(pid, "environ").includes(text);
}

export function descendsFromMarked(pid: number, marker: string): boolean {
  // The marker tells a process whose parent has ended, and the parents tell one that has dropped its environment.
  for (let at: number | undefined = pid; at && at !== process.pid; at = stateOf(at)?.parent)
    if (hasInEnvironment(at, marker)) return true;
  return false;
}

/** Undefined if the process isn't wanted, or is closed to us. */
export function describeProcess(
  pid: number,
  { busyMs }: ProcessState,
  wants: ProcessObserver["wants"],
): SeenProcess | undefined {
  try {
    const executable = readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, "");
    if (!wants(executable, pid)) return undefined;
    const wordsOf = (name: string): string[] => readFileSync(`/proc/${pid}/${name}`, "utf8").split("\0").slice(0, -1);
    const status = textOf(pid, "status");
    const user = Number(/^Uid:\t\d+\t(\d+)/m.exec(status)?.[1] ?? 0);
    return {
      pid: Number(/^NSpid:.*\t(\d+)$/m.exec(status)?.[1] ?? pid),
      executable,
      command: wordsOf("cmdline"),
      env: Object.fromEntries(wordsOf("environ").map((pair) => pair.split(/=(.*)/s, 2))),
      directory: readlinkSync(`/proc/${pid}/cwd`),
      isOtherUser: user !== 0 && user !== process.getuid?.(),
      busyMs,
      hasEnded: false,
    };
  } catch {
    return undefined;
  }
}

/** Processes come and go while we look, and other users' are closed to us. */
function textOf(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}
