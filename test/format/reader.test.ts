import { describe, expect, test } from "bun:test";
import { encodeFrame } from "../../src/format/frame.ts";
import { HEADER } from "../../src/format/header.ts";
import { SEAL_SIZE } from "../../src/format/seal.ts";
import { concatBytes, encodeUtf8 } from "../../src/model/bytes.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { eventsOf, noise, output, read, request, SAMPLE, START, write } from "./instances.ts";
import { file, frameEnds, idOf, refusal, sealed } from "./sample-file.ts";

const framed = (frame) => (frame instanceof Uint8Array ? frame : encodeFrame(frame));
const crafted = (...frames) => sealed(concatBytes([HEADER, ...[START, ...frames].map(framed)]));
const raw = (payload) =>
  concatBytes([Uint8Array.of(0, payload.length >> 16, payload.length >> 8, payload.length), Uint8Array.from(payload)]);

test("gives back every event, grouped into calls, under the hash of the bytes before the seal", async () => {
  const run = await read(file);
  expect(eventsOf(run)).toEqual(SAMPLE);
  expect(run.id).toBe(idOf(file.subarray(0, -SEAL_SIZE)));
  expect([run.start, run.exit]).toEqual([START, SAMPLE.at(-1)]);
  expect(run.calls.map((call) => [call.seq, call.response?.status, call.failure?.reason, call.finished])).toEqual([
    [1, 200, undefined, true],
    [2, 200, undefined, true],
    [3, undefined, "reset", true],
    [4, undefined, "refused", true],
    [5, undefined, undefined, false],
  ]);
  expect(run.calls[0].events[1]).toBe(run.events[2]);
});

describe("a file cut short", () => {
  const before = (cut) => SAMPLE.slice(0, frameEnds.filter((end) => end <= cut).length);

  test("at any byte holds every whole frame before the cut", async () => {
    for (let cut = frameEnds[0]; cut < file.length; cut++) {
      const run = await read(file.subarray(0, cut));
      expect([run.id, eventsOf(run)]).toEqual([undefined, before(cut)]);
    }
  });

  test("before its start frame is whole says so", async () => {
    for (let cut = 1; cut < frameEnds[0]; cut++) {
      expect((await refusal(file.subarray(0, cut))).message).toBe(
        "run.instance is damaged: it ends before the start of its run",
      );
    }
  });

  test("right after an instance that it recorded is not taken for sealed", async () => {
    const seal = file.slice(-SEAL_SIZE);
    const outer = Buffer.from(await write([START, output(seal)]));
    expect((await read(outer.subarray(0, outer.indexOf(seal) + SEAL_SIZE))).id).toBeUndefined();
  });
});

describe("a sealed file is damaged", () => {
  test("by a change to any byte", async () => {
    for (const [at, byte] of file.entries()) {
      for (const value of [byte ^ 1, byte ^ 0x80, byte === 0 ? 0xff : 0]) {
        expect([at, value, (await refusal(file.with(at, value))).code]).toEqual([at, value, "damaged"]);
      }
    }
  });

  test.each([[Uint8Array.of(0)], [encodeUtf8("\n")], [encodeFrame({ kind: "later" })], [file]])(
    "by bytes after its seal (%#)",
    async (extra) => {
      expect((await refusal(concatBytes([file, extra]))).message).toMatch(/is damaged: .* after its seal$/);
    },
  );
});

test("refuses other files and newer versions by name", async () => {
  expect(await refusal(new Uint8Array(0))).toMatchObject({ code: "foreign", message: "run.instance is empty" });
  expect(await refusal(noise(1, 500))).toMatchObject({
    code: "foreign",
    message: "run.instance is not an instance file",
  });
  const newer = file.slice(0, -SEAL_SIZE).with(HEADER.length - 1, 3);
  for (const bytes of [newer, sealed(newer)]) {
    const { code, message } = await refusal(bytes);
    expect([code, message]).toEqual(["version", expect.stringContaining("run.instance has format version 3")]);
  }
});

test("skips unknown kinds and fields, but copies from their bytes", async () => {
  const later = encodeFrame({ kind: "constructor", call: "x", bytes: encodeUtf8("hello") });
  const bytes = { size: 5, copies: [1, later.length, 1, 4], literal: encodeUtf8("j"), extra: 1 };
  const run = await read(crafted(later, { ...output(bytes), extra: { deep: [1] } }));
  expect(eventsOf(run)).toEqual([START, output(encodeUtf8("jello"))]);
});

describe("a malformed file with a correct seal", () => {
  const none = new Uint8Array(0);
  const source = encodeFrame(output(encodeUtf8("abcd")));
  const copying = (copies, size = 4) => output({ size, copies, literal: none });
  const link = encodeFrame(copying([0, encodeFrame(copying([0, 1, 0, 4])).length, 0, 4]));
  const inField = (value) => raw([0x82, 0xa4, ...encodeUtf8("kind"), 0xa1, 0x78, 0xa1, 0x79, ...value]);

  test.each([
    ["a field of the wrong type", [{ ...request(1), headers: [["a"]] }], "invalid headers"],
    ["a time that is no date", [{ ...request(1), time: 2 ** 53 }], "invalid time"],
    ["a second start", [START], "out of order"],
    ["a skipped call", [request(2)], "out of order"],
    ["an event of no call", [{ kind: "end", time: 0, call: 1, side: "request" }], "out of order"],
    ["deep nesting", [inField([...Array(50_000).fill(0x91), 1])], "malformed"],
    ["a huge array", [inField([0xdd, 255, 255, 255, 255])], "malformed"],
    ["an extension type", [inField([0xd6, 0xff, 0, 0, 0, 1])], "malformed"],
    ["a huge frame", [Uint8Array.of(255, 255, 255, 255, 1)], "impossible length"],
    ["a huge block", [output({ size: 2 ** 31, copies: [], deflated: none })], "malformed"],
    ["a copy of itself", [copying([0, 0, 0, 4])], "doesn't hold"],
    ["a copy past its source", [source, copying([0, source.length, 1, 4])], "doesn't hold"],
    ["a copy past its block", [source, copying([1, source.length, 0, 4])], "malformed"],
    ["a long chain", [source, copying([0, source.length, 0, 4]), ...Array(32).fill(link)], "chain of more than 32"],
  ])("is refused for %s", async (_, frames, cause) => {
    const { code, message } = await refusal(crafted(...frames));
    expect([code, message]).toEqual(["damaged", expect.stringContaining(cause)]);
  });

  test("can't inflate past the size that it declares", async () => {
    const run = await read(
      crafted(output({ size: 9, copies: [], deflated: codecs.deflate(new Uint8Array(1e6), "fast") })),
    );
    expect(() => eventsOf(run)).toThrow("don't inflate to their size");
  });
});
