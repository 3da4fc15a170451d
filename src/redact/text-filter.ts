import { encodeLatin1 } from "../model/bytes.ts";
import type { BodyFilter, OnUnchecked, Piece } from "./body-filter.ts";
import { byteText, type Rule, replaceSpans } from "./rule.ts";

/** Enough to see the name of a field whose value comes in the next piece. */
const CONTEXT = 256;
const MAX_UNDECIDED = 256 * 1024;
const HARMLESS_BYTES = 4;

interface Slice<P> {
  readonly piece: P;
  readonly text: string;
  /** The text is still all of the piece's bytes. */
  readonly intact: boolean;
  /** How many of the piece's bytes come after this slice. */
  readonly rest: number;
}

/** Applies rules to a stream, holding back only the bytes that could be the start of a secret. */
export class TextFilter<P extends Piece> implements BodyFilter<P> {
  changed = false;
  readonly #stages: Stage<P>[];

  constructor(rules: readonly Rule[], onUnchecked: OnUnchecked, tally?: (count: number) => void) {
    const onChange = (count: number): void => {
      tally?.(count);
      this.changed = true;
    };
    this.#stages = rules.map((rule) => new Stage(rule, onChange, onUnchecked));
  }

  push(piece: P): P[] {
    return this.#pass([{ piece, text: byteText(piece.bytes), intact: true, rest: 0 }], 0);
  }

  settle(): P[] {
    return this.#pass([], HARMLESS_BYTES);
  }

  end(): P[] {
    return this.#pass([], Number.POSITIVE_INFINITY);
  }

  #pass(slices: readonly Slice<P>[], release: number): P[] {
    return this.#stages
      .reduce((passed, stage) => stage.pass(passed, release), slices)
      .map(({ piece, text, intact, rest }) =>
        intact ? piece : { ...piece, bytes: encodeLatin1(text), rest: rest + (piece.rest ?? 0) || undefined },
      );
  }
}

class Stage<P> {
  readonly #rule: Rule;
  readonly #onChange: (count: number) => void;
  readonly #onUnchecked: OnUnchecked;
  #context = "";
  #held: Slice<P>[] = [];

  constructor(rule: Rule, onChange: (count: number) => void, onUnchecked: OnUnchecked) {
    this.#rule = rule;
    this.#onChange = onChange;
    this.#onUnchecked = onUnchecked;
  }

  /** Holds nothing back if that would be at most `release` bytes. */
  pass(arrived: readonly Slice<P>[], release: number): readonly Slice<P>[] {
    const slices = this.#held.length > 0 ? [...this.#held.splice(0), ...arrived] : arrived;
    if (slices.length === 0) return slices;
    const from = this.#context.length;
    const text = slices.reduce((joined, slice) => joined + slice.text, this.#context);
    let { spans, undecided } = this.#rule(text, from, release !== Number.POSITIVE_INFINITY);
    if (spans.length === 0 && undecided === text.length) {
      this.#context = text.slice(-CONTEXT);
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
    this.#context = text.slice(Math.max(0, cut - CONTEXT), cut);
    const passed: Slice<P>[] = [];
    let start = from;
    for (const slice of slices) {
      const end = start + slice.text.length;
      const stop = Math.max(start, Math.min(end, cut));
      if (stop < end)
        this.#held.push(stop === start ? slice : { ...slice, text: text.slice(stop, end), intact: false });
      if (stop === end && decided.length === 0) passed.push(slice);
      else if (stop > start) {
        const safe = replaceSpans(text, decided, start, stop);
        if (safe === slice.text && stop === end) passed.push(slice);
        else if (safe !== "") passed.push({ ...slice, text: safe, intact: false, rest: slice.rest + end - stop });
      }
      start = end;
    }
    return passed;
  }
}
