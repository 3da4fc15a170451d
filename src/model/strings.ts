import type { Codecs } from "./codecs.ts";

const BLOCK = 1024;
const LONGEST_KEY = 128;

export function sharedLength(a: string, fromA: number, b: string, fromB: number): number {
  const limit = Math.min(a.length - fromA, b.length - fromB);
  let length = 0;
  const block = (text: string, from: number): string => text.slice(from + length, from + length + BLOCK);
  while (length + BLOCK <= limit && block(a, fromA) === block(b, fromB)) length += BLOCK;
  while (length < limit && a.charCodeAt(fromA + length) === b.charCodeAt(fromB + length)) length++;
  return length;
}

/** A piece that was cut from a text keeps all of that text in memory. This copy of it doesn't. */
export function detached(piece: string): string {
  return structuredClone(piece);
}

/** Stands for a text in a map or a set, which then needn't hold a long one. */
export function keyFor(codecs: Pick<Codecs, "sha256">, text: string): string {
  return text.length > LONGEST_KEY ? codecs.sha256().update(text).digest() : `=${text}`;
}

/** The source of a regular expression that matches just this text. It isn't for the `u` flag, which refuses needless escapes. */
export function literalPattern(text: string): string {
  return text.replace(/\W/g, "\\$&");
}
