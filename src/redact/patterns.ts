import { encodeLatin1, encodeUtf8, textOf } from "../model/bytes.ts";
import { messageOf, OptionError } from "../model/errors.ts";
import { patternPlaceholder } from "../model/placeholders.ts";
import { type Rule, type Span, withoutOverlaps } from "./rule.ts";

/** A pattern can't say whether a text is the start of a match, so this much of an unfinished line is held back. */
const LONGEST_SPLIT_MATCH = 4096;
const PLACEHOLDER = /REDACTED(?:-\d{1,9}-|\w*(?:-\d{1,3}-[\da-f]{2}-)?)/g;

/** Errors leave out the pattern, which may be the secret itself. */
export function parsePatterns(option: string, sources: readonly (string | RegExp)[]): RegExp[] {
  return sources.map((source) => {
    let pattern: RegExp;
    try {
      pattern = new RegExp(source);
    } catch (error) {
      const cause = messageOf(error).split(": ").at(-1);
      throw new OptionError(option, `takes a regular expression: ${cause}`);
    }
    if ("".search(pattern) === 0) throw new OptionError(option, "takes a pattern that doesn't match empty text");
    return pattern;
  });
}

/** Finds matches of the user's own patterns. */
export function patternRule(patterns: readonly RegExp[]): Rule {
  const globals = patterns.map((pattern) => new RegExp(pattern, `${pattern.flags.replace(/[gmy]/g, "")}gm`));
  return (text, from, more) => {
    const taken = [...text.matchAll(PLACEHOLDER)].map(({ index, 0: found }) => ({ index, found }));
    const isNew = ({ start, end }: Span): boolean =>
      end > from &&
      !taken.some(({ index, found }) =>
        found.endsWith("-")
          ? start < index + found.length && end > index
          : start >= index && end <= index + found.length,
      );
    const spans = withoutOverlaps(matchesIn(text, globals).filter(isNew));
    const undecided = more ? Math.max(text.lastIndexOf("\n") + 1, text.length - LONGEST_SPLIT_MATCH) : text.length;
    return { spans, undecided };
  };
}

/** Patterns see characters where the bytes are UTF-8, apart from a character that is cut at either end. */
function matchesIn(text: string, patterns: readonly RegExp[]): Span[] {
  const head = /^[\x80-\xbf]{0,3}/.exec(text)?.[0].length ?? 0;
  const tail =
    /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/.exec(text.slice(-3))?.[0].length ?? 0;
  const decoded = /[\x80-\xff]/.test(text) ? textOf(encodeLatin1(text.slice(head, text.length - tail))) : undefined;
  const sizeOf = (part: string): number => (decoded === undefined ? part : encodeUtf8(part)).length;
  const subject = decoded ?? text;
  const spans: Span[] = [];
  for (const pattern of patterns) {
    let [position, start] = [0, decoded === undefined ? 0 : head];
    for (const { index, 0: found } of subject.matchAll(pattern)) {
      start += sizeOf(subject.slice(position, index));
      position = index;
      const size = sizeOf(found);
      if (size > 0) spans.push({ start, end: start + size, replacement: patternPlaceholder(size) });
    }
  }
  return spans;
}
