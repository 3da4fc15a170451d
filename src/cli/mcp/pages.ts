// Every answer is one page of a text. The text is made again for each request, so the server holds no cursor.
import { concatBytes, encodeUtf8, hexOf, looksBinary } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { type Line, printable, unicodeEscape, unstyled } from "../../model/printable.ts";
import { counted } from "../../model/wording.ts";
import type { ToolAnswer } from "./tool.ts";

/** Bytes, which follow the count of tokens more closely than characters do in scripts such as Chinese. */
export const PAGE_BYTES = 8000;
/** Pages are counted only this far past the wanted one, so that a huge body's first page comes at once. */
const MOST_PAGES_AHEAD = 1000;
const NEWLINE = 0x0a;
/** Tag characters spell text that a model reads and a person can't see. Half a surrogate pair breaks some clients' JSON. */
const UNSAFE = /[\u{e0000}-\u{e007f}\p{Surrogate}]/gu;

export interface Paging {
  readonly page?: number | undefined;
  readonly find?: string | undefined;
}

/** One page of a text that `visible` has passed, under a heading that says which. */
export function onePage(heading: string, text: Iterable<string>, { page = 1, find }: Paging): ToolAnswer {
  if (page === 0) throw new CodeInstancesError("usage", "pages count from 1");
  const wanted = find?.toLowerCase();
  let chosen: { number: number; text: string } | undefined;
  let [count, previous, isCounted] = [0, "", true];
  for (const current of pagesOf(text)) {
    count++;
    const isCandidate = page === -1 || (!chosen && count >= page);
    if (isCandidate && (!wanted || endsIn(current, previous, wanted))) chosen = { number: count, text: current };
    previous = current;
    isCounted = page === -1 || !chosen || count < chosen.number + MOST_PAGES_AHEAD;
    if (!isCounted) break;
  }
  if (page > count)
    throw new CodeInstancesError("usage", `there is no page ${page}: this has ${counted(count, "page")}`);
  if (!chosen) return [`${heading}; no page${page > 1 ? ` from ${page} on` : ""} holds that text`, ""];
  const next = chosen.number < count ? `; ask for page ${chosen.number + 1} to read on` : "";
  const place = count > 1 ? `; page ${chosen.number} of ${isCounted ? "" : "at least "}${count}${next}` : "";
  return [heading + place, chosen.text];
}

/** Whether a text in lower case ends in this page. It may have begun in the one before. */
function endsIn(page: string, previous: string, wanted: string): boolean {
  return (previous.slice(previous.length - wanted.length + 1) + page).toLowerCase().includes(wanted);
}

/** End to end they are the whole text. An empty text has one. */
function* pagesOf(text: Iterable<string>): Generator<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let bytes: Uint8Array = new Uint8Array();
  let gathered = "";
  function* fullPages(): Generator<string> {
    [bytes, gathered] = [concatBytes([bytes, encodeUtf8(gathered)]), ""];
    while (bytes.length > PAGE_BYTES) {
      const end = pageEnd(bytes);
      yield decoder.decode(bytes.subarray(0, end));
      bytes = bytes.subarray(end);
    }
  }
  for (const piece of text) {
    gathered += piece;
    if (gathered.length > PAGE_BYTES) yield* fullPages();
  }
  yield* fullPages();
  yield decoder.decode(bytes);
}

/** After a line, unless that leaves half of the page empty. Otherwise after a whole character. */
function pageEnd(bytes: Uint8Array): number {
  const afterLine = bytes.subarray(0, PAGE_BYTES).lastIndexOf(NEWLINE) + 1;
  if (afterLine > PAGE_BYTES / 2) return afterLine;
  let end = PAGE_BYTES;
  while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return end;
}

/** Keeps line breaks and tabs, and spells out every other character that acts or hides. */
export function visible(text: string): string {
  return text.replace(/[^\n\t]+/g, printable).replace(UNSAFE, (found) => found.split("").map(unicodeEscape).join(""));
}

/** A line stays one line, whatever a run put in it. */
export function* textOfLines(lines: Iterable<Line>): Generator<string> {
  for (const line of lines) yield `${visible(printable(unstyled(line)))}\n`;
}

/** Bytes as text, or in hex if they begin as binary data does. */
export function pageOfBytes(what: string, bytes: () => Iterable<Uint8Array>, paging: Paging): ToolAnswer {
  const [first] = bytes();
  if (!first) return onePage(`${what} is empty`, [], paging);
  const isBinary = looksBinary(first);
  function* text(): Generator<string> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    for (const piece of bytes()) {
      for (let at = 0; at < piece.length; at += PAGE_BYTES) {
        const part = piece.subarray(at, at + PAGE_BYTES);
        yield isBinary ? hexOf(part) : visible(decoder.decode(part, { stream: true }));
      }
    }
    yield decoder.decode();
  }
  return onePage(isBinary ? `${what}, which is binary, in hex` : what, text(), paging);
}
