import { concatBytes, encodeUtf8, NO_BYTES, textOf } from "../model/bytes.ts";
import { IGNORED } from "./blanker.ts";
import type { IgnoreRule } from "./ignore-rule.ts";

const LINE_FEED = 10;
/** A longer line is compared as it is. */
const LONGEST_LINE = 16 * 1024 * 1024;

/** Applies `output:` rules to each line of a stream, however the stream is cut into pieces. */
export class LineBlanker {
  readonly #rules: readonly IgnoreRule[];
  readonly #applied: Set<IgnoreRule>;
  #line: Uint8Array[] = [];
  #size = 0;

  /** A rule that finds something is added to `applied`. */
  constructor(rules: readonly IgnoreRule[], applied: Set<IgnoreRule>) {
    this.#rules = rules;
    this.#applied = applied;
  }

  push(bytes: Uint8Array): Uint8Array {
    if (this.#rules.length === 0) return bytes;
    const done: Uint8Array[] = [];
    let start = 0;
    for (let end = bytes.indexOf(LINE_FEED); end !== -1; end = bytes.indexOf(LINE_FEED, start)) {
      done.push(this.#hold(bytes.subarray(start, end)), this.end(), bytes.subarray(end, end + 1));
      start = end + 1;
    }
    return concatBytes([...done, this.#hold(bytes.slice(start))]);
  }

  /** The line that has begun. */
  end(): Uint8Array {
    const line = concatBytes(this.#line);
    [this.#line, this.#size] = [[], 0];
    const text = textOf(line);
    if (text === undefined) return line;
    const blanked = this.#rules.reduce((result, rule) => this.#apply(rule, result), text);
    return blanked === text ? line : encodeUtf8(blanked);
  }

  /** Gives back what is too long to hold. */
  #hold(bytes: Uint8Array): Uint8Array {
    this.#line.push(bytes);
    this.#size += bytes.length;
    return this.#size > LONGEST_LINE ? concatBytes(this.#line.splice(0)) : NO_BYTES;
  }

  #apply(rule: IgnoreRule, text: string): string {
    if (!rule.inOutput) return text;
    return text.replace(rule.inOutput, (match) => {
      if (match === "") return "";
      this.#applied.add(rule);
      return IGNORED;
    });
  }
}
