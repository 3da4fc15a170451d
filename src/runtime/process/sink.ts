import { closeSync, write, writeSync } from "node:fs";
import type { Writable } from "node:stream";
import { errorCode } from "../error-code.ts";

declare const Deno: Record<"stdout" | "stderr", { write(bytes: Uint8Array): Promise<number> }>;

const LONGEST_RETRY_MS = 16;

/** Where bytes go to another process. */
export interface Sink {
  /** Resolves once the bytes are handed over, to false if they can't be. Never rejects. */
  write(bytes: Uint8Array): Promise<boolean>;
  close(): void;
}

export function nodeSink(stream: Writable): Sink {
  stream.on("error", () => {});
  return {
    write: (bytes): Promise<boolean> => new Promise((resolve) => stream.write(bytes, (error) => resolve(!error))),
    close: (): void => void stream.destroy(),
  };
}

/** Takes over the non-blocking write end of a pipe. */
export function pipeSink(fd: number): Sink {
  let open = true;
  const writeSome = (rest: Uint8Array): number => {
    // By now the number may belong to another file.
    if (!open) throw new Error("the pipe is closed");
    return writeSync(fd, rest);
  };
  return {
    write: (bytes): Promise<boolean> =>
      writeWhole(bytes, writeSome).then(
        () => true,
        () => false,
      ),
    close(): void {
      if (open) closeSync(fd);
      open = false;
    },
  };
}

/**
 * Writes on another thread, so that a descriptor can stay in blocking mode without stalling the event loop. Rejects with
 * the system's error if any of the bytes can't be written.
 */
export function writeOffThread(fd: 1 | 2, bytes: Uint8Array): Promise<void> {
  // Deno's `fs.write` blocks the event loop.
  if (process.versions.deno) return writeWhole(bytes, (rest) => (fd === 1 ? Deno.stdout : Deno.stderr).write(rest));
  return writeWhole(
    bytes,
    (rest) =>
      new Promise((resolve, reject) => {
        write(fd, rest, 0, rest.length, null, (error, count) => (error ? reject(error) : resolve(count)));
      }),
  );
}

/** `writeSome` gives the number of bytes that it wrote. A disk that fills takes some, and fails only the next write. */
async function writeWhole(bytes: Uint8Array, writeSome: (rest: Uint8Array) => Promise<number> | number): Promise<void> {
  let retryMs = 1;
  for (let offset = 0; offset < bytes.length; ) {
    try {
      offset += await writeSome(bytes.subarray(offset));
      retryMs = 1;
    } catch (error) {
      if (errorCode(error) !== "EAGAIN" && errorCode(error) !== "EINTR") throw error;
      await new Promise((resolve) => setTimeout(resolve, retryMs));
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    }
  }
}
