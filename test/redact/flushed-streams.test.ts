import { expect, test } from "bun:test";
import zlib from "node:zlib";
import fc from "fast-check";
import { fuzzSettings } from "../support/fuzz.ts";
import { fresh, KEY, PLACEHOLDER } from "./one-key.ts";

const CODECS = { gzip: [zlib.createGzip, zlib.gunzipSync], deflate: [zlib.createDeflate, zlib.inflateSync] };

/** A piece for each text, flushed, and one for the stream's end. */
async function flushed(encoding, texts) {
  const [stream, output, pieces] = [CODECS[encoding][0](), [], []];
  stream.on("data", (bytes) => output.push(bytes));
  for (const text of texts) {
    stream.write(text);
    await new Promise((resolve) => stream.flush(zlib.constants.Z_SYNC_FLUSH, resolve));
    pieces.push(Buffer.concat(output.splice(0)));
  }
  await new Promise((resolve) => stream.on("end", resolve).end());
  return [...pieces, Buffer.concat(output)];
}

function opened(encoding) {
  const log = fresh();
  log.open([
    ["content-encoding", encoding],
    ["content-type", "text/event-stream"],
  ]);
  return log;
}

test.each(["gzip", "deflate"])("each clean event of a %s stream is written at once, unchanged", async (encoding) => {
  const events = Array.from({ length: 30 }, (_, index) => `data: ${"again ".repeat(index * 100)}${index}\n\n`);
  const [log, pieces] = [opened(encoding), await flushed(encoding, events)];
  for (const [index, piece] of pieces.entries()) {
    log.send([piece]);
    expect(log.data().map(({ bytes }) => bytes)).toEqual(pieces.slice(0, index + 1));
  }
});

test("a stream that was never flushed is written as soon as it is whole", () => {
  const log = opened("gzip");
  log.send([zlib.gzipSync(`data: ${KEY}\n\n`)]);
  expect(String(zlib.gunzipSync(log.body()))).toBe(`data: ${PLACEHOLDER}\n\n`);
});

test("a secret is replaced wherever one gzip member ends and the next begins", () => {
  const text = `{"a":"${KEY}","access_token":"c0ffee5ecret1234567890"}`;
  for (let cut = 1; cut < text.length; cut++) {
    const log = opened("gzip");
    log.send([zlib.gzipSync(text.slice(0, cut)), zlib.gzipSync(text.slice(cut))]);
    log.end();
    expect(String(zlib.gunzipSync(log.body()))).toBe(`{"a":"${PLACEHOLDER}","access_token":"REDACTED"}`);
  }
});

test("a field's value is replaced when its name was written already", async () => {
  const log = opened("gzip");
  log.send(await flushed("gzip", ['data: {"a":1}\n\n', 'data: {"access_token": ', '"c0ffee5ecret1234567890"}\n\n']));
  log.end();
  expect(String(zlib.gunzipSync(log.body()))).toMatch(/^data: {"a":1}\n\ndata: {"access_token": "(?!c0ffee).+"}\n\n$/);
});

test("a secret is replaced wherever the flushes and the pieces fall, and the stream stays whole", async () => {
  const text = `data: one\n\ndata: sk-lion\n\ndata: ${KEY}\n\ndata: one\n\ndata: ${KEY}`;
  const cuts = fc.array(fc.nat(text.length), { maxLength: 8 }).map((places) => places.sort((a, b) => a - b));
  const cutAt = (whole, places) => [0, ...places].map((place, index) => whole.slice(place, places[index]));
  const property = fc.asyncProperty(
    fc.constantFrom("gzip", "deflate"),
    cuts,
    fc.nat(40),
    async (encoding, places, at) => {
      const [log, pieces] = [opened(encoding), await flushed(encoding, cutAt(text, places))];
      log.send(pieces.flatMap((piece) => cutAt(piece, [at])).filter((piece) => piece.length > 0));
      log.end();
      expect(String(CODECS[encoding][1](log.body()))).toBe(text.replaceAll(KEY, PLACEHOLDER));
      expect(log.warnings).toEqual([]);
    },
  );
  await fc.assert(property, fuzzSettings(1, 200));
});

test("an HTTP/2 answer is written once it has its announced length", () => {
  const [log, wire] = [fresh(), zlib.brotliCompressSync("nothing to hide")];
  const headers = [
    ["content-encoding", "br"],
    ["content-length", String(wire.length)],
  ];
  log.add({ kind: "response", call: 1, status: 200, reason: "", version: "2", headers });
  log.send([wire.subarray(0, 5), wire.subarray(5)]);
  expect(log.body()).toEqual(wire);
});
