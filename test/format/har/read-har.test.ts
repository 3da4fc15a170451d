import { expect, test } from "bun:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { readHar } from "../../../src/format/har/read-har.ts";
import { bytesSource } from "../../../src/format/reader.ts";
import { codecs } from "../../../src/runtime/codecs.ts";
import { entry, har, pairs } from "./fixtures.ts";

const read = (content) => readHar(bytesSource(Buffer.from(content)), codecs, "f.har");
const ofKind = ({ events }, wanted) => events.filter(({ kind }) => kind === wanted);

function sideOf(members, side = "response") {
  const traffic = read(har(entry(members)));
  const [head] = ofKind(traffic, side);
  const body = Buffer.concat(ofKind(traffic, "data").flatMap((data) => (data.side === side ? [data.bytes] : [])));
  return { ...head, headers: head.headers.map((header) => header.join(": ")), body, caveats: traffic.caveats };
}

test("however the file was saved, it reads the same", () => {
  const text = har(entry({ response: { content: { text: "café €" } } }));
  const utf16 = () => Buffer.from(`\uFEFF${text}`, "utf16le");
  const windows1252 = Buffer.from(text.replace("€", "\x80"), "latin1");
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  for (const content of [windows, utf16(), utf16().swap16(), utf16().subarray(2), windows1252, gzipSync(text)]) {
    expect(read(content)).toEqual(read(text));
  }
});

test("headers are made true of a decoded body", () => {
  const stale = { ":status": "200", "content-encoding": "br", "content-length": "99", "set-cookie": "a=1\nb=2" };
  const { headers, body, version } = sideOf({ response: { httpVersion: "h3", headers: pairs(stale) } });
  expect(headers).toEqual(["content-length: 5", "set-cookie: a=1", "set-cookie: b=2"]);
  expect([String(body), version]).toEqual(["café", "2"]);
});

test.each([
  ["gzip", gzipSync("hello"), true],
  ["br", brotliCompressSync("hello ".repeat(50)), true],
  ["gzip", Buffer.from("\x89PNG\r\n\x1a\n\0", "latin1"), false],
  ["br", Buffer.from("\x89PNG\r\n\x1a\n\0", "latin1"), false],
])("base64 under %s keeps that header only if it is true (%#)", (encoding, bytes, kept) => {
  const content = { text: bytes.toString("base64"), encoding: "base64" };
  const { headers, body } = sideOf({ response: { headers: [["Content-Encoding", encoding]], content } });
  expect(body).toEqual(bytes);
  expect(headers.includes(`Content-Encoding: ${encoding}`)).toBe(kept);
});

test("text that the browser transcoded agrees with its charset again", () => {
  const under = (charset) =>
    sideOf({ response: { headers: pairs({ "Content-Type": `text/html; charset=${charset}` }) } });
  expect(under("ISO-8859-1").body).toEqual(Buffer.from("café", "latin1"));
  expect(under("shift_jis").headers[0]).toBe("Content-Type: text/html; charset=utf-8");
});

test.each([
  ["UTF-8 read as Latin-1", { text: "caf\xc3\xa9", size: 5 }, {}, "636166c3a9"],
  ["the same, compressed", { text: "\xc3\xa9", size: 22, compression: -20 }, { "content-encoding": "gzip" }, "c3a9"],
  ["bytes read as Latin-1", { text: "\0\xff" }, { "content-length": "2" }, "00ff"],
  ["bytes that Python escaped", { text: "é\udcff\ud83d\udc80" }, {}, "c3a9fff09f9280"],
  ["a size in characters", { text: "café", size: 4 }, {}, "636166c3a9"],
  ["text that really is garbled", { text: "\xc3\xa9", size: 4 }, {}, "c383c2a9"],
])("a body gets its own bytes back: %s", (_, content, headers, hex) => {
  expect(sideOf({ response: { content, headers: pairs(headers) } }).body.toString("hex")).toBe(hex);
});

test("a head holds nothing that a client refuses", () => {
  const { reason, headers } = sideOf({ response: { statusText: "é\r\nA: b", headers: pairs({ c: "d\re\0f" }) } });
  expect([reason, headers[0]]).toEqual(["\xc3\xa9  A: b", "c: d e f"]);
  expect(() => read(har(entry({ request: { method: "GET /" } })))).toThrow("request.method isn't an HTTP method");
});

test("HEAD and 304 keep their length and have no body", () => {
  const headers = pairs({ "content-length": "70" });
  const bodiless = { headers: ["content-length: 70"], body: Buffer.alloc(0), caveats: [] };
  expect(sideOf({ request: { method: "HEAD" }, response: { headers, content: {} } })).toMatchObject(bodiless);
  expect(sideOf({ response: { status: 304, headers } })).toMatchObject(bodiless);
});

test("params stand in for a missing text", async () => {
  const posted = (mimeType) =>
    sideOf({ request: { method: "POST", postData: { mimeType, params: pairs({ q: "a b&c" }) } } }, "request");
  expect(String(posted("application/x-www-form-urlencoded").body)).toBe("q=a+b%26c");
  const { body, headers } = posted("multipart/form-data");
  const form = await new Response(body, { headers: [headers[0].split(": ")] }).formData();
  expect([...form]).toEqual([["q", "a b&c"]]);
});

test("a URL becomes what a client sends", () => {
  const { url } = sideOf({ request: { url: "HTTPS://me:pw@API.test:443/é x?q=%2f#top" } }, "request");
  expect(url).toBe("https://api.test/%C3%A9%20x?q=%2f");
});

test("entries are put in order, and what is lacking is said", () => {
  const at = (second, members) => entry({ startedDateTime: `2026-03-04T06:06:0${second}+01:00`, ...members });
  const traffic = read(
    har(
      at(3, { request: { url: "https://api.test/3" }, response: { status: 0, _error: "net::ERR_NAME_NOT_RESOLVED" } }),
      at(1, { request: { url: "https://api.test/1" }, response: { content: { size: 9 } } }),
      at(2, { request: { url: "https://api.test/2", method: "POST", bodySize: 9 } }),
      at(4, { request: { url: "data:image/png;base64,AAAA" } }),
      at(5, { request: { url: "api.test:443", method: "CONNECT" } }),
      at(6, { response: { content: { text: "*", encoding: "base64" } } }),
    ),
  );
  expect(ofKind(traffic, "request").map(({ url, time }) => `${url.at(-1)} ${time}`)).toEqual([
    "1 0",
    "2 1000",
    "3 2000",
  ]);
  expect(ofKind(traffic, "failure")).toMatchObject([{ call: 3, reason: "unresolved" }]);
  expect(traffic.caveats).toEqual([
    "left out, as no HTTP call (a data: URL, a tunnel or the like): 2 entries",
    "left out, as unreadable: 1 entry (log.entries[5].response.content.text isn't base64)",
    "the HAR lacks all or part of the request body of call 2, so the real request won't match",
    "the HAR lacks the response body of call 1 (has 0 of 9 bytes), so a replay breaks off that answer and diverges; save the HAR again with its content",
    "the HAR has no answer to call 3, so a failure is replayed",
  ]);
});

test("calls overlap only by more than rounding", () => {
  const second = entry({ startedDateTime: "2026-03-04T05:06:07.010Z" });
  const order = (time) => read(har(entry({ time }), second)).events.map(({ call }) => call);
  expect(order(10.7).join("")).toBe("1111122222");
  expect(order(30).join("")).toBe("1122222111");
});

test.each([
  ["", "it is empty"],
  [har(entry()).slice(0, 200), "its JSON is cut short"],
  ["<html>", "it isn't valid JSON"],
  ["[]", "the top level isn't an object"],
  ["{}", "log.entries is missing"],
  ['{"log":{"entries":[],"entries":[]}}', 'the member "entries" is repeated'],
  ["PK\x03\x04", "it is a zip archive"],
  [har(), "f.har has no HTTP calls"],
  ["[".repeat(201), "more than 200 levels"],
])("a file that can't be read says why (%#)", (content, cause) => {
  expect(() => read(content)).toThrow(cause);
});

test.each([
  ["f.har has more than 10 million JSON values", 10_000_001],
  ["log.entries has more than 1000000 items", 1_000_001],
  ["more than 10000 entries are unreadable (log.entries[0] isn't an object)", 10_001],
])("refused: %s", (cause, count) => {
  expect(() => read(`{"log":{"entries":[${"0,".repeat(count - 1)}0]}}`)).toThrow(cause);
});

test("bodies have a limit together, whatever the file says of them", () => {
  const bomb = Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(2 ** 20))));
  const content = { text: bomb.toString("base64"), encoding: "base64", _decoded: false };
  const one = entry({ response: { headers: pairs({ "content-encoding": "gzip" }), content } });
  expect(() => read(har(...Array(8).fill(one)))).toThrow("the bodies in f.har unpack to more than 1024 MiB in all");
});

test("unpacking stops at the limit", () => {
  const bomb = Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(2 ** 20, " "))));
  expect(() => read(bomb)).toThrow("f.har unpacks to more than 256 MiB");
});
