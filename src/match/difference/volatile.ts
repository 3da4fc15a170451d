import type { Edit } from "./word-edits.ts";

/** Values that vary by themselves, and can be found in a longer text without hiding anything else. */
const PATTERNS = [
  String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*`,
  String.raw`\d{4}-\d\d-\d\d`,
  String.raw`\d\d:\d\d:\d\d[\d.]*`,
  "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
];
/** Only as a whole value: a Unix time, or a token of letters and digits. */
const WHOLE = /^(?:1\d{9}(?:\d{3}){0,3}(?:\.\d+)?|(?=.*\d)(?:[a-z]+[-_][a-z\d]{8,64}|(?=.*[a-z])[a-z\d]{12,64}))$/i;
/** Such as a model's: its date is a version. */
const DATED_NAME = /^[a-z][\w.-]*-\d{4}-\d\d-\d\d$/i;
/** A rule that named these would hide every prompt. */
const PROSE = /\b(?:content|text|input|output|prompt|arguments)$/;
const LONGEST_VALUE = 80;
/** Wider than the above, since it only ranks requests by likeness and never lets one match. */
const VARYING = new RegExp(
  [
    ...PATTERNS.map((source) => source.replaceAll("[0-9a-f]", "[0-9a-fA-F]")),
    // A clock time, and a date as people write it.
    String.raw`\d\d?:\d\d(?::\d\d)?(?:\s?[AP]M)?|\d{1,4}/\d\d?/\d{1,4}`,
    // A token in which letters follow digits, as they don't in a name such as `Base64`.
    String.raw`\b(?=\w{8})\w{0,64}\d[A-Za-z][\w-]*`,
    // A Unix time or a random number, also as `canonicalNumber` spells them.
    String.raw`\d{5,}(?:\.\d+)?(?:e-?\d+)?`,
  ].join("|"),
  "g",
);

/** An `--ignore` rule for edits that only swap one time or id for another. `rule` names the whole value. */
export function ignoreRuleFor(rule: string | undefined, before: string, edits: readonly Edit[]): string | undefined {
  const [first] = edits;
  if (!first || edits.some(({ removed }) => DATED_NAME.test(removed))) return undefined;
  if (rule !== undefined && !PROSE.test(rule) && edits.length === 1 && before.length <= LONGEST_VALUE) {
    const values = [before, applied(before, first, 0)];
    const alone = (pattern: string): boolean => values.every((text) => new RegExp(`^${pattern}[Z\\d:+-]*$`).test(text));
    if (values.every((text) => WHOLE.test(text)) || PATTERNS.some(alone)) return rule;
  }
  const hidesAll = (sources: readonly string[]): boolean =>
    sources.length > 0 && edits.every((edit) => isHiddenBy(new RegExp(sources.join("|"), "g"), before, edit));
  const single = PATTERNS.find((source) => hidesAll([source]));
  if (single) return `/${single}/`;
  if (!hidesAll(PATTERNS)) return undefined;
  // One text may hold both a time and an id. The rule has only the patterns that it needs.
  const needed = PATTERNS.reduceRight<readonly string[]>((kept, source) => {
    const others = kept.filter((other) => other !== source);
    return hidesAll(others) ? others : kept;
  }, PATTERNS);
  return `/${needed.join("|")}/`;
}

/** A text without its times and ids, and those by themselves. */
export function splitVarying(text: string): { steady: string; varying: string } {
  const found: string[] = [];
  const steady = text.replace(VARYING, (value) => {
    found.push(value);
    return " ";
  });
  return { steady, varying: found.join(" ") };
}

function isHiddenBy(pattern: RegExp, text: string, edit: Edit): boolean {
  const from = Math.max(0, edit.at - LONGEST_VALUE);
  const around = text.slice(from, edit.at + edit.removed.length + LONGEST_VALUE);
  return around.replace(pattern, "\0") === applied(around, edit, from).replace(pattern, "\0");
}

function applied(text: string, { at, removed, added }: Edit, offset: number): string {
  return text.slice(0, at - offset) + added + text.slice(at - offset + removed.length);
}
