import { expect, test } from "bun:test";
import fc from "fast-check";
import { BodyEncoder, encodeRequestHead, encodeResponseHead } from "../../src/wire/http1-encoder.ts";
import { Http1Parser } from "../../src/wire/http1-parser.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";
import { latin1, parse } from "./http1.ts";

const bytesText = fc.uint8Array({ minLength: 1, maxLength: 40 }).map(latin1);
const cutsOf = (text, picks) => picks.map((pick) => pick % (text.length + 1));
const chunked = (chunks) =>
  `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${chunks.map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`).join("")}0\r\nT: 1\r\n\r\n`;

test("a message is encoded back to the same bytes", () => {
  const property = fc.property(fc.array(bytesText), fc.array(fc.nat()), (chunks, picks) => {
    const text = chunked(chunks);
    const [parser, encoder, output] = [new Http1Parser("GET"), new BodyEncoder("chunked"), []];
    const edges = [0, ...cutsOf(text, picks).sort((a, b) => a - b), text.length];
    for (let index = 1; index < edges.length; index++) {
      for (const part of parser.feed(Buffer.from(text.slice(edges[index - 1], edges[index]), "latin1"))) {
        if (part.kind === "response") output.push(encodeResponseHead(part));
        else encoder.encode(part, output);
      }
    }
    expect(output.map(latin1).join("")).toBe(text);
  });
  fc.assert(property, fuzzSettings(1, 300));
});

const BODIES = [
  "\r\n",
  "Content-Length: 5\r\n\r\nhello",
  "Transfer-Encoding: chunked\r\n\r\n2;a=b\r\nhe\r\n3\r\nllo\r\n0\r\nT: 1\r\n\r\n",
];
const WORDS = ["\r", "\n", "\r\n", " ", "\t", "\v", "\xa0", ":", ",", "0", "f", "\r\nContent-Length: 3", "\r\nHost: b"];

function messages(...starts) {
  const samples = starts.flatMap((start) => BODIES.map((body) => Buffer.from(`${start}\r\n${body}next`)));
  return mangled(fc.constantFrom(...samples), WORDS).map(latin1);
}

const requests = messages("POST /a HTTP/1.1\r\nHost: a", "PUT http://a/ HTTP/1.0");
const responses = messages("HTTP/1.1 200 OK\r\nA: 1\r\n 2", "HTTP/1.1 100 Go\r\n\r\nHTTP/1.0 404", "HTTP/1.1 101 Up");

test.each([
  ["request", requests, undefined],
  ["response", responses, "GET"],
])("a mangled %s reads the same whole, cut anywhere and byte by byte", (_, texts, responseTo) => {
  const endings = new Set();
  const property = fc.property(texts, fc.array(fc.nat()), (text, picks) => {
    const read = (cuts) => {
      const { chunks, ...rest } = parse(text, responseTo, cuts);
      return { ...rest, body: chunks.join("") };
    };
    const whole = read([]);
    expect([read(cutsOf(text, picks)), read([...Array(text.length).keys()])]).toEqual([whole, whole]);
    endings.add(whole.last?.kind);
  });
  fc.assert(property, fuzzSettings(2, 1000));
  expect(endings).toEqual(new Set(["end", "failure", undefined]));
});

test("the head of a request that is accepted goes out well formed, with one way to find its end", () => {
  const property = fc.property(requests, (text) => {
    const { request } = parse(text);
    if (!request) return;
    const head = latin1(encodeRequestHead(request));
    expect(head).toMatch(/^[!-~]+ [^ \r\n\0]+ HTTP\/1\.[01]\r\n(?:[!-9;-~]+: [^\r\n\0]*\r\n)*\r\n$/);
    const lengths = [...head.matchAll(/\ncontent-length:([^\r]*)/gi)].flatMap(([, value]) => value.split(","));
    for (const length of lengths) expect(length).toMatch(/^[ \t]*\d+[ \t]*$/);
    expect(new Set(lengths.map(Number)).size + Number(/\ntransfer-encoding:/i.test(head))).toBeLessThan(2);
    expect(parse(head).request).toEqual(request);
  });
  fc.assert(property, fuzzSettings(3, 2000));
});
