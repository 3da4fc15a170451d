import { expect, test } from "bun:test";
import { constants, gzipSync } from "node:zlib";
import { decodeCall } from "../../src/llm/decode-call.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { bytesOf, callOf, conversation, decoded, type Exchange, sse, text } from "./calls.ts";

const path = "/v1/chat/completions";
const request = { model: "m", messages: [{ role: "user", content: "Hi" }] };
const delta = (content, finish_reason?) => ({ choices: [{ delta: { content }, finish_reason }] });
const started = sse(delta(""), delta("Hé"));
const gzip: Exchange["headers"] = [["Content-Encoding", "gzip"]];

test.each<[string, Partial<Exchange>, string | undefined]>([
  ["an error status", { status: 429, answer: { error: { type: "rate", message: "Wait" } } }, "HTTP 429: rate: Wait"],
  ["a gateway's page", { status: 502, answer: "<h1>Bad\ngateway</h1>" }, "HTTP 502: <h1>Bad gateway</h1>"],
  ["a failure", { end: "reset" }, "connection reset"],
  ["no answer", { end: "unfinished" }, "the recording stops before the answer ends"],
  ["half an answer", { path, answer: '{"choices":[{' }, "the answer is incomplete"],
  ["an error in mid-stream", { chunks: [...started, ...sse({ error: "Oops" })] }, "Oops"],
  ["a stream cut short", { chunks: [...started, 'data: {"cho'] }, "the answer is incomplete"],
  ["a program that gives up", { chunks: started, end: "gave-up" }, "the program gave up"],
  ["a hang-up after the end", { chunks: [...started, ...sse(delta("", "stop"))], end: "gave-up" }, undefined],
])("keeps the conversation after %s", (_, exchange, error) => {
  expect(conversation({ request, ...exchange })).toMatchObject({
    messages: [{ role: "user", blocks: [text("Hi")] }],
    reply: { model: "m", error, blocks: exchange.chunks ? [text("Hé")] : [] },
  });
});

const deep = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;
const bomb = gzipSync(Buffer.alloc(65 * 1024 * 1024, " "), { level: 1 });

test.each<[string, Exchange]>([
  ["plain JSON", { request: { a: 1 }, answer: {} }],
  ["a chat that isn't a model's", { request, answer: { ok: true } }],
  ["counting tokens", { path: "/v1/messages/count_tokens?beta=true", request, status: 500, answer: "" }],
  ["counting tokens at a gateway", { request, answer: { input_tokens: 3 } }],
  ["embeddings", { request: { model: "m", input: "Hi" }, answer: { object: "list", data: [] } }],
  ["another MCP method", { request: { jsonrpc: "2.0", id: 1, method: "tools/list" } }],
  ["a deep request", { path, request: `{"messages":[{"role":"user","content":${deep}}]}` }],
  ["a deep answer", { path, request, chunks: sse(`{"choices":${deep}}`) }],
  ["a bomb in the request", { path, request: bomb, requestHeaders: gzip }],
  ["a bomb in the answer", { path, request, answer: bomb, headers: gzip }],
])("doesn't decode %s", (_, exchange) => expect(decoded(exchange)).toBeUndefined());

test("reads only the first piece of a binary upload", () => {
  const call = callOf({ request: new Uint8Array([0x89, 0x50]) });
  const rest = { ...call.events[1], bytes: { size: 1000, read: () => expect.unreachable() } };
  expect(decodeCall({ ...call, events: [...call.events, rest] }, codecs)).toBeUndefined();
});

test("times the chunk that completes the first content, byte by byte with a BOM and CRLF", () => {
  const stream = bytesOf(
    `\uFEFF: hello\n\n${[...started, ...sse(delta("y", "stop"))].join("")}`.replaceAll("\n", "\r\n"),
  );
  const { reply } = conversation({ request, chunks: [...stream].map((byte) => Uint8Array.of(byte)) });
  const complete = Buffer.from(stream).indexOf('é"}}]}') + bytesOf('é"}}]}').length;
  expect(reply).toMatchObject({ blocks: [text("Héy")], error: undefined, firstToken: complete * 10 });
});

test("reads compressed bodies, and times them too", () => {
  const events = [...started, ...sse(delta("y", "stop"))];
  const whole = gzipSync(events.join(""), { level: 0, finishFlush: constants.Z_SYNC_FLUSH });
  const [first, second] = [whole.indexOf("Hé"), whole.lastIndexOf("data:")];
  const chunks = [whole.subarray(0, first), whole.subarray(first, second), whole.subarray(second)];
  const { reply } = conversation({ request: gzipSync(bytesOf(request)), requestHeaders: gzip, chunks, headers: gzip });
  expect(reply).toMatchObject({ blocks: [text("Héy")], firstToken: 20 });
});
