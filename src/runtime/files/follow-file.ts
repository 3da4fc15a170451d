import fs from "node:fs";
import { NO_BYTES } from "../../model/bytes.ts";
import type { FollowOptions, GrowingFile } from "../../model/files.ts";

const LARGE_BYTES = 1024 * 1024;

export function followFile(path: string, { wipes = false, whenLarge }: FollowOptions = {}): GrowingFile {
  const buffer = new Uint8Array(256 * 1024);
  const open = (at: string, flags: string): OpenFile => ({ descriptor: fs.openSync(at, flags, 0o600), position: 0 });
  let current = open(path, wipes || whenLarge ? "r+" : "r");
  /** The file that was replaced. A writer that had just opened it may still add to it. */
  let previous: OpenFile | undefined;
  let isAtEnd = true;

  function readFrom(file: OpenFile): number {
    const count = fs.readSync(file.descriptor, buffer, 0, buffer.length, file.position);
    if (wipes && count > 0) fs.writeSync(file.descriptor, new Uint8Array(count), 0, count, file.position);
    file.position += count;
    return count;
  }

  function startAfresh(): void {
    if (whenLarge === "empty") {
      fs.ftruncateSync(current.descriptor);
      current.position = 0;
      return;
    }
    const next = open(`${path}.next`, "w+");
    try {
      fs.renameSync(`${path}.next`, path);
    } catch (error) {
      fs.closeSync(next.descriptor);
      throw error;
    }
    if (previous) fs.closeSync(previous.descriptor);
    [previous, current] = [current, next];
  }

  return {
    read(): Uint8Array {
      // Only between two of the current file's writes, so that no line is cut in two.
      const late = previous && isAtEnd ? readFrom(previous) : 0;
      const count = late || readFrom(current);
      if (late === 0) isAtEnd = count === 0;
      if (count > 0) return buffer.slice(0, count);
      try {
        if (whenLarge && current.position >= LARGE_BYTES) startAfresh();
      } catch {
        // The disk is full or the folder is gone. The file can still be read, and the next read tries again.
      }
      return NO_BYTES;
    },
    close(): void {
      for (const file of [previous, current]) if (file) fs.closeSync(file.descriptor);
    },
  };
}

interface OpenFile {
  readonly descriptor: number;
  position: number;
}
