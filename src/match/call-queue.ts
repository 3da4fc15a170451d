import type { Call } from "../model/run.ts";

/** Calls in recorded order, with quick access to the first that hasn't been used. */
export class CallQueue<C extends Call> {
  readonly calls: C[];
  readonly #used: ReadonlySet<Call>;
  #cursor = 0;

  constructor(used: ReadonlySet<Call>, calls: C[] = []) {
    this.calls = calls;
    this.#used = used;
  }

  get next(): C | undefined {
    let call = this.calls[this.#cursor];
    while (call && this.#used.has(call)) call = this.calls[++this.#cursor];
    return call;
  }

  /** Those whose `seq` is at least `from`. */
  *unused(from = 0): Generator<C> {
    if (!this.next) return;
    let low = this.#cursor;
    for (let high = from > 0 ? this.calls.length : low; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.calls[middle]?.seq ?? from) < from) low = middle + 1;
      else high = middle;
    }
    for (let index = low; index < this.calls.length; index++) {
      const call = this.calls[index];
      if (call && !this.#used.has(call)) yield call;
    }
  }

  groupedBy(keysOf: (call: C) => string | readonly string[]): Map<string, CallQueue<C>> {
    return queuesBy(this.calls, this.#used, keysOf);
  }

  /** The latest first. */
  *used(): Generator<C> {
    for (let index = this.calls.length - 1; index >= 0; index--) {
      const call = this.calls[index];
      if (call && this.#used.has(call)) yield call;
    }
  }
}

/** Groups calls by their keys. A call may have several, or none. */
export function queuesBy<C extends Call>(
  calls: readonly C[],
  used: ReadonlySet<Call>,
  keysOf: (call: C) => string | readonly string[],
): Map<string, CallQueue<C>> {
  const queues = new Map<string, CallQueue<C>>();
  for (const call of calls) {
    for (const key of [keysOf(call)].flat()) {
      const queue = queues.get(key) ?? new CallQueue<C>(used);
      queues.set(key, queue);
      queue.calls.push(call);
    }
  }
  return queues;
}
