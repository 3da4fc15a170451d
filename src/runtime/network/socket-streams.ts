import process from "node:process";
import type { Duplex } from "node:stream";
import type { NetworkError } from "../../model/failure.ts";
import { noteGarbage } from "../reclaim.ts";
import { networkError } from "./network-error.ts";

const READ_AHEAD_BYTES = 256 * 1024;
/** A full TLS record. A piece this large is part of a bulk transfer, and more is right behind it. */
const BULK_BYTES = 16 * 1024;
/** V8 maps fresh memory for each string of 128 KiB or more, and redaction makes one of every piece. Bun does better with larger ones. */
const GATHERED_BYTES = (process.versions.bun ? 240 : 96) * 1024;

export interface SocketStreams {
  readonly readable: ReadableStream<Uint8Array>;
  readonly writable: WritableStream<Uint8Array>;
  /** Ends `readable` and leaves the socket paused. Returns what had arrived but was not yet read. */
  detach(): Uint8Array[];
}

/** Unlike `Duplex.toWeb`, this gives the bytes that came before an error first, and can hand the socket on to TLS. */
export function socketStreams(socket: Duplex): SocketStreams {
  const queue: Uint8Array[] = [];
  let queued = 0;
  let ending: NetworkError | "closed" | undefined;
  let gathering = false;
  let waiting: ReadableStreamDefaultController<Uint8Array> | undefined;

  function deliver(): void {
    const controller = waiting;
    if (!controller || (queue.length === 0 && !ending)) return;
    waiting = undefined;
    const chunk = (queue[0]?.length ?? 0) >= BULK_BYTES ? takeBulk(queue) : queue.shift();
    if (chunk) {
      queued -= chunk.length;
      controller.enqueue(chunk);
    } else if (ending === "closed") controller.close();
    else controller.error(ending);
  }

  function gathered(): void {
    gathering = false;
    deliver();
  }

  function onData(chunk: Uint8Array): void {
    queue.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length));
    queued += chunk.length;
    if (chunk.length >= BULK_BYTES) noteGarbage(chunk.length);
    // What has arrived by the end of this turn of the event loop goes as one piece, which costs far less to keep.
    if (chunk.length < BULK_BYTES || queued >= GATHERED_BYTES) deliver();
    else if (!gathering) {
      gathering = true;
      setImmediate(gathered);
    }
    if (queued > READ_AHEAD_BYTES) socket.pause();
  }

  function end(how: NetworkError | "closed"): void {
    ending ??= how;
    deliver();
  }

  socket.on("data", onData);
  socket.on("end", () => end("closed"));
  socket.on("close", () => end("closed"));
  socket.on("error", (error) => end(networkError(error, "reset")));

  const readable = new ReadableStream<Uint8Array>(
    {
      pull(controller): void {
        waiting = controller;
        deliver();
        if (!ending && queued === 0 && socket.isPaused()) socket.resume();
      },
    },
    { highWaterMark: 0 },
  );
  const writable = new WritableStream<Uint8Array>({
    write: (chunk) =>
      new Promise((resolve, reject) => {
        socket.write(chunk, (error) => (error ? reject(networkError(error, "reset")) : resolve()));
      }),
    close: () => void socket.end(),
  });

  function detach(): Uint8Array[] {
    socket.pause();
    socket.off("data", onData);
    const unread = queue.splice(0);
    end("closed");
    return unread;
  }

  return { readable, writable, detach };
}

/** Takes up to `GATHERED_BYTES` from the front of the queue, as one piece. */
function takeBulk(queue: Uint8Array[]): Uint8Array | undefined {
  const pieces: Uint8Array[] = [];
  for (let room = GATHERED_BYTES, next = queue[0]; next && room > 0; next = queue[0]) {
    pieces.push(next.subarray(0, room));
    if (next.length > room) queue[0] = next.subarray(room);
    else queue.shift();
    room -= next.length;
  }
  if (pieces.length === 1) return pieces[0];
  // `Buffer.concat` skips filling the result with zeros first.
  const { buffer, byteOffset, length } = Buffer.concat(pieces);
  return new Uint8Array(buffer, byteOffset, length);
}
