import { expect, test } from "bun:test";
import fc from "fast-check";
import { encodeServerMessage } from "../../src/wire/websocket-frames.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";
import { fromHex, readBothWays, readerOf } from "./websocket.ts";

test("reads back what it encodes, at every size of length and under any split", () => {
  const sizes = fc.array(fc.constantFrom(0, 1, 125, 126, 65_535, 65_536), { maxLength: 4 });
  const property = fc.property(sizes, fc.nat(), (lengths, pick) => {
    const messages = lengths.map((length) => ({ type: "binary", bytes: new Uint8Array(length).fill(length) }));
    const bytes = new Uint8Array(Buffer.concat(messages.map(encodeServerMessage)));
    const [reader, cut] = [readerOf("server"), pick % (bytes.length + 1)];
    expect([...reader.feed(bytes.subarray(0, cut)).messages, ...reader.feed(bytes.subarray(cut)).messages]).toEqual(
      messages,
    );
  });
  fc.assert(property, fuzzSettings(3, 60));
});

const FRAMES = [
  "81 85 37fa213d 7f9f4d5158",
  "01 03 48656c 89 01 21 80 02 6c6f",
  "41 03 f248cd 80 04 c9c90700",
  "c1 07 f248cdc9c90700 c1 05 f200110000",
  "82 7e 0002 0001",
  "82 7f 0000000000000001 00",
  "88 02 03e8",
].map(fromHex);

test("mangled frames read the same whole and byte by byte, and a fault has a cause", () => {
  const streams = mangled(fc.array(fc.constantFrom(...FRAMES), { minLength: 1, maxLength: 4 }).map(Buffer.concat));
  const causes = new Set();
  const property = fc.property(streams, fc.constantFrom("client", "server"), (bytes, sender) => {
    causes.add(readBothWays(bytes, sender).cause);
  });
  fc.assert(property, fuzzSettings(4, 1500));
  expect(causes.delete(undefined)).toBe(true);
  expect(causes.size).toBeGreaterThan(5);
  // The others are zlib's.
  for (const cause of causes) expect(cause).toMatch(/WebSocket|^invalid |^too many /);
});
