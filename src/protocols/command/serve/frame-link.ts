import { concatBytes } from "../../../model/bytes.ts";
import type { Part } from "../../../model/exchange.ts";
import { encodeFrame, type Frame, FrameParser, textFrame } from "../../../wire/command-frames.ts";
import type { Peer } from "../../../wire/peer.ts";

/** One of a stand-in's two connections. */
export class FrameLink {
  readonly peer: Peer;
  readonly #parser = new FrameParser();

  constructor(peer: Peer) {
    this.peer = peer;
  }

  /** Gives no frames once the stand-in has gone. */
  async read(): Promise<Frame[]> {
    for (;;) {
      await this.peer.ready();
      if (!this.peer.hasInput || this.#parser.problem) return [];
      const frames = this.#parser.feed(this.peer.take());
      if (frames.length > 0) return frames;
    }
  }

  send(frame: Frame): Promise<void> {
    return this.peer.write(encodeFrame(frame));
  }

  /** The data of a call's parts is in frames already. */
  pass(parts: readonly Part[]): Promise<void> {
    const encoded = (part: Part): Uint8Array[] =>
      part.kind === "data" ? [part.bytes] : part.kind === "end" ? [encodeFrame(textFrame("eof"))] : [];
    return this.peer.write(concatBytes(parts.flatMap(encoded)));
  }
}
