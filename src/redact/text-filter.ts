import { encodeLatin1 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import type { BodyFilter, OnUnchecked, Piece } from "./body-filter.ts";
import type { Redactor } from "./redactor.ts";
import { byteText, type Rule, replaceSpans } from "./rule.ts";

/** Enough to see the name of a field whose value comes in the next piece. */
const CONTEXT = 256;
const MAX_UNDECIDED = 256 * 1024;
const HARMLESS_BYTES = 4;

interface Slice<P> {
  readonly piece: P;
  readonly text: string;
  /** The text as part of the piece's bytes, unless something in it was replaced. */
  readonly bytes: Uint8Array | undefined;
  /** How many of the piece's bytes come after this slice. */
  readonly rest: number;
}

/** Applies rules to a stream, holding back only the bytes that could be the start of a secret. */
export class TextFilter<P extends Piece> implements BodyFilter<P> {
  changed = false;
  readonly #stages: Stage<P>[];
  readonly #textOf: Codecs["latin1"];

  /** A `redactor` counts what is replaced, and lends its faster decoder. */
  constructor(rules: readonly Rule[], onUnchecked: OnUnchecked, redactor?: Pick<Redactor, "tally" | "codecs">) {
    this.#textOf = redactor?.codecs.latin1 ?? ((bytes, before = "") => before + byteText(bytes));
    const onChange = (count: number): void => {
      redactor?.tally(count);
      this.changed = true;
    };
    this.#stages = rules.map((rule) => new Stage(rule, onChange, onUnchecked));
  }

  push(piece: P): P[] {
    const context = this.#stages[0]?.context ?? "";
    const text = this.#textOf(piece.bytes, context);
    const slices = [{ piece, text: text.slice(context.length), bytes: piece.bytes, rest: 0 }];
    return this.#pass(slices, 0, { context, slices, text });
  }

  settle(): P[] {
    return this.#pass([], HARMLESS_BYTES);
  }

  end(): P[] {
    return this.#pass([], Number.POSITIVE_INFINITY);
  }

  #pass(slices: readonly Slice<P>[], release: number, joined?: Joined<P>): P[] {
    const join = joiner(joined);
    return this.#stages
      .reduce((passed, stage) => stage.pass(passed, release, join), slices)
      .map(({ piece, text, bytes, rest }) =>
        bytes === piece.bytes
          ? piece
          : { ...piece, bytes: bytes ?? encodeLatin1(text), rest: rest + (piece.rest ?? 0) || undefined },
      );
  }
}

type Join<P> = (context: string, slices: readonly Slice<P>[]) => string;

interface Joined<P> {
  readonly context: string;
  readonly slices: readonly Slice<P>[];
  readonly text: string;
}

/** Stages that find nothing all read the same text, and joining it is a copy. */
function joiner<P>(first: Joined<P> | undefined): Join<P> {
  let last = first;
  return (context, slices) => {
    if (last?.slices !== slices || last.context !== context) {
      last = { context, slices, text: slices.reduce((joined, slice) => joined + slice.text, context) };
    }
    return last.text;
  };
}

class Stage<P> {
  /** The end of what it has passed. */
  context = "";
  readonly #rule: Rule;
  readonly #onChange: (count: number) => void;
  readonly #onUnchecked: OnUnchecked;
  #held: Slice<P>[] = [];

  constructor(rule: Rule, onChange: (count: number) => void, onUnchecked: OnUnchecked) {
    this.#rule = rule;
    this.#onChange = onChange;
    this.#onUnchecked = onUnchecked;
  }

  /** Holds nothing back if that would be at most `release` bytes. */
  pass(arrived: readonly Slice<P>[], release: number, join: Join<P>): readonly Slice<P>[] {
    const slices = this.#held.length > 0 ? [...this.#held.splice(0), ...arrived] : arrived;
    if (slices.length === 0) return slices;
    const from = this.context.length;
    const text = join(this.context, slices);
    let { spans, undecided } = this.#rule(text, from, release !== Number.POSITIVE_INFINITY);
    if (spans.length === 0 && undecided === text.length) {
      this.context = text.slice(-CONTEXT);
      return slices;
    }
    const crossing = spans.find(({ start, end }) => start < undecided && end > undecided);
    let cut = Math.max(from, crossing?.start ?? undecided);
    const tooLong = text.length - cut > MAX_UNDECIDED;
    if (tooLong) this.#onUnchecked("has a credential field or encoded secret too long to replace whole");
    if (cut < text.length && (tooLong || text.length - cut <= release)) {
      spans = this.#rule(text, from, false).spans;
      cut = text.length;
    }
    // A secret whose first bytes were let go of loses the others.
    const decided = spans
      .filter(({ end }) => end <= cut)
      .map((span) => ({ ...span, start: Math.max(span.start, from) }));
    if (decided.length > 0) this.#onChange(decided.length);
    this.context = text.slice(Math.max(0, cut - CONTEXT), cut);
    const passed: Slice<P>[] = [];
    let start = from;
    for (const slice of slices) {
      const end = start + slice.text.length;
      const stop = Math.max(start, Math.min(end, cut));
      if (stop < end)
        this.#held.push(
          stop === start ? slice : { ...slice, text: text.slice(stop, end), bytes: slice.bytes?.slice(stop - start) },
        );
      if (stop === end && decided.length === 0) passed.push(slice);
      else if (stop > start) {
        const safe = replaceSpans(text, decided, start, stop);
        if (safe === slice.text && stop === end) passed.push(slice);
        else if (safe !== "") {
          const bytes = decided.length === 0 ? slice.bytes?.subarray(0, stop - start) : undefined;
          passed.push({ piece: slice.piece, text: safe, bytes, rest: slice.rest + end - stop });
        }
      }
      start = end;
    }
    return passed;
  }
}
