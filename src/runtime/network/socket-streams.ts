import type { Duplex } from "node:stream";
import type { NetworkError } from "../../model/failure.ts";
import { networkError } from "./network-error.ts";

const READ_AHEAD_BYTES = 256 * 1024;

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
  let waiting: ReadableStreamDefaultController<Uint8Array> | undefined;

  function deliver(): void {
    const controller = waiting;
    if (!controller || (queue.length === 0 && !ending)) return;
    waiting = undefined;
    const chunk = queue.shift();
    if (chunk) {
      queued -= chunk.length;
      controller.enqueue(chunk);
    } else if (ending === "closed") controller.close();
    else controller.error(ending);
  }

  function onData(chunk: Uint8Array): void {
    queue.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length));
    queued += chunk.length;
    deliver();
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
