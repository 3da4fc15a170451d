import type { Call } from "../model/run.ts";

/** Routine calls that may come any number of times, but not never. Calls with the same key stand for each other. */
export class OwedCalls {
  readonly #keyOf: (call: Call) => string | undefined;
  readonly #firstByKey = new Map<string, Call>();

  constructor(calls: readonly Call[], keyOf: (call: Call) => string | undefined) {
    this.#keyOf = keyOf;
    for (const call of calls) {
      const key = keyOf(call);
      if (key !== undefined && !this.#firstByKey.has(key)) this.#firstByKey.set(key, call);
    }
  }

  get unmade(): Call[] {
    return [...this.#firstByKey.values()];
  }

  made(call: Call): void {
    const key = this.#firstByKey.size > 0 ? this.#keyOf(call) : undefined;
    if (key !== undefined) this.#firstByKey.delete(key);
  }
}
