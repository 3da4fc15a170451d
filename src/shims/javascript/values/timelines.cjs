/** @import { ValueSettings } from "../types.d.ts" */
/** @import { Source, Value } from "./types.d.ts" */

/** @type {(source: Source, value: Value) => number} */
const toMilliseconds = (source, value) => (source.inNanoseconds ? Number(value) / 1e6 : Number(value));

/** Makes up the time for reads with no recorded value: the latest time given, plus what has really passed since. */
class Timelines {
  /** @type {Map<string, { latest: number, offset: number }>} */
  #lines = new Map();

  #firstValueOf;

  /**
   * @param {ValueSettings} settings
   * @param {(source: Source) => Value | undefined} firstValueOf
   */
  constructor({ startedAt, launchedAt }, firstValueOf) {
    this.#firstValueOf = firstValueOf;
    this.#lines.set("wall", { latest: startedAt, offset: startedAt - launchedAt });
  }

  /**
   * @param {Source} source
   * @param {Value} value A recorded one, as it is given.
   * @returns {void}
   */
  pass(source, value) {
    if (!source.timeline) return;
    const line = this.#line(source.timeline);
    const given = toMilliseconds(source, value);
    // Time that has passed since a later value must still count, or a polling loop could stand still.
    if (given <= line.latest) return;
    line.latest = given;
    line.offset = given - toMilliseconds(source, source.real());
  }

  /**
   * @param {Source} source
   * @returns {Value}
   */
  goOn(source) {
    if (!source.timeline) return source.real();
    // A duration clock starts anywhere, so even before its first recorded read it must be near that.
    if (!this.#lines.has(source.timeline)) this.pass(source, this.#firstValueOf(source) ?? source.real());
    const line = this.#line(source.timeline);
    line.latest = Math.max(line.latest, toMilliseconds(source, source.real()) + line.offset);
    // The extra microsecond makes up for the digits that a number can't hold.
    if (source.inNanoseconds) return String(BigInt(Math.ceil(line.latest * 1e3) + 1) * 1000n);
    return source.kind === "clock" ? Math.floor(line.latest) : line.latest;
  }

  /**
   * @param {string} name
   * @returns {{ latest: number, offset: number }}
   */
  #line(name) {
    const line = this.#lines.get(name) ?? { latest: 0, offset: 0 };
    this.#lines.set(name, line);
    return line;
  }
}

module.exports = { Timelines };
