// `script` only holds a terminal open and copies out what is written to it. The program doesn't run under it, and so
// keeps our stdin, process group and controlling terminal: Ctrl-C, Ctrl-Z and line editing need no forwarding.
import { constants, openSync } from "node:fs";
import { startHolder } from "./holder.ts";
import type { Source } from "./source.ts";

/** Runs on the new terminal. Descriptor 3 brings a process id for each change of size; 4 is the real terminal. */
const KEEPER = [
  "fit() { set -- $(stty size <&4); stty rows $1 cols $2; }",
  "exec 2>/dev/null",
  "stty -opost -echo || exit",
  "fit",
  "tty",
  "while read pid <&3; do fit; kill -WINCH $pid; done",
].join("; ");

export interface PseudoTerminal {
  /** For the program to write to. The caller closes it. */
  readonly fd: number;
  /** What was written, unchanged. */
  readonly output: Source;
  /** Copies the real terminal's size, then tells that process, which may have asked too early. */
  resize(pid: number): void;
  /** `output` ends after what has been written so far. */
  release(): void;
}

/** Resolves to undefined where there is no `script` or no terminal to be had. */
export async function openPseudoTerminal(realTerminal: number): Promise<PseudoTerminal | undefined> {
  if (process.platform === "win32") return undefined;
  const args = process.platform === "linux" ? `-qfc '${KEEPER}' /dev/null` : `-q /dev/null /bin/sh -c '${KEEPER}'`;
  const holder = await startHolder(`exec script ${args} 3<&0 4>&2 </dev/null 2>/dev/null`, realTerminal);
  if (!holder) return undefined;
  try {
    const path = /\/dev\/\S+$/.exec(holder.greeting)?.[0] ?? "";
    const fd = openSync(path, constants.O_RDWR | constants.O_NOCTTY);
    return { fd, output: holder.output, release: holder.release, resize: (pid) => holder.tell(String(pid)) };
  } catch {
    holder.release();
    holder.output.close();
    return undefined;
  }
}
