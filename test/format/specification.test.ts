// A second reader, written from docs/format.md. That reader shares no code with src/, not even the MessagePack library.
import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { inflateRawSync } from "node:zlib";
import { FEATURES } from "../../src/protocols/features.ts";
import { conversations, SAMPLE, write } from "./instances.ts";

function unpack(bytes: Buffer) {
  let at = 0;
  const take = (size) => {
    at += size;
    return bytes.subarray(at - size, at);
  };
  const number = (size) => take(size).reduce((sum, byte) => sum * 256 + byte, 0);
  const array = (count) => Array.from({ length: count }, value);
  const map = (count) => Object.fromEntries(Array.from({ length: count }, () => array(2)));
  function value() {
    const type = number(1);
    if (type < 0x80) return type;
    if (type < 0x90) return map(type - 0x80);
    if (type < 0xa0) return array(type - 0x90);
    if (type < 0xc0) return take(type - 0xa0).toString();
    if (type === 0xc0) return null;
    if (type === 0xc2 || type === 0xc3) return type === 0xc3;
    if (type >= 0xc4 && type <= 0xc6) return take(number(1 << (type - 0xc4)));
    if (type === 0xcb) return take(8).readDoubleBE();
    if (type >= 0xcc && type <= 0xcf) return number(1 << (type - 0xcc));
    if (type >= 0xd9 && type <= 0xdb) return take(number(1 << (type - 0xd9))).toString();
    if (type === 0xdc || type === 0xdd) return array(number(2 << (type - 0xdc)));
    if (type === 0xde || type === 0xdf) return map(number(2 << (type - 0xde)));
    throw new Error(`unexpected type ${type}`);
  }
  return value();
}

function decodeBlock(block, offset, blocks) {
  if (Buffer.isBuffer(block)) return { literal: block, decoded: block, depth: 0, form: "bin" };
  const literal = block.literal ?? inflateRawSync(block.deflated);
  const pieces = [];
  let used = 0;
  let depth = 0;
  for (let index = 0; index < block.copies.length; index += 4) {
    const [gap, distance, start, length] = block.copies.slice(index, index + 4);
    const source = blocks.get(offset - distance);
    pieces.push(literal.subarray(used, used + gap));
    pieces.push((block.direct ? source.literal : source.decoded).subarray(start, start + length));
    used += gap;
    depth = Math.max(depth, block.direct ? 1 : source.depth + 1);
  }
  const decoded = Buffer.concat([...pieces, literal.subarray(used)]);
  expect([decoded.length, depth <= 32]).toEqual([block.size, true]);
  return { literal, decoded, depth, form: `${block.direct ? "direct " : ""}${block.literal ? "literal" : "deflated"}` };
}

function readBySpecification(file: Buffer) {
  expect(file.toString("latin1", 0, 16)).toBe("\x89CodeInstance\n\0\x02");
  const events = [];
  const blocks = new Map();
  for (let offset = 16; ; offset += 4 + file.readUInt32BE(offset)) {
    const frame = unpack(file.subarray(offset + 4, offset + 4 + file.readUInt32BE(offset)));
    if (frame.kind === "seal") {
      const id = `sha256:${createHash("sha256").update(file.subarray(0, offset)).digest("hex")}`;
      const place = Buffer.from(offset.toString(16).padStart(16, "0"), "hex").toString("latin1");
      expect(file.toString("latin1", offset)).toBe(
        `\0\0\0\x67\x83\xa4kind\xa4seal\xa6offset\xcf${place}\xa2id\xd9\x47${id}`,
      );
      return { events, forms: new Set([...blocks.values()].map((block) => block.form)) };
    }
    if (frame.bytes) {
      blocks.set(offset, decodeBlock(frame.bytes, offset, blocks));
      frame.bytes = new Uint8Array(blocks.get(offset).decoded);
    }
    events.push(frame);
  }
}

test("the specification is enough to read every kind of frame and form of block", async () => {
  const forms = [];
  for (const events of [SAMPLE, [...conversations(90)]]) {
    const found = readBySpecification(Buffer.from(await write(events)));
    expect(found.events).toEqual(events);
    forms.push(...found.forms);
  }
  expect(new Set(forms)).toEqual(new Set(["bin", "literal", "deflated", "direct literal", "direct deflated"]));
});

test("the specification names every kind, field and feature", () => {
  const page = readFileSync(new URL("../../docs/format.md", import.meta.url), "utf8");
  const names = [...SAMPLE.flatMap((event) => [event.kind, ...Object.keys(event)]), "requires", ...FEATURES];
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
