import { Queue } from "../model/queue.ts";
import { type Deferred, deferred } from "../model/waiting.ts";
import type { BatchWriter } from "../wire/batch-writer.ts";

/** How much of an answer is held while those before it are still to come. Beyond that, its writer waits. */
const MOST_HELD_BYTES = 256 * 1024;

/** The place of one answer on a connection. */
export interface Turn {
  /** Resolves when there is room for more. `isLast` gives the connection to the next answer. */
  write(bytes: Uint8Array, isLast: boolean): Promise<void>;
}

interface Place {
  readonly held: Uint8Array[];
  readonly onSent: (() => void) | undefined;
  size: number;
  isWhole: boolean;
  released?: Deferred<void>;
}

/**
 * Where a protocol has no ids, a client tells whose an answer is by its place. Calls may be answered in any order, and
 * this sends their answers in the order in which they were asked.
 */
export class ReplyOrder {
  readonly #output: BatchWriter;
  readonly #answers = new Queue<Place>();
  readonly #notices = new Queue<Place>();
  /** The one that has begun to go out, which nothing may interrupt. */
  #current: Place | undefined;

  constructor(output: BatchWriter) {
    this.#output = output;
  }

  /** Goes after every answer so far. `onSent` is called once it has gone whole, so those calls come in order too. */
  answer(onSent?: () => void): Turn {
    return this.#turnIn(this.#answers, onSent);
  }

  /** For what a server says unasked. It goes between two answers, ahead of those that haven't begun. */
  notice(): Turn {
    return this.#turnIn(this.#notices, undefined);
  }

  #turnIn(queue: Queue<Place>, onSent: Place["onSent"]): Turn {
    const place: Place = { held: [], onSent, size: 0, isWhole: false };
    queue.push(place);
    return {
      write: (bytes, isLast) => {
        if (bytes.length > 0) place.held.push(bytes);
        place.size += bytes.length;
        place.isWhole ||= isLast;
        this.#advance();
        if (place.size < MOST_HELD_BYTES) return this.#output.room();
        place.released ??= deferred();
        return place.released.promise;
      },
    };
  }

  #advance(): void {
    for (let place = this.#next(); place; place = this.#next()) {
      for (const bytes of place.held.splice(0)) this.#output.write(bytes);
      place.size = 0;
      place.released?.resolve();
      if (!place.isWhole) return;
      this.#current = undefined;
      place.onSent?.();
    }
  }

  #next(): Place | undefined {
    const hasBegun = ({ first }: Queue<Place>): boolean => first !== undefined && (first.size > 0 || first.isWhole);
    this.#current ??= [this.#notices, this.#answers].find(hasBegun)?.shift();
    return this.#current;
  }
}
