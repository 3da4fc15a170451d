import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import { readHar } from "../../../src/format/har/read-har.ts";
import { bytesSource } from "../../../src/format/reader.ts";
import { endsCall } from "../../../src/model/events.ts";
import { codecs } from "../../../src/runtime/codecs.ts";
import { entry, har, pairs } from "./fixtures.ts";

function read(members, creator = "Browser") {
  const file = har(entry(members)).replace("Browser", creator);
  const { events, caveats } = readHar(bytesSource(Buffer.from(file)), codecs, "f.har");
  const sent = events.flatMap((event) => (event.kind === "data" && event.side === "request" ? [event.bytes] : []));
  return { caveats, finished: events.some(endsCall), sent: String(Buffer.concat(sent)) };
}

const answer = (content, headers = {}, more = {}) => ({ response: { content, headers: pairs(headers), ...more } });
const upload = (postData, headers = {}, more = {}) => ({
  request: { method: "POST", postData, headers: pairs(headers), ...more },
});
const base64 = (bytes) => ({ text: Buffer.from(bytes).toString("base64"), encoding: "base64" });
const length = (bytes) => ({ "content-length": String(bytes) });
const charset = (name) => ({ "content-type": `text/plain; charset=${name}` });
const GZIP = { "content-encoding": "gzip" };
const text = "0123456789";
const zipped = gzipSync(text.repeat(100));

test.each([
  ["by its size", answer({ text, size: 90 }), "10 of 90"],
  ["by one byte", answer({ text, size: 11 }), "10 of 11"],
  ["outside ASCII", answer({ text: "ééé", size: 7 }), "6 of 7"],
  ["in base64", answer({ ...base64(text), size: 90 }), "10 of 90"],
  ["in UTF-16", answer({ text, size: 90 }, charset("utf-16")), "10 of 90"],
  ["once decoded", answer({ text, size: 900 }, { ...GZIP, ...length(40) }, { bodySize: 40 }), "10 of 900"],
  ["by mitmproxy's sizes", answer({ text, size: 40, compression: 860 }, GZIP, { bodySize: 40 }), "10 of 900"],
  ["while compressed", answer({ ...base64(zipped.subarray(0, 20)), size: 1000 }, GZIP), "20 of 1000"],
  ["by its header, with no size", answer({ text }, length(90)), "10 of 90"],
  ["with a size that was cut too", answer({ text, size: 10 }, length(90), { bodySize: 90 }), "10 of 90"],
  ["by the page", answer({ text, size: 10 }, length(90), { _error: "net::ERR_ABORTED" }), "10 of 90"],
  ["before its failure", answer({ text, size: 90 }, {}, { _error: "net::ERR_CONNECTION_RESET" }), "10 of 90"],
])("an answer that is cut is named, and gets no ending: %s", (_, members, bytes) => {
  const caveat = `only part of the response body of call 1 (has ${bytes} bytes), so a replay breaks off`;
  expect(read(members)).toMatchObject({ finished: false, caveats: [expect.stringContaining(caveat)] });
});

test.each([
  ["with a size", answer({ size: 90 })],
  ["as empty text", answer({ size: 90, text: "" })],
  ["in another file", answer({ size: -1, _file: "a.json" }, {}, { bodySize: -1 })],
  ["with a length", answer({ size: 0, text: "" }, length(90))],
  ["with a compressed length", answer({ size: 0, text: "" }, { ...GZIP, ...length(90) })],
  ["with a bodySize", answer({ size: 0 }, {}, { bodySize: 9 })],
])("an answer that was left out is named, and gets no ending: %s", (_, members) => {
  const caveats = [expect.stringContaining("lacks the response body of call 1")];
  expect(read(members)).toMatchObject({ finished: false, caveats });
});

test.each([
  ["a size in bytes", answer({ text: "ééé", size: 6 })],
  ["a size in characters", answer({ text: "ééé", size: 3 })],
  ["an unknown size", answer({ text, size: -1 })],
  ["a dropped byte order mark", answer({ text, size: 13 }, length(13))],
  ["UTF-16", answer({ text, size: 22 }, charset("utf-16"))],
  ["Latin-1", answer({ text: "ééé", size: 3 }, charset("iso-8859-1"))],
  ["ISO-2022-JP", answer({ text: "日", size: 8 }, charset("iso-2022-jp"))],
  ["the size of the base64", answer({ ...base64(text), size: 16 })],
  ["mitmproxy's size", answer({ text, size: 30, compression: -20 }, GZIP, { bodySize: 30 })],
  ["a compressed size", answer({ text, size: 30 }, { ...GZIP, ...length(30) })],
  ["a body that is still compressed", answer({ ...base64(zipped), size: 1000 }, GZIP)],
  ["headers counted in bodySize", answer({ text: "", size: 0 }, {}, { bodySize: 400 })],
  ["an empty body in gzip", answer({ size: 0 }, { ...GZIP, ...length(20) }, { bodySize: 20 })],
  ["an empty body in chunks", answer({ size: 0 }, { "transfer-encoding": "chunked" }, { bodySize: 5 })],
  ["an empty body of unknown size", answer({ size: -1 }, length(0))],
  ["an edit that corrected the size", answer({ text, size: 10 }, length(90))],
  ["a failure midway", answer({ text, size: 10 }, length(90), { bodySize: 90, _error: "net::ERR_CONNECTION_RESET" })],
  ["a cached body under a 304", answer({ size: 90 }, {}, { status: 304 })],
  ["a real U+FFFD", answer({ text: "\uFFFD", size: 3 })],
  ["a whole request", upload({ text }, length(10), { bodySize: 10 })],
  ["a request in chunks", upload({ text }, { "transfer-encoding": "chunked" }, { bodySize: 20 })],
  ["an empty request", upload(undefined, length(0), { bodySize: 300 })],
  ["a form that is spelled another way", upload({ params: pairs({ q: "a b" }) }, length(7))],
])("no alarm for %s", (_, members) => {
  expect(read(members)).toMatchObject({ finished: true, caveats: [] });
});

test.each([
  [
    "a redirect's body",
    answer({ size: 90 }, { location: "/b" }, { status: 302 }),
    "the body of the redirect in call 1",
  ],
  ["bytes saved as text", answer({ text: "\uFFFDPNG", size: 4 }), "U+FFFD in place of some bytes"],
  ["a WebSocket's messages", answer({}, { upgrade: "websocket" }, { status: 101 }), "WebSocket messages of call 1"],
  ["a request, by its header", upload({ text }, length(90), { bodySize: 10 }), "request body of call 1 (has 10 of 90"],
  ["a request, by its bodySize", upload({ text }, {}, { bodySize: 90 }), "request body of call 1 (has 10 of 90"],
])("what else is lacking is named: %s", (_, members, caveat) => {
  expect(read(members)).toMatchObject({ finished: true, caveats: [expect.stringContaining(caveat)] });
});

test("a request whose body wasn't saved isn't taken for one without a body", () => {
  expect(read(upload(undefined, length(90))).sent).toBe("[the HAR lacks this body]");
});

test("in our own export, a body that redaction shortened is whole, and one that was too large isn't", () => {
  const redacted = { ...upload({ text }, length(90), { bodySize: 10 }), ...answer({ text, size: 10 }, length(90)) };
  expect(read(redacted, "codeinstances").caveats).toEqual([]);
  const tooLarge = upload({ text: "" }, { "transfer-encoding": "chunked" }, { bodySize: 2 ** 27 });
  expect(read(tooLarge, "codeinstances").caveats).toEqual([expect.stringContaining("request body of call 1")]);
});
