/** Which of a run's events are still to pass. A long pipeline asks this for every answer, so it never scans what has passed. */
export class PendingPositions {
  /** Entry `position + 1` leads to the last pending position at or before it, in the same numbering. Entry 0 is the end. */
  readonly #towards: Int32Array;

  constructor(count: number) {
    this.#towards = Int32Array.from({ length: count + 1 }, (_, entry) => entry);
  }

  pass(position: number): void {
    if (this.#towards[position + 1] === position + 1) this.#towards[position + 1] = position;
  }

  passAll(): void {
    this.#towards.fill(0);
  }

  /** The last pending position before this one, or -1. */
  before(position: number): number {
    const towards = this.#towards;
    let entry = position;
    for (let next = towards[entry] ?? 0; next !== entry; next = towards[entry] ?? 0) {
      // Each search halves the way for the next.
      towards[entry] = towards[next] ?? 0;
      entry = towards[entry] ?? 0;
    }
    return entry - 1;
  }
}
