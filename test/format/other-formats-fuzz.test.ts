import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { exportHar } from "../../src/format/har/export-har.ts";
import { readHar } from "../../src/format/har/read-har.ts";
import { readJsonInstance } from "../../src/format/json-instance/read-json-instance.ts";
import { bytesSource } from "../../src/format/reader.ts";
import { exportOtlp } from "../../src/inspect/otlp/otlp.ts";
import { transcribe } from "../../src/inspect/transcript/transcript.ts";
import { CodeInstancesError } from "../../src/model/errors.ts";
import { opensCall } from "../../src/model/events.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { fuzzSettings } from "../support/fuzz.ts";
import { entry, har, pairs } from "./har/fixtures.ts";
import { jsonInstance, saved, signatureOn } from "./json-instance/fixtures.ts";

const SETTINGS = fuzzSettings(6, 600);
const GZIP = gzipSync("hello").toString("base64");
const NUMBERS = [-1, 0, 0.5, 101, 2 ** 32, 1e14, -1e14, 1e308];
const TEXTS = ["", "a\nb", "\0", "\ud800", "CONNECT", "base64", "http://", "ws://[::1]:99999", "0000-01-01T00:00:00Z"];
const ODD_VALUES = [undefined, null, true, [], [[]], [null], {}, ...NUMBERS, ...TEXTS];

const HAR = har(
  entry({
    timings: { send: 1, wait: 2, receive: 3 },
    request: {
      method: "POST",
      postData: { mimeType: "multipart/form-data", params: [{ name: "f", fileName: "a", value: "b" }] },
    },
    response: { headers: pairs({ "content-encoding": "gzip" }), content: { text: GZIP, encoding: "base64", size: 5 } },
  }),
  entry({
    request: { url: "wss://api.test/live" },
    response: { status: 101, headers: pairs({ upgrade: "websocket" }) },
    _webSocketMessages: [{ type: "send", time: 1772600767, opcode: 2, data: "AP8=" }],
    _webSocketControl: [{ type: "receive", time: 1772600768, opcode: 8, data: "A+g=", position: 1 }],
  }),
  entry({ response: { status: 0, _error: "net::ERR_FAILED" } }),
);

const request = { method: "POST", url: "https://api.test/a", header: { Accept: ["*/*"] }, body: { text: "{}" } };
const response = { status: 200, header: { "Content-Encoding": ["gzip"] }, body: { base64: GZIP } };
const INSTANCE = jsonInstance({
  command: { argv: ["agent"], dir: "/", env: { MODE: "a" } },
  result: { exit_code: -1, signal: "killed", duration_ms: 9, stdout: { text: "out" } },
  fork: { parent: "sha256:00", at: 2 },
  calls: [
    { seq: 1, kind: "http", at_ms: 1, duration_ms: 2, request, response, from_seq: 1 },
    { seq: 2, kind: "http", at_ms: 4, request, error: "refused" },
  ],
});
const SIGNED = saved({ ...INSTANCE, signatures: [signatureOn(INSTANCE)] });

function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** Valid JSON, with a few members replaced or removed. */
function withOddValues(text) {
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.noBias(fc.constantFrom(...ODD_VALUES)));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const document = JSON.parse(text);
    const places = placesIn(document);
    for (const [place, value] of edits) {
      const [parent, key] = places[place % places.length];
      parent[key] = value;
    }
    return document;
  });
}

function withOddBytes(content) {
  const bytes = Buffer.from(content);
  return fc
    .tuple(fc.nat(bytes.length), fc.nat(bytes.length), fc.uint8Array({ maxLength: 4 }))
    .map(([at, lost, added]) => Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + lost)]));
}

async function readsOrRefuses(files, read) {
  const outcomes = new Set();
  const property = fc.asyncProperty(files, async (file) => {
    try {
      await read(bytesSource(Buffer.from(file)));
      outcomes.add("read");
    } catch (error) {
      if (!(error instanceof CodeInstancesError)) throw error;
      expect(error.message).toMatch(/^the-file [^\r\n]{5,600}$/);
      outcomes.add("refused");
    }
  });
  await fc.assert(property, SETTINGS);
  expect(outcomes).toEqual(new Set(["read", "refused"]));
}

function expectInOrder(events) {
  let previous = 0;
  for (const { time } of events) {
    expect(time).toBeGreaterThanOrEqual(previous);
    previous = time;
  }
}

test("a mangled HAR is read, or refused in one line", async () => {
  const edited = withOddValues(HAR).map((document) => JSON.stringify(document));
  await readsOrRefuses(fc.oneof(edited, edited, withOddBytes(HAR), withOddBytes(gzipSync(HAR))), (source) => {
    const { events, calls } = readHar(source, codecs, "the-file");
    expectInOrder(events);
    expect(events.filter(opensCall)).toHaveLength(calls);
  });
});

test("a mangled JSON instance is read and exported, or refused in one line", async () => {
  // With a right id, so that the reading gets past it.
  const edited = withOddValues(JSON.stringify(INSTANCE)).map(saved);
  const signed = withOddValues(SIGNED).map((document) => saved({ ...document, id: undefined }));
  await readsOrRefuses(fc.oneof(edited, edited, signed, withOddBytes(SIGNED)), async (source) => {
    const run = await readJsonInstance(source, codecs, "the-file");
    if (!run) return;
    expectInOrder(run.events);
    expect([...exportHar(run, codecs, () => {}).log.entries]).toHaveLength(run.calls.length);
    const { resourceSpans } = await exportOtlp(run, await transcribe(run, codecs), codecs);
    expect([...resourceSpans[0].scopeSpans[0].spans]).toHaveLength(run.calls.length + 1);
  });
});
