import { decodeLatin1, decodeUtf8 } from "../model/bytes.ts";

// Rules read byte text: one character a byte, so that native string search works on binary bodies too.

export interface Span {
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
}

export interface Findings {
  /** In order, without overlaps. */
  readonly spans: readonly Span[];
  /** From where the text could turn out to be a secret once more of it comes. */
  readonly undecided: number;
}

/** Text before `from` is context that has been dealt with. `more` says that the text may go on. */
export type Rule = (text: string, from: number, more: boolean) => Findings;

export function byteText(bytes: Uint8Array): string {
  // The native decoder is much the faster, and right for ASCII.
  let seen = 0;
  for (let at = Math.min(bytes.length, 64) - 1; at >= 0; at--) seen |= bytes[at] ?? 0;
  if (seen < 0x80) {
    const text = decodeUtf8(bytes);
    if (text.length === bytes.length && !text.includes("\ufffd")) return text;
  }
  return decodeLatin1(bytes);
}

/** A part of the text, with each span that starts in it replaced. */
export function replaceSpans(text: string, spans: readonly Span[], from = 0, to = text.length): string {
  let [result, position] = ["", from];
  for (const { start, end, replacement } of spans) {
    if (end <= from || start >= to) continue;
    if (start >= from) result += text.slice(position, start) + replacement;
    position = end;
  }
  return result + text.slice(position, to);
}

export function applyRules(rules: readonly Rule[], text: string, tally?: (count: number) => void): string {
  return rules.reduce((current, rule) => {
    const { spans } = rule(current, 0, false);
    tally?.(spans.length);
    return spans.length === 0 ? current : replaceSpans(current, spans);
  }, text);
}

/** Sorts spans. One inside another is dropped, and one that reaches beyond another starts where that ends. */
export function withoutOverlaps(spans: Span[]): Span[] {
  const kept: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const reached = kept.at(-1)?.end ?? 0;
    if (span.end > reached) kept.push({ ...span, start: Math.max(span.start, reached) });
  }
  return kept;
}
