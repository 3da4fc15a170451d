// Text from a run may hold anything. These make it safe to show in a terminal, a log or a report.
import { formatCommand } from "./layout.ts";

/** Control characters, and the marks that reorder or break a line of text. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export interface Styled {
  readonly text: string;
  readonly style: "removed" | "added" | "strong" | "faint";
}

/** Styles only add to a line: it must read as well without them. */
export type Line = string | readonly (string | Styled)[];

/** One line of text that a terminal can only display. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character));
}

export function printableJson(value: unknown, indent = 2): string {
  return JSON.stringify(value, null, indent).replace(UNPRINTABLE, (found) =>
    found === "\n" ? found : unicodeEscape(found),
  );
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function unstyled(line: Line): string {
  return typeof line === "string"
    ? line
    : line.map((piece) => (typeof piece === "string" ? piece : piece.text)).join("");
}

/** Within plain quotes, a shell wouldn't read back the escape that a line break is printed as. */
export function quoted(word: string): string {
  return printable(word) === word ? formatCommand([word]) : `$'${printable(word.replace(/['\\]/g, "\\$&"))}'`;
}
