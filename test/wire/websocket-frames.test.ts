import { expect, test } from "bun:test";
import { constants, deflateRawSync } from "node:zlib";
import { encodeServerMessage, MAX_MESSAGE_BYTES } from "../../src/wire/websocket-frames.ts";
import { fromHex, readBothWays, readerOf } from "./websocket.ts";

const read = (hex, sender?, extension?) => readBothWays(fromHex(hex), sender, extension);

// The frames are the examples of RFC 6455, section 5.7, and RFC 7692, section 7.2.3.
test.each([
  ["masked", "81 85 37fa213d 7f9f4d5158", ["text Hello"]],
  ["in fragments around a ping", "01 03 48656c 89 01 21 80 02 6c6f", ["ping !", "text Hello"]],
  ["compressed in fragments", "41 03 f248cd 80 04 c9c90700", ["text Hello"]],
  ["compressed against the one before", "c1 07 f248cdc9c90700 c1 05 f200110000", ["text Hello", "text Hello"]],
  ["compressed with a final block", "c1 08 f348cdc9c9070000", ["text Hello"]],
])("reads a message %s", (_, hex, messages) => {
  expect(read(hex).messages).toEqual(messages);
});

test.each([
  ["80 00", "out of place"],
  ["01 00 81 00", "out of place"],
  ["83 00", "unknown opcode"],
  ["a1 00", "unknown extension"],
  ["03 00", "unknown opcode"],
  ["c9 00", "unknown extension"],
  ["41 00 c0 00", "unknown extension"],
  ["09 00", "control frame"],
  ["89 7e 0100", "control frame"],
  ["82 7f 7fffffffffffffff", "over the limit"],
])("refuses %s", (hex, cause) => {
  expect(read(hex).cause).toContain(cause);
});

test("refuses a server's masked frame, and compression that wasn't agreed", () => {
  expect(read("81 80 37fa213d", "server").cause).toContain("masked");
  expect(read("c1 07 f248cdc9c90700", "server", "x-other").cause).toContain("unknown extension");
});

test("gives the messages before a fault, and every byte that they don't account for", () => {
  const { messages, unread } = read("81 01 61 01 01 62 89 00 83 00 ff");
  expect([messages, unread]).toEqual([["text a", "ping "], "0101628300ff"]);
});

test("stops at a message that inflates past the limit, or never ends", () => {
  const bytes = deflateRawSync(Buffer.alloc(MAX_MESSAGE_BYTES + 1), { level: 1, finishFlush: constants.Z_SYNC_FLUSH });
  const bomb = encodeServerMessage({ type: "binary", bytes }).with(0, 0xc2);
  expect(readerOf().feed(bomb).fault.cause).toContain("expands to more than");
  expect(readerOf().feed(new Uint8Array(2_000_004).with(0, 1)).fault.cause).toContain("over the limit");
});

test("a short compressed message doesn't hold on to the window", () => {
  const reader = readerOf();
  reader.feed(encodeServerMessage({ type: "binary", bytes: deflateRawSync(Buffer.alloc(40_000)) }).with(0, 0xc2));
  expect(reader.feed(fromHex("c1 07 f248cdc9c90700")).messages[0].bytes.buffer.byteLength).toBe(5);
});
