// A string's size comes before it, and redaction can change that size. So a file holds a long string in RESP3's chunks,
// which need no size in advance. Clients don't read those, so a replay gives the string its size again.
import { RespScanner, type RespVisitor } from "./scanner.ts";

export const LAST_CHUNK = ";0\r\n";

/** How a string in chunks begins. */
export function chunkedHead(type: string): string {
  return `${type}?\r\n`;
}

/** The size of each string in chunks. One that was cut short is given a byte more than it has, and so stays unfinished. */
export function chunkedSizes(texts: Iterable<string>): number[] {
  const sizes: number[] = [];
  const scanner = new RespScanner();
  let size: number | undefined;
  const visitor: RespVisitor = {
    line(): void {},
    open(_, known): void {
      size = known === undefined ? 0 : undefined;
    },
    content({ length }): void {
      if (size !== undefined) size += length;
    },
    close(): void {
      if (size !== undefined) sizes.push(size);
      size = undefined;
    },
  };
  for (const text of texts) scanner.scanAll(text, visitor);
  return size === undefined ? sizes : [...sizes, size + 1];
}

/** Gives a function that rewrites the same texts, one after the other, with every string in one piece. */
export function unchunker(sizes: readonly number[]): (text: string) => string {
  const scanner = new RespScanner();
  let [output, next] = ["", 0];
  const visitor: RespVisitor = {
    line(type, text): void {
      output += `${type}${text}\r\n`;
    },
    open(type, size): void {
      output += `${type}${size ?? sizes[next++]}\r\n`;
    },
    content(text): void {
      output += text;
    },
    close(): void {
      output += "\r\n";
    },
  };
  return (text) => {
    output = "";
    scanner.scanAll(text, visitor);
    return output;
  };
}
