import { expect, test } from "bun:test";
import fc from "fast-check";
import { encodeFrame, FrameParser, MAX_FRAME_BYTES, textFrame } from "../../src/wire/command-frames.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";

const frames = fc.array(
  fc.record({ kind: fc.constantFrom("stdin", "stdout", "exit", "eof"), bytes: fc.uint8Array({ maxLength: 40 }) }),
  { maxLength: 6 },
);
const encoded = (all) => new Uint8Array(Buffer.concat(all.map(encodeFrame)));

function parsed(pieces) {
  const parser = new FrameParser();
  const found = pieces.flatMap((piece) => parser.feed(piece)).map(({ kind, bytes }) => [kind, [...bytes]]);
  return { found, problem: parser.problem };
}

const byteByByte = (bytes) => Array.from(bytes, (byte) => Uint8Array.of(byte));

test("a frame is its kind, its length and its bytes", () => {
  expect([...encodeFrame(textFrame("stderr", "no"))]).toEqual([2, 0, 0, 0, 2, 110, 111]);
});

test("frames come back as they were sent, whole and byte by byte", () => {
  fc.assert(
    fc.property(frames, (sent) => {
      const wanted = { found: sent.map(({ kind, bytes }) => [kind, [...bytes]]), problem: undefined };
      expect([parsed([encoded(sent)]), parsed(byteByByte(encoded(sent)))]).toEqual([wanted, wanted]);
    }),
    fuzzSettings(1, 200),
  );
});

test("a frame that is too long or of no kind ends the stream at its head", () => {
  const tooLong = Buffer.from([1, 0, 0, 0, 0]);
  tooLong.writeUInt32BE(MAX_FRAME_BYTES + 1, 1);
  const good = encodeFrame(textFrame("eof"));
  expect(parsed([good, tooLong, good])).toEqual({ found: [["eof", []]], problem: expect.stringContaining("too long") });
  expect(parsed([Buffer.from("HTTP/1.1 407")]).problem).toContain("no kind of frame");
});

test("fuzz: damaged bytes read the same however they are cut", () => {
  fc.assert(
    fc.property(mangled(frames.map(encoded)), (bytes) => {
      expect(parsed(byteByByte(bytes))).toEqual(parsed([bytes]));
    }),
    fuzzSettings(2, 500),
  );
});
