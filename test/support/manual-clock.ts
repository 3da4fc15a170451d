/** Lets every promise that can settle do so. It takes one turn of the event loop, and no time on any clock. */
export function settle() {
  return new Promise((resolve) => setImmediate(resolve));
}

/** A clock that moves only when a test moves it. */
export class ManualClock {
  #time = 0;
  readonly #timers = new Set<{ due: number; expire(): void }>();

  now() {
    return this.#time;
  }

  within(milliseconds: number, promise: Promise<unknown>) {
    return new Promise<boolean>((resolve, reject) => {
      const timer = { due: this.#time + Math.max(milliseconds, 0), expire: () => resolve(false) };
      this.#timers.add(timer);
      promise.then(() => resolve(true), reject).finally(() => this.#timers.delete(timer));
    });
  }

  /** How many waits have yet to end. */
  get waiting() {
    return this.#timers.size;
  }

  /** Fires the timers that come due, each at its own time, including those that an earlier one sets. */
  async advance(milliseconds: number) {
    const end = this.#time + milliseconds;
    for (;;) {
      await settle();
      const [next] = [...this.#timers].filter(({ due }) => due <= end).sort((a, b) => a.due - b.due);
      if (!next) break;
      this.#timers.delete(next);
      this.#time = next.due;
      next.expire();
    }
    this.#time = end;
  }

  /** Follows a promise. `at` is the time at which it resolved, and is undefined until then. */
  watch<T>(promise: Promise<T>) {
    const watched: { at?: number; value?: T } = {};
    void promise.then((value) => Object.assign(watched, { at: this.#time, value }));
    return watched;
  }
}
