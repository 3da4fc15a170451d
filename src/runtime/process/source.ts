import { closeSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable } from "node:stream";

declare const Bun: { file(fd: number): { stream(): ReadableStream<Uint8Array> } };

/** Bytes that come from another process, which waits while nobody reads them. */
export interface Source {
  /** Resolves to undefined at the end, after an error and after `close`. */
  read(): Promise<Uint8Array | undefined>;
  close(): void;
}

export function nodeSource(stream: Readable): Source {
  const chunks: AsyncIterator<Uint8Array, undefined> = stream[Symbol.asyncIterator]();
  const pull = (): Promise<Uint8Array | undefined> =>
    chunks.next().then(
      ({ value }) => value && new Uint8Array(value),
      () => undefined,
    );
  // Reading starts now, because Node discards the output of an ended child that nobody is reading.
  let first: Promise<Uint8Array | undefined> | undefined = pull();
  return {
    read(): Promise<Uint8Array | undefined> {
      const next = first ?? pull();
      first = undefined;
      return next;
    },
    close: (): void => void stream.destroy(),
  };
}

export function webSource(stream: ReadableStream<Uint8Array>, afterClose = (): void => {}): Source {
  const reader = stream.getReader();
  let open = true;
  return {
    read: (): Promise<Uint8Array | undefined> =>
      reader.read().then(
        ({ value }) => value,
        () => undefined,
      ),
    close(): void {
      if (open) reader.cancel().then(afterClose, afterClose);
      open = false;
    },
  };
}

/** Takes over the non-blocking read end of a pipe. */
export function pipeSource(fd: number): Source {
  // Bun's `Socket` accepts a descriptor but never reads it.
  if (process.versions.bun) return webSource(Bun.file(fd).stream(), () => closeSync(fd));
  return nodeSource(new Socket({ fd, readable: true, writable: false }));
}
