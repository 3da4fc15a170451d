import type { CueFinder, Cues } from "./cues.ts";
import type { Rule, Span } from "./rule.ts";

/**
 * What a value was taken for. `credential`: it may differ between runs. `guess`: it may also be data, so a change must be
 * noticed. `password`: the same, but a person may have chosen it. `signature`: it is made anew each time, and never parsed.
 */
export type Verdict = "credential" | "guess" | "password" | "signature";

/** One way in which text shows that a value is a credential. */
export interface Syntax {
  /** Ends where the value starts. Its group, if it has one, is the name. */
  readonly opening: RegExp;
  /** For an opening that is the value's own beginning: a sticky pattern that must match where it starts. */
  readonly opensAt?: RegExp;
  /** Runs to the end of a text in which the value may still go on. */
  readonly value: RegExp;
  /** A text with none of these has no opening, and isn't searched for one. */
  readonly cues?: Cues;
  /** The start of what `value` matched that is the value itself, where a pattern can't tell. */
  narrow?(matched: string): string | undefined;
  /** Undefined for a value that stays. */
  judge(name: string, value: string): Verdict | undefined;
}

export interface Replacing {
  /** Gives what stands for a value. */
  replace(value: string, verdict: Verdict): string;
  /** A value as the program would have it on replay. It is judged so, since the verdict must be the same in both runs. */
  asReplayed(value: string): string;
}

const LONG_WORD = 2048;

/** A `finder` only saves time. */
export function syntaxRule(syntax: Syntax, { replace, asReplayed }: Replacing, finder?: CueFinder): Rule {
  const { opening, opensAt, value: valuePattern, cues, narrow, judge } = syntax;
  return (text, from, more) => {
    const spans: Span[] = [];
    if (cues && finder?.holds(text, cues) === false) return { spans, undecided: text.length };
    opening.lastIndex = 0;
    for (let match = opening.exec(text); match; match = opening.exec(text)) {
      const start = opensAt ? match.index : opening.lastIndex;
      if (opensAt) opensAt.lastIndex = start;
      if (opensAt?.test(text) === false) continue;
      valuePattern.lastIndex = start;
      const matched = valuePattern.exec(text)?.[0] ?? "";
      if (more && start + matched.length === text.length) return { spans, undecided: start };
      const value = narrow ? (narrow(matched) ?? "") : matched;
      const end = start + value.length;
      // Reading a very long word again from each opening in it would take time by the square of its length.
      opening.lastIndex = Math.max(end, match.index + 1, matched.length > LONG_WORD ? start + matched.length : 0);
      const verdict = value !== "" && end > from ? judge(match[1] ?? "", asReplayed(value)) : undefined;
      const replacement = verdict ? replace(value, verdict) : value;
      if (replacement === value) continue;
      // A stream may have let go of a prefix before it could tell that a credential begins with it.
      let kept = 0;
      while (start + kept < from && value[kept] === replacement[kept]) kept++;
      spans.push({ start: start + kept, end, replacement: replacement.slice(kept) });
    }
    return { spans, undecided: text.length };
  };
}
