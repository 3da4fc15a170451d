import { commonPrefixLength, concatBytes, decodeUtf8, equalBytes, NO_BYTES } from "../../../model/bytes.ts";
import type { Change } from "../../../model/change.ts";
import type { Part } from "../../../model/exchange.ts";
import type { ProgramInput } from "../../program-input.ts";
import type { CommandReader } from "../reading.ts";
import type { StreamFilter } from "../secret-lines.ts";
import { endsInput, framesIn } from "../steps.ts";

const NEWLINE = 0x0a;
const LONGEST_PASSWORD_BYTES = 64 * 1024;
/** Input is compared in stretches of about this size, so that any amount of it takes flat memory. */
export const STRETCH_BYTES = 1024 * 1024;
const LONGEST_LINE_BYTES = 8 * STRETCH_BYTES;
/** Input that already differs may be made equal by its rest, such as the end of an ignored value. It gets this long. */
export const REST_MS = 500;

/** Some of a recorded command's input, and what is known to come after it: its end, more of it, or nothing. */
export interface Stretch {
  readonly bytes: Uint8Array;
  readonly next: "end" | "more" | "nothing";
}

/** How many bytes of each side are accounted for. */
export interface Agreement {
  readonly recorded: number;
  readonly live: number;
}

/** `unsent`: the program has yet to send it. `unsure`: it differs so far. */
export type Judgement = Agreement | "unsent" | "unsure" | "differs";

/** What the program has given a replayed command, and hasn't been compared yet. */
export class LiveInput {
  readonly signals: string[] = [];
  readonly source: ProgramInput;
  /** Nothing more can come. */
  isOver = false;
  /** The program closed the command's input. */
  hasEnded = false;
  readonly #reader: CommandReader;
  readonly #newFilter: () => StreamFilter | undefined;
  #pieces: Uint8Array[] = [];
  /** The first bytes that have been compared and dropped. */
  #beginning: Uint8Array = NO_BYTES;

  /** `newFilter` gives what takes the passwords out of this command's input. */
  constructor(
    source: ProgramInput,
    reader: CommandReader,
    newFilter: () => StreamFilter | undefined = () => undefined,
  ) {
    this.#newFilter = newFilter;
    this.source = source;
    this.#reader = reader;
  }

  get bytes(): Uint8Array {
    const whole = concatBytes(this.#pieces);
    this.#pieces = [whole];
    return whole;
  }

  /** Takes in what has arrived, without waiting for more. */
  async catchUp(): Promise<void> {
    while (this.source.hasParts) this.#add(await this.source.next());
    this.isOver ||= this.source.gone;
  }

  drop(count: number): void {
    if (this.#beginning.length === 0) this.#beginning = this.bytes.slice(0, Math.min(count, LONGEST_PASSWORD_BYTES));
    this.#pieces = [this.bytes.subarray(count)];
  }

  changesFrom(recorded: Uint8Array, live = this.bytes): Change[] {
    if (equalBytes(recorded, live)) return [];
    const filter = this.#newFilter();
    // A filter must know whether the first line is over.
    filter?.(this.#beginning);
    return this.#reader.streamChanges("stdin", recorded, filter?.(live) ?? live);
  }

  /** Placeholders and ignored values have other lengths than what they stand for, so differing input is cut by lines. */
  judge({ bytes: recorded, next }: Stretch): Judgement {
    const live = this.bytes;
    const agree = (some: number, taken: number): Agreement | undefined =>
      this.changesFrom(recorded.subarray(0, some), live.subarray(0, taken)).length === 0
        ? { recorded: some, live: taken }
        : undefined;
    if (next === "end") {
      if (this.isOver) return agree(recorded.length, live.length) ?? "differs";
      return live.length > 2 * recorded.length + STRETCH_BYTES ? "differs" : "unsent";
    }
    const same = commonPrefixLength(recorded, live);
    if (same === recorded.length) return { recorded: same, live: same };
    if (same === live.length && !this.isOver) return "unsent";
    const wholeLines = recorded.lastIndexOf(NEWLINE) + 1;
    const asManyLines = endOfLines(live, recorded);
    const lines = asManyLines === undefined ? undefined : agree(wholeLines, asManyLines);
    const tail = recorded.subarray(wholeLines);
    if (lines && commonPrefixLength(tail, live.subarray(lines.live)) === tail.length)
      return { recorded: recorded.length, live: lines.live + tail.length };
    // The start of a line is compared along with its rest, if that is sure to come.
    const byLines = next === "more" && recorded.length < LONGEST_LINE_BYTES ? lines : undefined;
    const isHopeless = this.isOver || live.length > 2 * recorded.length + STRETCH_BYTES;
    return agree(recorded.length, live.length) ?? byLines ?? (isHopeless ? "differs" : "unsure");
  }

  #add(part: Part | undefined): void {
    if (!part) return;
    this.isOver ||= part.kind === "end";
    this.hasEnded ||= endsInput(part);
    for (const { kind, bytes } of framesIn(part)) {
      if (kind === "stdin") this.#pieces.push(bytes);
      else if (kind === "signal") this.signals.push(decodeUtf8(bytes));
    }
  }
}

/** Where `text` has had as many line ends as `other` has. Undefined if it has fewer. */
function endOfLines(text: Uint8Array, other: Uint8Array): number | undefined {
  let end = 0;
  for (let at = other.indexOf(NEWLINE); at >= 0; at = other.indexOf(NEWLINE, at + 1)) {
    end = text.indexOf(NEWLINE, end) + 1;
    if (end === 0) return undefined;
  }
  return end;
}
