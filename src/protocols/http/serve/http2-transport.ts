import type { Failure } from "../../../model/failure.ts";
import type { Http2Transport } from "../../../model/http2.ts";
import type { Peer } from "../../../wire/peer.ts";

/** Starts with the input that the peer has already buffered. */
export function http2Transport(peer: Peer): Http2Transport {
  return {
    async read(): Promise<Uint8Array | Failure> {
      await peer.ready();
      return peer.ending && !peer.hasInput ? peer.ending : peer.take();
    },
    write: (bytes) => peer.write(bytes),
    end: (like) => peer.end(like),
  };
}
