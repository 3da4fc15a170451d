import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { codecs } from "../../src/runtime/codecs.ts";
import { awsMessages } from "../../src/wire/aws-event-stream.ts";
import { decodeContent } from "../../src/wire/content-encoding.ts";
import { headerParameter, parseMultipart } from "../../src/wire/multipart.ts";
import { parseUrlencoded } from "../../src/wire/urlencoded.ts";
import { awsMessage } from "../llm/calls.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";

const TYPE = 'multipart/form-data; boundary="b(.*"';
const DISPOSITION = 'Content-Disposition: form-data; name="a\\"b";\r\n filename=c';
const multipart = (contents, boundary = "b(.*") =>
  Buffer.concat([
    ...contents.flatMap((bytes) => [
      Buffer.from(`--${boundary}\r\n${DISPOSITION}\r\n\r\n`),
      bytes,
      Buffer.from("\r\n"),
    ]),
    Buffer.from(`--${boundary}--\r\n`),
  ]);
const contents = fc.array(fc.uint8Array().map(Buffer.from), { maxLength: 3 });
const sizeOf = (pieces) => pieces.reduce((size, piece) => size + piece.length, 0);

test("multipart gives back its parts", () => {
  const property = fc.property(contents, (sent) => {
    expect(parseMultipart(multipart(sent), TYPE).map(({ bytes }) => bytes)).toEqual(sent);
  });
  fc.assert(property, fuzzSettings(1, 200));
});

test("mangled multipart gives parts of its input, or nothing", () => {
  const words = ["\r\n", "--", "\r\n--b(.*\r\n", ...'"\\;=: ([', "\xc3\xa9"];
  const types = fc.oneof(fc.constant(TYPE), mangled(fc.constant(Buffer.from(TYPE)), words).map(String));
  const outcomes = new Set();
  const property = fc.property(
    mangled(
      contents.map((sent) => multipart(sent)),
      words,
    ),
    types,
    (body, type) => {
      const parts = parseMultipart(body, type);
      outcomes.add(parts === undefined);
      expect(sizeOf(parts?.map(({ bytes }) => bytes) ?? [])).toBeLessThanOrEqual(body.length);
      for (const [, value] of parts?.flatMap(({ headers }) => headers) ?? [])
        expect(headerParameter(value, "name")?.length ?? 0).toBeLessThanOrEqual(value.length);
    },
  );
  fc.assert(property, fuzzSettings(2, 2000));
  expect(outcomes.size).toBe(2);
});

test("multipart past a limit gives nothing", () => {
  const long = "b".repeat(100_000);
  expect(parseMultipart(multipart([], long), `multipart/mixed; boundary=${long}`)).toBeUndefined();
  const parse = (text) => parseMultipart(Buffer.from(`${text}--b--`), "multipart/mixed; boundary=b");
  expect(parse("--b\r\n\r\n\r\n".repeat(100_000))).toHaveLength(100_000);
  expect(parse("--b\r\n\r\n\r\n".repeat(100_001))).toBeUndefined();
  expect(parse(`--b\r\nA: ${"a".repeat(2 ** 20)}\r\n\r\n\r\n`)).toBeUndefined();
});

test("a mangled AWS event stream keeps the messages before the damage", () => {
  const message = awsMessage("chunk", "first");
  const property = fc.property(mangled(fc.constant(Buffer.concat([message, message]))), (rest) => {
    const [first, ...others] = awsMessages(Buffer.concat([message, rest]));
    expect([first.headers.get(":event-type"), String(first.payload)]).toEqual(["chunk", "first"]);
    expect(sizeOf(others.map(({ payload }) => payload))).toBeLessThanOrEqual(rest.length);
  });
  fc.assert(property, fuzzSettings(3, 2000));
});

test("a mangled form has one field for each pair", () => {
  const forms = mangled(fc.constant(Buffer.from("a=%C3%A9+b&%F0%9F%98%80=%ff&c")), [..."%&=+", "%80"]).map(String);
  const property = fc.property(forms, (form) => {
    expect(parseUrlencoded(form)).toHaveLength(form.match(/[^&]+/g)?.length ?? 0);
  });
  fc.assert(property, fuzzSettings(4, 500));
});

test("a body is decoded through five encodings and no more", () => {
  const decoded = (count) => {
    const layers = Array(count).fill("gzip");
    const body = layers.reduce((bytes) => gzipSync(bytes), Buffer.from("hi"));
    return decodeContent(body, [["Content-Encoding", layers.join()]], codecs)?.toString();
  };
  expect([decoded(5), decoded(6)]).toEqual(["hi", undefined]);
});
