// Commands and replies as redis-cli takes and prints them. What comes in is byte text.
import { encodeLatin1, textOf } from "../../model/bytes.ts";
import { isError, type Value } from "../../wire/redis/values.ts";

const LABELS: Readonly<Record<string, string>> = { ":": "integer", ",": "double", "(": "big number" };
/** The format of a verbatim string, such as `txt:`. */
const FORMAT_LENGTH = 4;

/** The text that the bytes spell, or undefined if they are binary. */
export function readable(bytes: string): string | undefined {
  return /^[ -~\t\r\n]*$/.test(bytes) ? bytes : textOf(encodeLatin1(bytes));
}

/** `isCut` is for a string whose end is missing, perhaps in the middle of a character. */
export function quoted(bytes: string, isCut = false): string {
  const text = readable(isCut ? bytes.replace(/[\xc0-\xff][\x80-\xbf]{0,3}$/, "") : bytes);
  const escaped = (sign: string): string =>
    /["\\]/.test(sign) ? `\\${sign}` : `\\x${sign.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text === undefined ? `"${bytes.replace(/[^ -~]|["\\]/g, escaped)}"` : JSON.stringify(text);
}

/** In quotes only where it needs them. JSON is spared its backslashes. */
export function spellWord(bytes: string, isCut = false): string {
  const text = readable(bytes);
  if (text !== undefined && /^[^\s"'\\\p{Cc}]+$/u.test(text)) return text;
  return text?.includes('"') && !/['\p{Cc}]/u.test(text) ? `'${text}'` : quoted(bytes, isCut);
}

export function spellCommand(words: readonly string[], isCut = false): string {
  return words.map((word, index) => spellWord(word, isCut && index === words.length - 1)).join(" ");
}

/** A string's own bytes. */
export function contentOf({ type, text }: Value): string {
  return type === "=" ? text.slice(FORMAT_LENGTH) : text;
}

export function spellValue(value: Value): string {
  const { type, text, items, size } = value;
  if (items) return items.length === 0 && !size ? "(empty)" : spellItems(type, items);
  if (isError(value)) return `(error) ${readable(text) ?? quoted(text)}`;
  if (type === "_") return "(nil)";
  if (type === "#") return text === "t" ? "(true)" : "(false)";
  if (LABELS[type]) return `(${LABELS[type]}) ${text}`;
  return (type === "$" ? undefined : readable(contentOf(value))) ?? quoted(contentOf(value), text.length < (size ?? 0));
}

function spellItems(type: string, items: readonly Value[]): string {
  const step = type === "%" ? 2 : 1;
  const lines: string[] = [];
  for (let at = 0; at < items.length; at += step) {
    const number = `${at / step + 1}${type === "%" ? "#" : ")"} `;
    const entry = items
      .slice(at, at + step)
      .map(spellValue)
      .join(" => ");
    lines.push(number + entry.replaceAll("\n", `\n${" ".repeat(number.length)}`));
  }
  return lines.join("\n");
}
