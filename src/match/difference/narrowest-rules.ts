import { IGNORED } from "../blanker.ts";
import { SHAPES } from "./value-shapes.ts";

const LONGEST_VALUE = 80;
const LABEL_LENGTH = 40;
const CONTEXT_LENGTH = 24;
const MOST_PATTERNS = 20;
/** A value starts and ends at the edge of a word or a number, though a unit may follow it. */
const [STARTS, ENDS] = ["(?<![0-9A-Za-z])", String.raw`(?!\d)`];
/** A key that says what it holds, so that a rule for all of its value hides nothing else. */
const TELLING_KEY = /(?:(?:^|[^a-zA-Z])(?:id|uuid|nonce|timestamp|pid|port)|[a-z](?:Id|ID|At)|_at)$/;

/** A value that differs between two texts. It starts at `at` in the first. */
interface Found {
  readonly at: number;
  readonly lengths: readonly [number, number];
  readonly source: string;
}

let finders: readonly RegExp[] | undefined;

/**
 * The narrowest `--ignore` rules under which two texts are the same, or undefined if they differ in more than ids,
 * times, durations, ports and process ids. `rule` is how `--ignore` names the whole value, if it can.
 */
export function narrowestRules(rule: string | undefined, before: string, after: string): string[] | undefined {
  const patterns = varyingPatterns(before, after, rule);
  if (!patterns || !rule) return patterns?.map((source) => `/${source}/`);
  const isField = /^(?:query|form|header):/.test(rule);
  const isWhole = patterns.length === 1 && /^\^.*\$$/.test(patterns[0] ?? "");
  // A bare name would stand for that key at any depth.
  const path = /^[\w-]+$/.test(rule) ? `$.${rule}` : rule;
  if (isWhole && (isField || TELLING_KEY.test(rule))) return [isField ? rule : path];
  return patterns.map((source) => (isField ? `/${source}/` : `json:${path}=/${source}/`));
}

/** The same for two outputs or files, whose rules apply to each line. */
export function narrowestLineRules(
  place: "output" | "file",
  before: readonly string[],
  after: readonly string[],
): string[] | undefined {
  if (before.length !== after.length) return undefined;
  const rules = new Set<string>();
  for (const [at, line] of before.entries()) {
    const patterns = line === after[at] ? [] : varyingPatterns(line, after[at] ?? "");
    if (!patterns) return undefined;
    for (const source of patterns) rules.add(`${place}:/${source}/`);
  }
  return rules.size > 0 ? [...rules].slice(0, MOST_PATTERNS) : undefined;
}

/** One pattern for each value that differs, tied to the words before it. */
function varyingPatterns(before: string, after: string, key = ""): string[] | undefined {
  const patterns = new Set<string>();
  for (let [from, shift] = [0, 0]; ; ) {
    let at = from;
    while (at < before.length && before[at] === after[at + shift]) at++;
    if (at === before.length && at + shift === after.length) break;
    const found = valueAround([before, after], { from, at, shift }, key);
    if (!found) return undefined;
    const end = found.at + found.lengths[0];
    patterns.add(contextOf(before, from, found.at) + found.source + (end === before.length ? "$" : ""));
    if (patterns.size > MOST_PATTERNS) return undefined;
    [from, shift] = [end, shift + found.lengths[1] - found.lengths[0]];
  }
  const blanked = (text: string): string =>
    [...patterns].reduce((result, source) => result.replace(new RegExp(source, "g"), IGNORED), text);
  return patterns.size > 0 && blanked(before) === blanked(after) ? [...patterns] : undefined;
}

/** The texts agree from `from` up to `at`. Those positions are in the first, and `shift` leads to the second's. */
function valueAround(
  [before, after]: readonly [string, string],
  { from, at, shift }: { from: number; at: number; shift: number },
  key: string,
): Found | undefined {
  finders ??= SHAPES.map(({ source }) => new RegExp(STARTS + source + ENDS, "y"));
  for (const [index, finder] of finders.entries()) {
    const valueAt = (text: string, start: number): string | undefined => {
      finder.lastIndex = start;
      return finder.exec(text)?.[0];
    };
    for (let start = Math.max(from, at - LONGEST_VALUE); start <= at; start++) {
      const [one, other] = [valueAt(before, start), valueAt(after, start + shift)];
      if (one === undefined || other === undefined || one === other) continue;
      const shape = SHAPES[index];
      const label = (start < LABEL_LENGTH ? `${key} ` : "") + before.slice(Math.max(0, start - LABEL_LENGTH), start);
      const changed = { values: [one, other], label } as const;
      if (!shape || shape.accepts?.(changed) === false) continue;
      return { at: start, lengths: [one.length, other.length], source: shape.narrowed?.(changed) ?? shape.source };
    }
  }
  return undefined;
}

/** A look-behind for the words before a value, back to any other value that varies. A number in them may yet vary. */
function contextOf(text: string, from: number, at: number): string {
  const start = Math.max(from, at - CONTEXT_LENGTH - IGNORED.length);
  const stretch = text.slice(start, at).split(IGNORED).at(-1) ?? "";
  let words = stretch.slice(-CONTEXT_LENGTH).replace(/^.*\n(?=.)/s, "");
  const isCutInWord = /\w\w/.test(text.slice(Math.max(0, at - words.length - 1), at - words.length + 1));
  if (isCutInWord) words = words.replace(/^\w+(?=\W+\w)/, "");
  const escaped = words
    .replace(/^[\udc00-\udfff]/, "")
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\d+/g, "\\d+")
    .replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
  if (at === 0) return "^";
  return escaped === "" ? "" : `(?<=${words.length === at ? "^" : ""}${escaped})`;
}
