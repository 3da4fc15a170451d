import { expect } from "bun:test";
import { codecs } from "../../src/runtime/codecs.ts";
import { MessageReader } from "../../src/wire/websocket-frames.ts";

export const fromHex = (hex) => Buffer.from(hex.replaceAll(" ", ""), "hex");

export function readerOf(sender = "client", extension = "permessage-deflate; server_max_window_bits=10") {
  return new MessageReader(codecs, sender, [["Sec-WebSocket-Extensions", extension]]);
}

/** Checks that the input reads the same whole and byte by byte. `unread` is hexadecimal. */
export function readBothWays(bytes, sender?, extension?) {
  const read = (pieces) => {
    const reader = readerOf(sender, extension);
    const seen = { messages: [], cause: undefined, unread: "" };
    for (const piece of pieces) {
      const { messages, fault } = seen.cause ? { messages: [], fault: { ...seen, bytes: piece } } : reader.feed(piece);
      seen.messages.push(...messages.map(({ type, bytes: payload }) => `${type} ${Buffer.from(payload)}`));
      seen.cause = fault?.cause;
      seen.unread += Buffer.from(fault?.bytes ?? []).toString("hex");
    }
    return seen;
  };
  const whole = read([bytes]);
  expect(read([...bytes].map((byte) => Uint8Array.of(byte)))).toEqual(whole);
  return whole;
}
