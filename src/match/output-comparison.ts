import { commonPrefixLength, concatBytes, decodeLatin1, decodeUtf8, encodeLatin1, NO_BYTES } from "../model/bytes.ts";
import type { OutputDifference } from "../model/report.ts";
import type { StoredBytes } from "../model/run.ts";
import { narrowestLineRules } from "./difference/narrowest-rules.ts";
import type { IgnoreRule } from "./ignore-rule.ts";
import { LineBlanker } from "./line-blanker.ts";

const LINE_FEED = 10;
/** How much of a long line is shown on either side of the first difference. */
const CONTEXT_BYTES = 100;
/** How much of what follows the first difference is searched for values that vary. */
const SEARCHED_BYTES = 256 * 1024;

export interface ComparisonSettings {
  /** Programs add colour for a terminal, so it says nothing when only one of the runs had a terminal. */
  readonly ignoreStyling: boolean;
  /** The recording is unfinished: more output than it has is no difference. */
  readonly recordedIsPrefix: boolean;
  /** `output:` rules. */
  readonly rules?: readonly IgnoreRule[];
}

/** Compares output with a recording as it comes, holding only a line's worth until they differ. */
export class OutputComparison {
  /** The rules that have found something. */
  readonly applied = new Set<IgnoreRule>();
  readonly #pieces: Iterator<StoredBytes>;
  readonly #options: ComparisonSettings;
  readonly #plainRecorded: (bytes: Uint8Array) => Uint8Array;
  readonly #plainActual: (bytes: Uint8Array) => Uint8Array;
  readonly #recordedLines: LineBlanker;
  readonly #actualLines: LineBlanker;
  #expected = NO_BYTES;
  #line = 1;
  #lineSoFar = NO_BYTES;
  /** The program's output from the first difference on. */
  #differing: Uint8Array | undefined;

  constructor(recorded: Iterable<StoredBytes>, options: ComparisonSettings) {
    this.#pieces = recorded[Symbol.iterator]();
    this.#options = options;
    this.#plainRecorded = options.ignoreStyling ? stylingRemover() : (bytes) => bytes;
    this.#plainActual = options.ignoreStyling ? stylingRemover() : (bytes) => bytes;
    this.#recordedLines = new LineBlanker(options.rules ?? [], this.applied);
    this.#actualLines = new LineBlanker(options.rules ?? [], this.applied);
  }

  add(output: Uint8Array): void {
    this.#compare(this.#actualLines.push(this.#plainActual(output)));
  }

  #compare(output: Uint8Array): void {
    let bytes = output;
    while (bytes.length > 0 && !this.#differing) {
      this.#fill(1);
      const same = commonPrefixLength(bytes, this.#expected);
      if (same === 0) this.#differing = NO_BYTES;
      this.#advance(bytes.subarray(0, same));
      bytes = bytes.subarray(same);
    }
    if (this.#differing && this.#differing.length < SEARCHED_BYTES) {
      this.#differing = concatBytes([this.#differing, bytes.subarray(0, SEARCHED_BYTES)]);
    }
  }

  /** Call once the output has ended. */
  difference(): OutputDifference | undefined {
    this.#compare(this.#actualLines.end());
    this.#fill(CONTEXT_BYTES + 1);
    if (this.#expected.length === 0 && (!this.#differing || this.#options.recordedIsPrefix)) return undefined;
    return {
      line: this.#line,
      recorded: this.#excerpt(this.#expected),
      actual: this.#excerpt(this.#differing ?? NO_BYTES),
    };
  }

  /** Call after `difference`. The rules that would let it pass, and those after it, if only values that vary differ. */
  narrowestRules(place: "output" | "file"): string[] | undefined {
    this.#fill(SEARCHED_BYTES);
    const rests = [this.#expected, this.#differing ?? NO_BYTES];
    const [before = [], after = []] = rests.map((rest) => decodeUtf8(concatBytes([this.#lineSoFar, rest])).split("\n"));
    const isCut = this.#options.recordedIsPrefix || rests.some(({ length }) => length >= SEARCHED_BYTES);
    const whole = isCut ? Math.min(before.length, after.length) - 1 : undefined;
    return narrowestLineRules(place, before.slice(0, whole), after.slice(0, whole));
  }

  #fill(size: number): void {
    while (this.#expected.length < size) {
      const piece = this.#pieces.next();
      const bytes = piece.done ? this.#lastLine() : this.#recordedLines.push(this.#plainRecorded(piece.value.read()));
      this.#expected = concatBytes([this.#expected, bytes]);
      if (piece.done) return;
    }
  }

  /** A recording may stop in the middle of a value, where no rule would find it. */
  #lastLine(): Uint8Array {
    return this.#options.recordedIsPrefix ? NO_BYTES : this.#recordedLines.end();
  }

  #advance(same: Uint8Array): void {
    this.#expected = this.#expected.subarray(same.length);
    let start = 0;
    for (let end = same.indexOf(LINE_FEED); end !== -1; end = same.indexOf(LINE_FEED, start)) {
      this.#line++;
      start = end + 1;
    }
    const rest = same.subarray(start).subarray(-CONTEXT_BYTES - 1);
    this.#lineSoFar = concatBytes(start > 0 ? [rest] : [this.#lineSoFar, rest]).subarray(-CONTEXT_BYTES - 1);
  }

  #excerpt(rest: Uint8Array): string | null {
    if (rest.length === 0 && this.#lineSoFar.length === 0) return null;
    const lineEnd = rest.indexOf(LINE_FEED);
    const after = lineEnd === -1 ? rest : rest.subarray(0, lineEnd);
    const text = decodeUtf8(concatBytes([this.#lineSoFar.subarray(-CONTEXT_BYTES), after.subarray(0, CONTEXT_BYTES)]));
    return `${this.#lineSoFar.length > CONTEXT_BYTES ? "…" : ""}${text}${after.length > CONTEXT_BYTES ? "…" : ""}`;
  }
}

const ESCAPE = "\x1b";
const CONTROL_SEQUENCE = new RegExp(`${ESCAPE}\\[[0-?]*[ -/]*[@-~]`, "g");
const UNFINISHED_SEQUENCE = new RegExp(`${ESCAPE}(?:\\[[ -?]{0,64})?$`);

function stylingRemover(): (bytes: Uint8Array) => Uint8Array {
  let held = "";
  return (bytes) => {
    const text = held + decodeLatin1(bytes);
    held = UNFINISHED_SEQUENCE.exec(text)?.[0] ?? "";
    return encodeLatin1(text.slice(0, text.length - held.length).replace(CONTROL_SEQUENCE, ""));
  };
}
