// A file on stdin is shared with the program, position and all, so that whoever reads it next finds what was left.
import { accessSync, closeSync, constants, openSync, readFileSync, readSync } from "node:fs";

const STDIN = "/proc/self/fd/0";
const POLL_MS = 50;
const PIECE_BYTES = 64 << 10;

export function stdinPosition(): number {
  return Number(/^pos:\s*(\d+)/.exec(readFileSync("/proc/self/fdinfo/0", "latin1"))?.[1]);
}

export function canWatchStdinFile(): boolean {
  try {
    accessSync(STDIN, constants.R_OK);
    return stdinPosition() >= 0;
  } catch {
    return false;
  }
}

/** Reports what the position passes over after `start`. The returned function reports the rest and stops. */
export function watchStdinFile(start: number, report: (bytes: Uint8Array) => void): () => void {
  let reported = start;
  const catchUp = (): void => {
    let fd: number | undefined;
    try {
      for (const position = stdinPosition(); reported < position; ) {
        fd ??= openSync(STDIN, "r");
        const piece = new Uint8Array(Math.min(position - reported, PIECE_BYTES));
        const count = readSync(fd, piece, 0, piece.length, reported);
        if (count === 0) break;
        reported += count;
        report(piece.subarray(0, count));
      }
    } catch {
      // A failed look must not break the run, and the next one starts from the same place.
    }
    if (fd !== undefined) closeSync(fd);
  };
  const timer = setInterval(catchUp, POLL_MS);
  return (): void => {
    clearInterval(timer);
    catchUp();
  };
}
