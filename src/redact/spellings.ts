import { decodeLatin1, encodeUtf8 } from "../model/bytes.ts";

/** For each character of a secret, the ways to write it, as byte text. */
export type Spellings = readonly (readonly string[])[];

const known = new Map<string, readonly string[]>();
/** JSON inside a JSON string, and so on. */
const JSON_DEPTH = 3;

/** Raw, JSON-escaped and percent-encoded. Encoders differ in what they escape, but all leave letters and digits. */
export function spellingsOf(character: string): readonly string[] {
  const spellings = known.get(character) ?? (/[a-z\d]/i.test(character) ? [character] : escapesOf(character));
  known.set(character, spellings);
  return spellings;
}

function escapesOf(character: string): string[] {
  const hex = (code: number, width: number): string => code.toString(16).padStart(width, "0");
  const units = character.split("").map((unit) => hex(unit.charCodeAt(0), 4));
  const forms = new Set([
    character,
    `\\u${units.join("\\u")}`,
    `\\u${units.join(" ").toUpperCase().replace(" ", "\\u")}`,
  ]);
  if (character === "/") forms.add("\\/").add("\\\\\\/");
  for (let depth = 0; depth < JSON_DEPTH; depth++)
    for (const form of [...forms]) forms.add(JSON.stringify(form).slice(1, -1));
  const percent = Array.from(encodeUtf8(character), (byte) => `%${hex(byte, 2)}`).join("");
  for (const form of [percent, percent.toUpperCase()]) forms.add(form).add(form.replaceAll("%", "%25"));
  if (/["\\\n]/.test(character)) forms.add(encodeURIComponent(JSON.stringify(character).slice(1, -1)));
  if (character === " ") forms.add("+").add("%2B");
  if (character === "\n") forms.add("\r\n");
  return [...forms].map((form) => decodeLatin1(encodeUtf8(form)));
}

/** A placeholder keeps a secret's padding and separators. Where those were percent-encoded, so are the placeholder's. */
export function spelledLike(written: string, placeholder: string): string {
  return placeholder.replace(
    /[=:|]/g,
    (sign) => new RegExp(`%(?:25)?${sign.charCodeAt(0).toString(16)}`, "i").exec(written)?.[0] ?? sign,
  );
}

export interface Reading {
  /** Where the longest whole spelling ends. */
  readonly end: number | undefined;
  /** The text ended in the middle of one. */
  readonly cutShort: boolean;
}

/** Follows every spelling at once, since some are prefixes of others. */
export function readSpelled(spellings: Spellings, text: string, start: number): Reading {
  let positions = [start];
  let cutShort = false;
  for (const forms of spellings) {
    const only = positions.length === 1 && forms.length === 1 ? forms[0] : undefined;
    if (only?.length === 1) {
      // Letters and digits, which are most of a secret.
      const position = positions[0] ?? 0;
      if (text[position] !== only) return { end: undefined, cutShort: cutShort || position === text.length };
      positions[0] = position + 1;
      continue;
    }
    const next: number[] = [];
    for (const position of positions) {
      for (const form of forms) {
        const end = position + form.length;
        if (end > text.length) cutShort ||= form.startsWith(text.slice(position));
        else if (text.startsWith(form, position) && !next.includes(end)) next.push(end);
      }
    }
    if (next.length === 0) return { end: undefined, cutShort };
    positions = next;
  }
  return { end: Math.max(...positions), cutShort };
}
