import fs from "node:fs";
import type { ByteSource } from "../../model/files.ts";
import { noteGarbage } from "../reclaim.ts";
import { onFile } from "./file-error.ts";

/** The bytes that an open file has now. `release` is called by the first `close`. */
export function descriptorSource(descriptor: number, path: string, release: () => void): ByteSource {
  const { size } = fs.fstatSync(descriptor);
  let closed = false;
  return {
    size,
    read: (offset, length, spare) =>
      onFile("read", path, () => {
        if (closed) throw new Error("it is closed");
        const bytes = memoryFor(Math.max(0, Math.min(length, size - offset)), spare);
        for (let done = 0; done < bytes.length; ) {
          const count = fs.readSync(descriptor, bytes, done, bytes.length - done, offset + done);
          if (count === 0) return bytes.subarray(0, done);
          done += count;
        }
        return bytes;
      }),
    close(): void {
      if (!closed) release();
      closed = true;
    },
  };
}

function memoryFor(size: number, spare: Uint8Array | undefined): Uint8Array {
  if (spare && spare.length >= size) return spare.subarray(0, size);
  noteGarbage(size);
  return new Uint8Array(size);
}
