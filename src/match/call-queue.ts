import type { Call } from "../model/run.ts";

/** Calls in recorded order, with quick access to the first that hasn't been used. */
export class CallQueue {
  readonly calls: Call[] = [];
  readonly #used: ReadonlySet<Call>;
  #cursor = 0;

  constructor(used: ReadonlySet<Call>) {
    this.#used = used;
  }

  get next(): Call | undefined {
    let call = this.calls[this.#cursor];
    while (call && this.#used.has(call)) call = this.calls[++this.#cursor];
    return call;
  }

  *unused(): Generator<Call> {
    if (!this.next) return;
    for (let index = this.#cursor; index < this.calls.length; index++) {
      const call = this.calls[index];
      if (call && !this.#used.has(call)) yield call;
    }
  }

  /** The latest first. */
  *used(): Generator<Call> {
    for (let index = this.calls.length - 1; index >= 0; index--) {
      const call = this.calls[index];
      if (call && this.#used.has(call)) yield call;
    }
  }
}

/** Groups calls by key. A call with no key is left out. */
export function queuesBy(
  calls: readonly Call[],
  used: ReadonlySet<Call>,
  keyOf: (call: Call) => string | undefined,
): Map<string, CallQueue> {
  const queues = new Map<string, CallQueue>();
  for (const call of calls) {
    const key = keyOf(call);
    if (key === undefined) continue;
    const queue = queues.get(key) ?? new CallQueue(used);
    queues.set(key, queue);
    queue.calls.push(call);
  }
  return queues;
}
