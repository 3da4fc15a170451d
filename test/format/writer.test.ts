import { expect, test } from "bun:test";
import { MAX_BLOCK_SIZE } from "../../src/format/blocks/block.ts";
import { createInstanceWriter } from "../../src/format/writer.ts";
import { encodeUtf8 } from "../../src/model/bytes.ts";
import { bodyPieces, readWhole, stdioPieces } from "../../src/model/run.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { eventsOf, memoryFile, noise, output, read, request, SAMPLE, START, write } from "./instances.ts";

test("flushes in one write, and seals once", async () => {
  const file = memoryFile();
  const writer = createInstanceWriter(file, codecs);
  for (const event of SAMPLE) writer.append(event);
  writer.flush();
  writer.flush();
  expect(file.writes).toHaveLength(1);
  expect(eventsOf(await read(file.bytes()))).toEqual(SAMPLE);
  const id = writer.seal();
  writer.append(request(5));
  writer.flush();
  expect([writer.seal(), (await read(file.bytes())).id, file.closings]).toEqual([id, id, 1]);
});

test("flushes by itself as events pile up", async () => {
  const file = memoryFile();
  const writer = createInstanceWriter(file, codecs);
  writer.append(output(noise(1, 300_000)));
  expect(file.bytes().length).toBeGreaterThan(300_000);
});

test("large and small events of two files that are written in turn stay apart", async () => {
  const sizes = [10, 40_000, 20, 100_000, 33_000, 30];
  const runs = [1, 2].map((run) => {
    const file = memoryFile();
    const events = [START, ...sizes.map((size, index) => output(noise(run * 10 + index, size)))];
    return { file, events, writer: createInstanceWriter(file, codecs) };
  });
  for (let index = 0; index <= sizes.length; index++)
    for (const { writer, events } of runs) writer.append(events[index]);
  for (const { writer, file, events } of runs) {
    writer.seal();
    expect(eventsOf(await read(file.bytes()))).toEqual(events);
  }
});

test("keeps no reference to the caller's bytes", async () => {
  function* reusing() {
    const bytes = new Uint8Array(500);
    yield START;
    for (const seed of [1, 2, 1]) {
      bytes.set(noise(seed, 500));
      yield output(bytes);
      bytes.fill(0);
    }
  }
  expect(eventsOf(await read(await write(reusing()))).slice(1)).toEqual(
    [1, 2, 1].map((seed) => output(noise(seed, 500))),
  );
});

test("splits long bytes, saying how much of the chunk is still to come", async () => {
  const bytes = noise(1, 2 * MAX_BLOCK_SIZE + 1);
  const data = { kind: "data", time: 1, call: 1, side: "request", bytes, rest: 5 } as const;
  const run = await read(await write([START, request(1), data, output(bytes)]));
  expect(run.events.slice(2).map((event) => event.rest)).toEqual([
    MAX_BLOCK_SIZE + 6,
    6,
    5,
    undefined,
    undefined,
    undefined,
  ]);
  expect(readWhole(bodyPieces(run.calls[0], "request"))).toEqual(bytes);
  expect(readWhole(stdioPieces(run, "stdout"))).toEqual(bytes);
});

test("rounds times and leaves out undefined and stray fields", async () => {
  const end = { kind: "end", time: 1.2345678, call: 1, side: "request", trailers: undefined, stray: 1 } as const;
  const file = await write([START, request(1), end]);
  expect((await read(file)).events[2]).toStrictEqual({ kind: "end", time: 1.235, call: 1, side: "request" });
  expect(Buffer.from(file).toString("latin1")).not.toMatch(/trailers|stray/);
});

test("on a full disk, stops quietly and leaves an unfinished run", async () => {
  const file = memoryFile(1000);
  const writer = createInstanceWriter(file, codecs);
  for (const event of SAMPLE) {
    writer.append(event);
    writer.flush();
  }
  expect([writer.seal(), writer.failure?.message, file.closings]).toEqual([undefined, "no space left", 1]);
  const run = await read(file.bytes());
  expect(run.calls.map((call) => call.finished)).toEqual([true, false]);
  expect([run.id, eventsOf(run)]).toEqual([undefined, SAMPLE.slice(0, run.events.length)]);
});

test("gives no id when the last sync fails", async () => {
  const close = () => {
    throw new Error("quota");
  };
  const writer = createInstanceWriter({ ...memoryFile(), close }, codecs);
  expect([writer.seal(), writer.failure?.message]).toEqual([undefined, "quota"]);
});

test.each([
  ["invalid url", { ...request(1), url: undefined }],
  ["too large", { ...request(1), url: "x".repeat(9e6) }],
])("keeps what came before an event that no reader would accept: %s", async (cause, event) => {
  const file = memoryFile();
  const writer = createInstanceWriter(file, codecs);
  const kept = [START, output(encodeUtf8("kept"))];
  for (const each of [...kept, event, request(2)]) writer.append(each);
  expect([writer.seal(), writer.failure?.message]).toEqual([undefined, expect.stringContaining(cause)]);
  expect(eventsOf(await read(file.bytes()))).toEqual(kept);
});
