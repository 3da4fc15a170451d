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

/** An `--ignore` rule for edits that only swap one time or id for another. `rule` names the whole value. */
export function ignoreRuleFor(rule: string | undefined, before: string, edits: readonly Edit[]): string | undefined {
  const [first] = edits;
  if (!first || edits.some(({ removed }) => DATED_NAME.test(removed))) return undefined;
  if (rule !== undefined && !PROSE.test(rule) && edits.length === 1 && before.length <= LONGEST_VALUE) {
    const values = [before, applied(before, first, 0)];
    const alone = (pattern: string): boolean => values.every((text) => new RegExp(`^${pattern}[Z\\d:+-]*$`).test(text));
    if (values.every((text) => WHOLE.test(text)) || PATTERNS.some(alone)) return rule;
  }
  const pattern = PATTERNS.find((source) => edits.every((edit) => isHiddenBy(new RegExp(source, "g"), before, edit)));
  return pattern && `/${pattern}/`;
}

function isHiddenBy(pattern: RegExp, text: string, edit: Edit): boolean {
  const from = Math.max(0, edit.at - LONGEST_VALUE);
  const around = text.slice(from, edit.at + edit.removed.length + LONGEST_VALUE);
  return around.replace(pattern, "\0") === applied(around, edit, from).replace(pattern, "\0");
}

function applied(text: string, { at, removed, added }: Edit, offset: number): string {
  return text.slice(0, at - offset) + added + text.slice(at - offset + removed.length);
}
