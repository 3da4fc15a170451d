// Node and Bun give a child sockets for pipes, and Linux can't open a socket as /dev/stdout or /dev/stdin. Named FIFOs
// won't do either: opening one blocks when its other end has closed. So a shell makes pipes and we open them in /proc.
import { closeSync, constants, openSync } from "node:fs";
import { startHolder } from "./holder.ts";

const FIRST_FD = 4;

export interface Pipe {
  /** Non-blocking. */
  readonly ours: number;
  readonly theirs: number;
}

/** A pipe for each direction, as the program sees it. None where the runtime's own serve, or where ours can't be made. */
export async function openPipes(directions: readonly ("in" | "out")[], evenOnDeno = false): Promise<Pipe[]> {
  if (directions.length === 0 || process.platform !== "linux" || (process.versions.deno && !evenOnDeno)) return [];
  const script = directions.reduce(
    (inner, _, index) => `: | { exec ${FIRST_FD + index}<&0; ${inner}; }`,
    "read pid rest </proc/self/stat && echo $pid && read end <&3",
  );
  const holder = await startHolder(`exec 3<&0; ${script}`, "ignore");
  if (!holder) return [];
  const opened: number[] = [];
  const open = (index: number, flags: number): number => {
    const fd = openSync(`/proc/${holder.greeting}/fd/${FIRST_FD + index}`, flags);
    opened.push(fd);
    return fd;
  };
  try {
    const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;
    return directions.map((direction, index) => ({
      ours: open(index, (direction === "in" ? O_WRONLY : O_RDONLY) | O_NONBLOCK),
      theirs: open(index, direction === "in" ? O_RDONLY : O_WRONLY),
    }));
  } catch {
    for (const fd of opened) closeSync(fd);
    return [];
  } finally {
    holder.release();
    // The shell is one more reader of each pipe, and would keep SIGPIPE from the program.
    await holder.output.read();
    holder.output.close();
  }
}
