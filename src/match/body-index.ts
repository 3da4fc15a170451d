import type { Call } from "../model/run.ts";
import { CallQueue } from "./call-queue.ts";

export interface Reading {
  /** The same for bodies that mean the same. */
  readonly key: string;
  /** It holds a placeholder for a pattern, which stands for any text of that size, so no key can find it. */
  readonly hasGaps: boolean;
}

/** The calls of one route by their bodies. It reads each body once, and only when a search gets that far. */
export class BodyIndex<Recorded extends Call> {
  readonly #route: CallQueue<Recorded>;
  readonly #used: ReadonlySet<Call>;
  readonly #read: (call: Recorded) => Reading;
  readonly #byKey = new Map<string, CallQueue<Recorded>>();
  readonly #withGaps: CallQueue<Recorded>;
  /** Calls that were used before a search came to them. Their bodies are read only if a request matches nothing, for `count`. */
  readonly #passedOver: Recorded[] = [];
  #cursor = 0;

  constructor(route: CallQueue<Recorded>, used: ReadonlySet<Call>, read: (call: Recorded) => Reading) {
    this.#route = route;
    this.#used = used;
    this.#read = read;
    this.#withGaps = new CallQueue(used);
  }

  /** The first unused call that has this key, or has gaps and `fits`. */
  firstUnused(key: string, fits: (call: Recorded) => boolean): Recorded | undefined {
    const same = this.#byKey.get(key)?.next;
    for (const call of this.#withGaps.unused()) {
      if (same && same.seq <= call.seq) break;
      if (fits(call)) return call;
    }
    if (same) return same;
    for (let call = this.#route.calls[this.#cursor]; call; call = this.#route.calls[this.#cursor]) {
      this.#cursor++;
      if (this.#used.has(call)) this.#passedOver.push(call);
      else {
        const reading = this.#add(call);
        if (reading.key === key || (reading.hasGaps && fits(call))) return call;
      }
    }
    return undefined;
  }

  /** How many such calls there were. Only for after `firstUnused` has found none. */
  count(key: string, fits: (call: Recorded) => boolean): number {
    for (const call of this.#passedOver.splice(0)) this.#add(call);
    return this.#byKey.get(key)?.calls.length ?? this.#withGaps.calls.filter(fits).length;
  }

  #add(call: Recorded): Reading {
    const reading = this.#read(call);
    const same = this.#byKey.get(reading.key) ?? new CallQueue(this.#used);
    this.#byKey.set(reading.key, same);
    same.calls.push(call);
    if (reading.hasGaps) this.#withGaps.calls.push(call);
    return reading;
  }
}
