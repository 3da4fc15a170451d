const MOST_CANDIDATES = 5000;
const FEWEST_CANDIDATES = 64;
const AT_FIRST = 500_000;

/**
 * How many calls a search for the nearest may look at. If every one of thousands of misses looked at thousands, the time would go by their
 * square. So once a replay's searches have looked at very many, each takes only a few, around the call that the last one found.
 */
export class SearchAllowance {
  #left = AT_FIRST;
  #lastFound = 0;

  /** The `seq` with which candidates should begin. */
  get from(): number {
    return this.#left > 0 ? 0 : this.#lastFound - FEWEST_CANDIDATES / 4;
  }

  take<Call>(candidates: Iterable<Call>): Call[] {
    const most = this.#left > 0 ? MOST_CANDIDATES : FEWEST_CANDIDATES;
    const taken: Call[] = [];
    for (const call of candidates) if (taken.push(call) === most) break;
    this.#left -= Math.max(0, taken.length - FEWEST_CANDIDATES);
    return taken;
  }

  found(call: { readonly seq: number } | undefined): void {
    this.#lastFound = call?.seq ?? this.#lastFound;
  }
}
