import { expect } from "bun:test";
import { Http1Parser } from "../../src/wire/http1-parser.ts";

export const latin1 = (bytes) => Buffer.from(bytes).toString("latin1");

/** Feeds the text cut at the given offsets, and sums up what came out in a way that doesn't depend on the cuts. */
export function parse(text, responseTo, cuts = []) {
  const parser = new Http1Parser(responseTo);
  const bytes = Buffer.from(text, "latin1");
  const seen = { responses: [], chunks: [], last: undefined, leftover: "" };
  const edges = [0, ...cuts.toSorted((a, b) => a - b), bytes.length];
  let chunkIsOpen = false;
  for (let index = 1; index < edges.length; index++) {
    const piece = bytes.subarray(edges[index - 1], edges[index]);
    if (parser.done) {
      seen.leftover += latin1(piece);
      continue;
    }
    for (const part of parser.feed(piece)) {
      if (part.kind === "response") seen.responses.push(part);
      else if (part.kind !== "data") seen.last = part;
      else {
        seen.chunks.push((chunkIsOpen ? seen.chunks.pop() : "") + latin1(part.bytes));
        chunkIsOpen = part.rest > 0 || !/chunked/i.test(text);
      }
    }
    seen.leftover += latin1(parser.leftover);
  }
  if (seen.last?.kind === "failure") seen.leftover = "";
  return { ...seen, request: parser.request };
}

export function parseBothWays(text, responseTo) {
  const whole = parse(text, responseTo);
  expect(parse(text, responseTo, [...Array(text.length).keys()])).toEqual(whole);
  return whole;
}
