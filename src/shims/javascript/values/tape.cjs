/** @import { Run, Value } from "./types.d.ts" */

/** Plays runs of values, one value at a time. */
class Tape {
  #runs;
  #index = 0;
  #used = 0;

  /** @param {readonly Run[]} runs */
  constructor(runs) {
    this.#runs = runs;
  }

  /** @returns {Value | undefined} */
  next() {
    const run = this.#runs[this.#index];
    if (typeof run !== "object" || ++this.#used === run[1]) {
      this.#index++;
      this.#used = 0;
    }
    return typeof run === "object" ? run[0] : run;
  }
}

/**
 * @param {Run[]} runs
 * @param {Value} value
 * @returns {void}
 */
function appendValue(runs, value) {
  const last = runs[runs.length - 1];
  if (last === value) runs[runs.length - 1] = [value, 2];
  else if (typeof last === "object" && last[0] === value) last[1]++;
  else runs.push(value);
}

module.exports = { appendValue, Tape };
