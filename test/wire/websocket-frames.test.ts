import { expect, test } from "bun:test";
import fc from "fast-check";
import { codecs } from "../../src/runtime/codecs.ts";
import { encodeServerMessage, MessageReader } from "../../src/wire/websocket-frames.ts";

function read(hex) {
  const bytes = Buffer.from(hex.replaceAll(" ", ""), "hex");
  const summary = (messages) => messages.map(({ type, bytes: payload }) => `${type} ${Buffer.from(payload)}`);
  const whole = summary(new MessageReader(codecs).feed(bytes));
  const reader = new MessageReader(codecs);
  expect(summary([...bytes].flatMap((byte) => reader.feed(Uint8Array.of(byte))))).toEqual(whole);
  return whole;
}

// The frames are the examples of RFC 6455, section 5.7, and RFC 7692, section 7.2.3.
test.each([
  ["masked", "81 85 37fa213d 7f9f4d5158", ["text Hello"]],
  ["in fragments around a ping", "01 03 48656c 89 01 21 80 02 6c6f", ["ping !", "text Hello"]],
  ["compressed in fragments", "41 03 f248cd 80 04 c9c90700", ["text Hello"]],
  ["compressed against the one before", "c1 07 f248cdc9c90700 c1 05 f200110000", ["text Hello", "text Hello"]],
  ["compressed with a final block", "c1 08 f348cdc9c9070000", ["text Hello"]],
])("reads a message %s", (_, hex, messages) => {
  expect(read(hex)).toEqual(messages);
});

test.each([
  ["80 00", "out of place"],
  ["01 00 81 00", "out of place"],
  ["83 00", "unknown opcode"],
  ["a1 00", "unknown extension"],
  ["89 7e 0100", "control frame"],
  ["82 7f 7fffffffffffffff", "over the limit"],
])("refuses %s", (hex, cause) => {
  expect(() => read(hex)).toThrow(cause);
});

test("reads back what it encodes, at every size of length and under any split", () => {
  const sizes = fc.array(fc.constantFrom(0, 1, 125, 126, 65_535, 65_536), { maxLength: 4 });
  const property = fc.property(sizes, fc.nat(), (lengths, pick) => {
    const messages = lengths.map((length) => ({ type: "binary", bytes: new Uint8Array(length).fill(length) }));
    const bytes = new Uint8Array(Buffer.concat(messages.map(encodeServerMessage)));
    const [reader, cut] = [new MessageReader(codecs), pick % (bytes.length + 1)];
    expect([...reader.feed(bytes.subarray(0, cut)), ...reader.feed(bytes.subarray(cut))]).toEqual(messages);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});
