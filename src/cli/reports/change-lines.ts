import { type Change, type Excerpt, MOST_CHANGES } from "../../model/change.ts";
import { type Line, unicodeEscape } from "../../model/printable.ts";
import type { OutputDifference } from "../../model/report.ts";
import { counted } from "../../model/wording.ts";

const INVISIBLE = /(?! )[\p{Z}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const MIXED_ALPHABETS = /[a-z][\p{sc=Cyrillic}\p{sc=Greek}]|[\p{sc=Cyrillic}\p{sc=Greek}][a-z]/iu;
const MARKS = { removed: ["[-", "-]"], added: ["{+", "+}"] } as const;

export function indented(lines: readonly Line[]): Line[] {
  return lines.map((line) => (typeof line === "string" ? `  ${line}` : ["  ", ...line]));
}

/** Each path with its words marked as `git diff --word-diff` marks them. Times and ids come last. */
export function changeLines(changes: readonly Change[], most: number): Line[] {
  const ordered = changes.toSorted((a, b) => Number(a.ignore !== undefined) - Number(b.ignore !== undefined));
  const lines = ordered.slice(0, most).flatMap(linesOf);
  const rest = ordered.slice(most).map(({ path }) => path);
  if (rest.length === 0) return lines;
  const count = `${changes.length >= MOST_CHANGES ? "at least " : ""}${counted(rest.length, "more change")}`;
  return [...lines, `and ${count}: ${rest.slice(0, 2).join(", ")}${rest.length > 2 ? ", …" : ""}`];
}

export function outputLines(
  { recorded, actual }: Omit<OutputDifference, "line">,
  labels: readonly [string, string],
): Line[] {
  const quoted = (text: string | null): string =>
    text === null ? "(nothing more)" : escaped(JSON.stringify(text), INVISIBLE);
  return [
    [labels[0], { text: quoted(recorded), style: "removed" }],
    [labels[1], { text: quoted(actual), style: "added" }],
  ];
}

function linesOf({ path, kind, items, excerpts, morePlaces, ignore }: Change): Line[] {
  const what = items ? `${counted(items, "item")} ${kind}` : kind;
  const remark = kind !== "changed" ? ` (${what})` : ignore ? " (looks like a time or an id)" : "";
  return [
    [{ text: escaped(path, INVISIBLE), style: "strong" }, remark],
    ...indented(excerpts.map((excerpt) => excerptLine(excerpt, kind === "changed"))),
    ...(morePlaces ? [`  and in ${counted(morePlaces, "more place")}`] : []),
  ];
}

function excerptLine(excerpt: Excerpt, isEdit: boolean): Line {
  return excerpt.map(({ kind, text }, index) => {
    if (kind === "same") return text;
    const other = excerpt[kind === "removed" ? index + 1 : index - 1];
    const shown = isEdit ? visible(text, other?.kind === "same" ? undefined : other?.text) : escaped(text, INVISIBLE);
    return { text: MARKS[kind].join(shown), style: kind };
  });
}

/** Spells out whatever would make a change look like none. */
function visible(text: string, counterpart = ""): string {
  const squeezed = (words: string): string => words.replace(/\s/g, "");
  const onlySpace = squeezed(text) === squeezed(counterpart);
  const lookalike =
    !onlySpace && (text.normalize("NFKC") === counterpart.normalize("NFKC") || MIXED_ALPHABETS.test(text));
  const spelled = escaped(text.replaceAll("\\", "\\\\"), lookalike ? /[^\p{ASCII}]/gu : INVISIBLE);
  return onlySpace ? spelled.replaceAll(" ", "·") : spelled;
}

function escaped(text: string, pattern: RegExp): string {
  return text.replace(pattern, (found) => found.split("").map(unicodeEscape).join(""));
}
