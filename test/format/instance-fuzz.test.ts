import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { decodeFrame, encodeFrame } from "../../src/format/frame.ts";
import { glance } from "../../src/format/glance.ts";
import { exportHar } from "../../src/format/har/export-har.ts";
import { HEADER } from "../../src/format/header.ts";
import { bytesSource } from "../../src/format/reader.ts";
import { SEAL_SIZE } from "../../src/format/seal.ts";
import { callJson, runJson } from "../../src/inspect/run-json.ts";
import { summarize } from "../../src/inspect/summarize.ts";
import { transcribe } from "../../src/inspect/transcript/transcript.ts";
import { concatBytes, encodeUtf8, viewOf } from "../../src/model/bytes.ts";
import { CodeInstancesError } from "../../src/model/errors.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { anyPlace, fuzzSettings, mangled } from "../support/fuzz.ts";
import { eventsOf, exchange, prose, read, request, SAMPLE, write } from "./instances.ts";
import { file, frameEnds, refusal, sealed } from "./sample-file.ts";

const before = (cut) => SAMPLE.slice(0, frameEnds.filter((end) => end <= cut).length);

test("a file cut short and padded with zeros holds every whole frame", async () => {
  const cuts = fc.integer({ min: frameEnds[0], max: file.length - 2 });
  const property = fc.asyncProperty(cuts, fc.oneof(fc.nat(40), fc.nat(9000)), async (cut, zeros) => {
    const run = await read(concatBytes([file.subarray(0, cut), new Uint8Array(zeros)]));
    expect([run.id, eventsOf(run)]).toEqual([undefined, before(cut)]);
  });
  await fc.assert(property, fuzzSettings(1, 1000));
});

test("a sealed file is damaged by any value in its header, lengths or seal", async () => {
  const places = fc.oneof(
    fc.nat(HEADER.length + 3),
    fc.tuple(fc.constantFrom(...frameEnds.slice(0, -1)), fc.nat(3)).map(([end, byte]) => end + byte),
    fc.integer({ min: file.length - SEAL_SIZE, max: file.length - 1 }),
  );
  const property = fc.asyncProperty(places, fc.integer({ min: 1, max: 255 }), async (at, mask) => {
    expect((await refusal(file.with(at, file[at] ^ mask))).code).toBe("damaged");
  });
  await fc.assert(property, fuzzSettings(2, 1000));
});

/** A model call whose request copies from the one before, and whose answer is compressed. */
function turn(call) {
  const messages = Array.from({ length: call }, (_, seed) => ({ role: "user", content: prose(seed, 150) }));
  const usage = { prompt_tokens: 9, completion_tokens: 2 };
  const answer = { choices: [{ message: { role: "assistant", content: "Hi" }, finish_reason: "stop" }], usage };
  const events = exchange(
    call,
    encodeUtf8(JSON.stringify({ model: "gpt-4o", messages })),
    gzipSync(JSON.stringify(answer)),
  );
  return events.map((event) =>
    event.kind === "response" ? { ...event, headers: [["Content-Encoding", "gzip"]] } : event,
  );
}

const message = { kind: "message", time: 9, call: 9, side: "response", type: "close", bytes: Uint8Array.of(3, 232) };
const upgrade = { kind: "response", time: 9, call: 9, status: 101, reason: "", version: "1.1", headers: [] };
const origin = { kind: "origin", time: 9, seq: 5, source: "recording", from: 1 };
const rich = await write([
  ...SAMPLE.slice(0, -1),
  ...[6, 7, 8].flatMap(turn),
  request(9),
  upgrade,
  message,
  origin,
  SAMPLE.at(-1),
]);
const payloads: Uint8Array[] = [];
for (let at = HEADER.length; at < rich.length - SEAL_SIZE; at += 4 + payloads.at(-1).length)
  payloads.push(rich.subarray(at + 4, at + 4 + viewOf(rich).getUint32(at)));

const NUMBERS = [-1, 0, 1, 2, 5, 0.5, 101, 999, 2 ** 20, 2 ** 32, 2 ** 53, 1e308, -1e308, Number.NaN];
const TEXTS = ["", "\0", "CONNECT", "http://", "request", "response", "data", "end", "message", "exit", "__proto__"];
const ODD_VALUES = [null, true, [], [[]], {}, new Uint8Array(0), Uint8Array.of(255), ...NUMBERS, ...TEXTS];

function placesIn(value) {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

const fileOf = (frames) => sealed(concatBytes([HEADER, ...frames.map(encodeFrame)]));
const isCopy = ([parent]) => Array.isArray(parent) && typeof parent[0] === "number";

/** Well-formed frames with a few values replaced. A function among the values is given the old one. */
function edited(values, isWanted = () => true) {
  return fc.array(fc.tuple(anyPlace, fc.noBias(values)), { minLength: 1, maxLength: 2 }).map((edits) => {
    const frames = payloads.map(decodeFrame);
    const places = frames.flatMap(placesIn).filter(isWanted);
    for (const [place, value] of edits) {
      const [parent, key] = places[place % places.length];
      parent[key] = typeof value === "function" ? value(parent[key]) : value;
    }
    return fileOf(frames);
  });
}

const odd = fc.constantFrom(...ODD_VALUES);
const nudges = fc.integer({ min: -3, max: 3 }).map((step) => (number) => number + step);
const moved = fc.tuple(anyPlace, anyPlace, fc.boolean()).map(([from, to, keeps]) => {
  const frames = payloads.map(decodeFrame);
  const index = from % frames.length;
  return fileOf((keeps ? frames : frames.toSpliced(index, 1)).toSpliced(to % frames.length, 0, frames[index]));
});

test.each([
  ["changed bytes", mangled(fc.constant(rich.subarray(0, -SEAL_SIZE))).map(sealed)],
  ["odd values", edited(odd)],
  ["odd numbers", edited(fc.constantFrom(...NUMBERS), ([parent, key]) => typeof parent[key] === "number")],
  ["odd body references", edited(fc.oneof(nudges, odd), isCopy)],
  ["moved frames", moved],
])("a file with %s under a right seal is read in full, or refused in one line", async (_, files) => {
  const outcomes = new Set();
  const property = fc.asyncProperty(files, async (bytes) => {
    try {
      glance(bytesSource(bytes), codecs);
      const run = await read(bytes);
      for (const event of run.events) if ("bytes" in event) expect(event.bytes.read()).toHaveLength(event.bytes.size);
      await transcribe(run, codecs);
      expect((await summarize(run, codecs)).calls).toBe(run.calls.length);
      JSON.stringify([runJson(run), run.calls.map((call) => callJson(call, undefined, codecs))]);
      JSON.stringify([...exportHar(run, codecs, () => {}).log.entries]);
      outcomes.add("read");
    } catch (error) {
      if (!(error instanceof CodeInstancesError)) throw error;
      expect(error.message).toMatch(/^run\.instance [^\r\n]{5,200}$/);
      outcomes.add("refused");
    }
  });
  await fc.assert(property, fuzzSettings(3, 300));
  expect(outcomes).toEqual(new Set(["read", "refused"]));
});
