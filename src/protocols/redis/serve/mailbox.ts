import type { Part } from "../../../model/exchange.ts";
import { Queue } from "../../../model/queue.ts";

interface Letter {
  readonly parts: readonly Part[];
  done(): void;
}

/** Hands parts to the one reader of a channel. */
export class Mailbox {
  readonly #unread = new Queue<Letter>();
  #inHand: Letter | undefined;
  #wake: (() => void) | undefined;
  #isClosed = false;

  /** Resolves when the reader has dealt with the parts, and comes back for more. */
  put(parts: readonly Part[]): Promise<void> {
    if (this.#isClosed) return Promise.resolve();
    return new Promise((done) => {
      this.#unread.push({ parts, done });
      this.#wake?.();
    });
  }

  /** As `Channel.read`. */
  async take(): Promise<readonly Part[]> {
    this.#inHand?.done();
    while (!this.#unread.first && !this.#isClosed) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#inHand = this.#unread.shift();
    return this.#inHand?.parts ?? [];
  }

  /** What has been put in can still be read, but nobody waits for that any longer. */
  close(): void {
    this.#isClosed = true;
    this.#inHand?.done();
    for (const letter of [...this.#unread.drain()]) {
      letter.done();
      this.#unread.push(letter);
    }
    this.#wake?.();
  }
}
