import { closeSync, write, writeSync } from "node:fs";
import type { Writable } from "node:stream";
import { errorCode } from "./error-code.ts";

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
export function descriptorSink(fd: number): Sink {
  let open = true;
  return {
    write: (bytes): Promise<boolean> => writeWhole(bytes, (rest) => (open ? writeSync(fd, rest) : undefined)),
    close(): void {
      if (open) closeSync(fd);
      open = false;
    },
  };
}

/** Writes on another thread, so that a descriptor can stay in blocking mode without stalling the event loop. */
export function writeOffThread(fd: 1 | 2, bytes: Uint8Array): Promise<boolean> {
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

/** `writeSome` gives the number of bytes that it wrote, or undefined to give up. */
async function writeWhole(
  bytes: Uint8Array,
  writeSome: (rest: Uint8Array) => Promise<number> | number | undefined,
): Promise<boolean> {
  let retryMs = 1;
  for (let offset = 0; offset < bytes.length; ) {
    try {
      const count = await writeSome(bytes.subarray(offset));
      if (count === undefined) return false;
      offset += count;
      retryMs = 1;
    } catch (error) {
      if (errorCode(error) !== "EAGAIN" && errorCode(error) !== "EINTR") return false;
      await new Promise((resolve) => setTimeout(resolve, retryMs));
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    }
  }
  return true;
}
