import { expect, test } from "bun:test";
import { decoded, type Exchange, sse } from "./calls.ts";

const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "f", arguments: { a: 1 } } };
const ok = { id: 1, result: { content: [{ type: "text", text: "ok" }] } };

test.each<[string, Partial<Exchange>, string | undefined, boolean]>([
  ["JSON", { answer: ok }, "ok", false],
  [
    "events, after the server's own request",
    { chunks: ["id: 0\ndata:\n\n", ...sse({ id: 1, method: "ping" }, ok)] },
    "ok",
    false,
  ],
  ["structured content", { answer: { id: 1, result: { content: [], structuredContent: { b: 2 } } } }, '{"b":2}', false],
  ["a tool's error", { answer: { id: 1, result: { ...ok.result, isError: true } } }, "ok", true],
  ["a protocol error", { answer: { id: 1, error: { code: -32602, message: "Unknown" } } }, "Unknown", true],
  ["a result on another connection", { status: 202, answer: "Accepted" }, undefined, false],
  ["a failed call", { end: "reset" }, undefined, true],
])("reads %s", (_, exchange, result, isError) => {
  expect(decoded({ request, ...exchange })).toEqual({ kind: "tool", name: "f", arguments: '{"a":1}', result, isError });
});
