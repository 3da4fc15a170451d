import type { Part } from "../../../model/exchange.ts";
import { deferred } from "../../../model/waiting.ts";

/** One direction of a call. Its writer can tell when the reader has dealt with a batch, and so keep calls in order. */
export class Pipe {
  readonly #batches: { readonly parts: readonly Part[]; done(): void }[] = [];
  #inHand: (() => void) | undefined;
  #changed = deferred();
  #closed = false;

  /** Resolves when the reader comes back for more. */
  put(parts: readonly Part[]): Promise<void> {
    if (this.#closed || parts.length === 0) return Promise.resolve();
    const dealtWith = deferred();
    this.#batches.push({ parts, done: dealtWith.resolve });
    this.#changed.resolve();
    return dealtWith.promise;
  }

  /** What has been put in can still be read. */
  close(): void {
    this.#closed = true;
    this.#changed.resolve();
  }

  /** Gives no parts once the pipe is closed and empty. */
  async read(): Promise<readonly Part[]> {
    this.#inHand?.();
    while (this.#batches.length === 0 && !this.#closed) {
      this.#changed = deferred();
      await this.#changed.promise;
    }
    const batch = this.#batches.shift();
    this.#inHand = batch?.done;
    return batch?.parts ?? [];
  }

  /** Puts in the last batch. */
  end(parts: readonly Part[]): Promise<void> {
    const dealtWith = this.put(parts);
    this.close();
    return dealtWith;
  }
}
