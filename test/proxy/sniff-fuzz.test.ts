import { expect, test } from "bun:test";
import fc from "fast-check";
import { sniff } from "../../src/proxy/tunnel/sniff.ts";
import { encryptedSize } from "../../src/wire/client-hello.ts";
import { anyPlace, fuzzSettings, mangled } from "../support/fuzz.ts";

const join = (pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
function vector(lengthSize, ...pieces) {
  const [length, content] = [Buffer.alloc(lengthSize), join(pieces)];
  length.writeUIntBE(content.length, 0, lengthSize);
  return join([length, content]);
}
const record = (bytes) => join([[22, 3, 1], vector(2, bytes)]);

const NAME = [[0, 0], vector(2, vector(2, [0], vector(2, "api.test")))];
const PROTOCOLS = [[0, 16], vector(2, vector(2, vector(1, "h2"), vector(1, "http/1.1")))];
const FIELDS = join([
  Buffer.alloc(34, 3),
  vector(1),
  vector(2, [19, 1]),
  vector(1, [0]),
  vector(2, ...NAME, ...PROTOCOLS),
]);
const handshake = (fields) => join([[1], vector(3, fields)]);

test("a ClientHello is read however its records divide it", () => {
  const message = handshake(FIELDS);
  const property = fc.property(fc.uniqueArray(fc.integer({ min: 1, max: message.length - 1 })), (cuts) => {
    const edges = [0, ...cuts.sort((a, b) => a - b)];
    const bytes = join(edges.map((start, index) => record(message.subarray(start, edges[index + 1]))));
    expect(sniff(bytes).hello).toEqual({
      serverName: "api.test",
      protocols: ["h2", "http/1.1"],
      random: expect.stringMatching(/^[\da-f]{64}$/),
      fingerprint: expect.any(String),
    });
  });
  fc.assert(property, fuzzSettings(1, 200));
});

test("a mangled opening is told or waited for, and a ClientHello once told stays the same", () => {
  const lines = ["GET /a HTTP/1.1\r\n", "CONNECT a:1 HTTP/1.1\r\n", "PRI * HTTP/2.0\r\n"].map((line) =>
    Buffer.from(line),
  );
  const openings = fc.oneof(
    mangled(fc.constant(FIELDS)).map((fields) => record(handshake(fields))),
    mangled(fc.constantFrom(record(handshake(FIELDS)), ...lines), [" ", "\r\n"]),
  );
  const told = new Set();
  const property = fc.property(openings, anyPlace, (bytes, place) => {
    const [early, whole] = [sniff(bytes.subarray(0, 1 + (place % (bytes.length || 1)))), sniff(bytes)];
    told.add(whole?.format?.name ?? whole?.kind);
    if (early && early.kind !== "other") expect(whole).toEqual(early);
    expect(encryptedSize(bytes)).toBeLessThanOrEqual(bytes.length);
  });
  fc.assert(property, fuzzSettings(2, 3000));
  expect(told).toEqual(new Set(["tls", "http1", "http2", "connect", "other", undefined]));
});
