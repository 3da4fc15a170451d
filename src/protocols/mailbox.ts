import type { Part } from "../model/exchange.ts";
import { Queue } from "../model/queue.ts";

interface Letter {
  readonly parts: readonly Part[];
  done(): void;
}

/** One direction of a call. Its writer can tell when the one reader has dealt with a batch, and so keep calls in order. */
export class Mailbox {
  readonly #unread = new Queue<Letter>();
  #inHand: Letter | undefined;
  #wake: (() => void) | undefined;
  #isClosed = false;

  /** Resolves when the reader has dealt with the parts, and comes back for more. */
  put(parts: readonly Part[]): Promise<void> {
    if (this.#isClosed || parts.length === 0) return Promise.resolve();
    return new Promise((done) => {
      this.#unread.push({ parts, done });
      this.#wake?.();
    });
  }

  /** As `Channel.read`. Gives no parts once the mailbox has ended and is empty. */
  async read(): Promise<readonly Part[]> {
    this.#inHand?.done();
    while (!this.#unread.first && !this.#isClosed) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#inHand = this.#unread.shift();
    return this.#inHand?.parts ?? [];
  }

  /** Puts in the last batch, if there is one. Writers go on waiting for the reader. */
  end(parts: readonly Part[] = []): Promise<void> {
    const dealtWith = this.put(parts);
    this.#isClosed = true;
    this.#wake?.();
    return dealtWith;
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
