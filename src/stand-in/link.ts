import { connect, type Socket } from "node:net";
import { concatBytes, encodeLatin1 } from "../model/bytes.ts";
import type { StandInWiring } from "../model/commands.ts";
import { nodeSink, type Sink } from "../runtime/process/sink.ts";
import { nodeSource, type Source } from "../runtime/process/source.ts";
import { encodeFrame, type Frame, FrameParser } from "../wire/command-frames.ts";

/** A connection to the recorder. One that can't be made is like one that has ended. */
export class Link {
  isLost = false;
  readonly #source: Source;
  readonly #sink: Sink;
  /** Goes out with the first frames. */
  #request: Uint8Array[];

  constructor({ port, authorization }: StandInWiring, id = "") {
    const socket: Socket = connect({ host: "127.0.0.1", port, noDelay: true });
    this.#source = nodeSource(socket);
    this.#sink = nodeSink(socket);
    const head = `GET /command?${id} HTTP/1.1\r\nHost: recorder\r\nProxy-Authorization: ${authorization}\r\n\r\n`;
    this.#request = [encodeLatin1(head)];
  }

  /** Resolves to false if the frames couldn't be sent. */
  async send(...frames: readonly Frame[]): Promise<boolean> {
    return !this.isLost && this.#sink.write(concatBytes([...this.#request.splice(0), ...frames.map(encodeFrame)]));
  }

  async *frames(): AsyncGenerator<Frame> {
    const parser = new FrameParser();
    for (let bytes = await this.#source.read(); bytes && !parser.problem; bytes = await this.#source.read())
      yield* parser.feed(bytes);
    this.isLost = true;
  }
}
