import { expect, test } from "bun:test";
import { encodeFrame } from "../../src/format/frame.ts";
import { HEADER } from "../../src/format/header.ts";
import { concatBytes } from "../../src/model/bytes.ts";
import { sizeOf, stdioPieces } from "../../src/model/run.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { output, read, START, write } from "./instances.ts";

const MEGABYTE = new Uint8Array(1024 * 1024).fill(97);

/** An unfinished run whose output is one megabyte, again and again. */
function repeating(times: number) {
  const frame = (bytes) => encodeFrame({ time: 1, stream: "stdout", bytes, kind: "stdio" }).slice();
  const first = frame({ size: MEGABYTE.length, copies: [], deflated: codecs.deflate(MEGABYTE, "normal") });
  const frames = [first];
  for (let distance = first.length; frames.length < times; distance += frames.at(-1).length)
    frames.push(frame({ size: MEGABYTE.length, copies: [0, distance, 0, MEGABYTE.length], literal: new Uint8Array() }));
  return concatBytes([HEADER, encodeFrame({ ...START, env: {} }).slice(), ...frames]);
}

test("a file that stands for too much is refused as it is opened, with its limit", async () => {
  expect(sizeOf(stdioPieces(await read(repeating(1000)), "stdout"))).toBe(1000 * MEGABYTE.length);
  await expect(read(repeating(10_000))).rejects.toMatchObject({
    code: "limit",
    message: expect.stringMatching(/^run\.instance stands for more than [\d.]+ GB, the limit for a file of [\d.]+ kB/),
  });
});

test("a run that does repeat itself so much is written within the limit", async () => {
  const file = await write([START, ...new Array(1700).fill(output(MEGABYTE))]);
  expect(file.length).toBeLessThan(2_000_000);
  expect(sizeOf(stdioPieces(await read(file), "stdout"))).toBe(1700 * MEGABYTE.length);
});
