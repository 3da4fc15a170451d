import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import type { TLSSocket } from "node:tls";

/**
 * Given a socket, Deno's TLS client reads on while paused and shows a reset as a clean end. Over this stream, the
 * socket stays ours to pause and to hear errors from.
 */
export function overCarrier(socket: Socket, connect: (carrier: Duplex) => TLSSocket): TLSSocket {
  const carrier = new Duplex({
    read(): void {},
    write: (chunk: Uint8Array, _encoding, done) => void socket.write(chunk, done),
    final: (done) => void socket.end(done),
    destroy(error, done): void {
      socket.destroy();
      done(error);
    },
  });
  const secure = connect(carrier);
  socket.on("data", (chunk) => carrier.push(chunk));
  socket.on("end", () => carrier.push(null));
  // Later, so that the bytes from before the error are decrypted first.
  socket.on("error", (error) => setImmediate(() => carrier.destroy(error)));
  socket.on("close", (hadError) => hadError || carrier.push(null));
  secure.on("pause", () => socket.pause());
  secure.on("resume", () => socket.resume());
  socket.resume();
  return secure;
}
