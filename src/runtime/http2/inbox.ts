import type { Readable } from "node:stream";
import type { Part } from "../../model/exchange.ts";

const HIGH_WATER_BYTES = 256 * 1024;

/** What a stream has received and nobody has read. While it is full, flow control holds the peer back. */
export class Inbox {
  readonly #source: Readable;
  #parts: Part[] = [];
  #size = 0;
  #limit = HIGH_WATER_BYTES;
  #closed = false;
  #wake: (() => void) | undefined;

  constructor(source: Readable) {
    this.#source = source;
  }

  add(part: Part): void {
    if (this.#closed) return;
    this.#parts.push(part);
    if (part.kind === "data") this.#size += part.bytes.length;
    if (this.#size > this.#limit) this.#source.pause();
    this.#wakeSoon();
  }

  take(): Part[] {
    if (this.#size > this.#limit) this.#source.resume();
    this.#size = 0;
    return this.#parts.splice(0);
  }

  async read(): Promise<Part[]> {
    if (this.#parts.length === 0 && !this.#closed) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.take();
  }

  /** Takes in whatever the source still holds, which it would drop on being destroyed. */
  liftLimit(): void {
    this.#limit = Number.POSITIVE_INFINITY;
    this.#source.resume();
  }

  /** What was added can still be read. Anything later is discarded. */
  close(): void {
    this.#closed = true;
    this.liftLimit();
    this.#wakeSoon();
  }

  /** Frames that arrived together come as separate events within one turn of the event loop. */
  #wakeSoon(): void {
    if (this.#wake) setImmediate(this.#wake);
    this.#wake = undefined;
  }
}
