// What stands in a file where a secret was. src/redact/placeholder-for.ts gives placeholders their shape.

/** In every placeholder, unless that has to be hexadecimal. By itself, it is the value of a credential header or field. */
export const REDACTED = "REDACTED";

/** Begins a placeholder that has to be hexadecimal. It is meant to be read as "secreted". */
export const HEX_MARK = "5ec2e7ed";

export function holdsPlaceholder(text: string): boolean {
  return text.includes(REDACTED) || text.includes(HEX_MARK);
}

/** For the value of a secret variable. On replay the variable is set to this, so the program sends it again. */
export function variablePlaceholder(name: string): string {
  return `${REDACTED}_${name.replace(/\W/g, "_")}_`;
}

/** For a match of the user's own pattern. The pattern may itself be the secret, so only the match's size is kept. */
export function patternPlaceholder(byteCount: number): string {
  return `${REDACTED}-${byteCount}-`;
}

/**
 * For a password that is also a word, in text where the program may have meant the word. A replay that doesn't know the
 * password can tell the word by its size and two digits of its check, which thousands of other words share.
 */
export function wordPlaceholder(placeholder: string, word: Uint8Array): string {
  return `${placeholder}-${word.length}-${checkOf(word, 2)}-`;
}

/** What `patternPlaceholder` and `wordPlaceholder` make: places where a replay may have text that the file lacks. */
export const GAP = /REDACTED-(?<size>\d{1,9})-|(?<variable>REDACTED_\w+_)-(?<wordSize>\d{1,3})-(?<check>[\da-f]{2})-/g;

/**
 * Up to eight hex digits of a value's hash: enough to notice that it has changed, and too few to tell what it was.
 * The hash is FNV-1a, since hash-wasm's can't be had without waiting, and so few digits need no strength.
 */
export function checkOf(bytes: Uint8Array, digits: number): string {
  let hash = 0x811c9dc5;
  for (const byte of bytes) hash = Math.imul(hash ^ byte, 0x01000193);
  // The upper digits depend least on the last bytes, so the lower ones are taken.
  return ((hash ^ (hash >>> 16)) >>> 0).toString(16).padStart(8, "0").slice(-digits);
}
