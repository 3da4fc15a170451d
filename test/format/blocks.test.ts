import { expect, test } from "bun:test";
import { BlockEncoder } from "../../src/format/blocks/block-encoder.ts";
import { bytesSource, readInstance } from "../../src/format/reader.ts";
import { concatBytes, encodeUtf8, equalBytes } from "../../src/model/bytes.ts";
import { bodyPieces, readWhole } from "../../src/model/run.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { conversations, exchange, noise, output, prose, START, write } from "./instances.ts";
import { roundTrip } from "./round-trip.ts";

test("a body edited again and again, past the depth limit, stays small", async () => {
  const bodies = [noise(0, 20_000)];
  for (let turn = 1; turn < 200; turn++) bodies.push(bodies[turn - 1].with((turn * 7919) % 20_000, turn));
  expect(await roundTrip(bodies)).toBeLessThan(80_000);
});

test("400 turns of two conversations take under 1.5 MB, and one call is read from part of the file", async () => {
  const file = await write(conversations(400));
  expect(file.length).toBeLessThan(1_500_000);
  const source = bytesSource(file);
  let bytesRead = 0;
  const counting = (offset, length) => {
    bytesRead += length;
    return source.read(offset, length);
  };
  const run = await readInstance({ ...source, read: counting }, codecs, "run.instance");
  bytesRead = 0;
  readWhole(bodyPieces(run.calls[399], "request"));
  expect(bytesRead).toBeLessThan(file.length / 2);
  let index = 0;
  for (const event of conversations(400)) {
    const stored = run.events[index++];
    if ("bytes" in event) expect(equalBytes(stored.bytes.read(), event.bytes)).toBe(true);
  }
});

test("streamed chunks share their boilerplate, also past the count of remembered blocks", async () => {
  const chunks = Array.from({ length: 9000 }, (_, index) =>
    encodeUtf8(`data: {"id":"${prose(1, 190)}","delta":"${prose(index, 6)}","rest":"${prose(2, 75)}"}\n\n`),
  );
  expect(await roundTrip(chunks)).toBeLessThan(concatBytes(chunks).length * 0.45);
});

test("after a long stretch with no repeat, repeats are found again within it", () => {
  const [encoder, repeated] = [new BlockEncoder(codecs), noise(100, 900_001)];
  let blocks = 0;
  const isCopy = (bytes) => !(encoder.encode(bytes, ++blocks * 1_000_000) instanceof Uint8Array);
  for (let seed = 0; seed < 40; seed++) isCopy(noise(seed, 900_001));
  const copies = Array.from({ length: 34 }, () => isCopy(repeated));
  expect([copies[1], ...copies.slice(-2)]).toEqual([false, true, true]);
});

test("a call after such a stretch is searched at once", async () => {
  const stretch = Array.from({ length: 40 }, (_, seed) => output(noise(seed, 900_001)));
  const repeated = noise(100, 900_001);
  const file = await write([START, ...stretch, ...exchange(1, repeated, repeated)]);
  expect(file.length).toBeLessThan(41.5 * 900_001);
});

test("noise sent twice is stored once, also after the window has wrapped", async () => {
  const bodies = Array.from({ length: 40 }, (_, seed) => noise(seed, 900_001));
  const again = concatBytes([noise(99, 50_001), bodies[38].subarray(333)]);
  // A repeat now and then keeps the search going.
  bodies.splice(20, 0, bodies[19]);
  expect(await roundTrip([...bodies, again, bodies[0]])).toBeLessThan(41 * 900_001 + 60_000);
});
