import { expect, test } from "bun:test";
import { awsMessage, conversation, reasoning, text } from "../calls.ts";

const path = "/model/amazon.nova-pro-v1%3A0/converse";
const result = { toolResult: { toolUseId: "z", status: "error", content: [{ json: { a: 1 } }] } };
const request = { system: [{ text: "S" }], messages: [{ role: "user", content: [result, { cachePoint: {} }] }] };
const usage = { inputTokens: 1, outputTokens: 2, cacheReadInputTokens: 30, cacheWriteInputTokens: 400 };
const delta = (contentBlockIndex, delta) => awsMessage("contentBlockDelta", { contentBlockIndex, delta });
const chunks = [
  awsMessage("messageStart", { role: "assistant" }),
  delta(0, { reasoningContent: { text: "Hm" } }),
  delta(1, { text: "S" }),
  delta(1, { text: "o" }),
  awsMessage("contentBlockStart", { contentBlockIndex: 2, start: { toolUse: { toolUseId: "a", name: "f" } } }),
  delta(2, { toolUse: { input: '{"b": 2}' } }),
  awsMessage("messageStop", { stopReason: "tool_use" }),
  awsMessage("metadata", { usage }),
];
const content = [
  { reasoningContent: { reasoningText: { text: "Hm" } } },
  { text: "So" },
  { toolUse: { toolUseId: "a", name: "f", input: { b: 2 } } },
];

test.each([
  ["whole", { answer: { output: { message: { content } }, stopReason: "tool_use", usage } }],
  ["streamed", { chunks }],
])("reads an answer that is %s", (_, answer) => {
  expect(conversation({ path, request, ...answer })).toMatchObject({
    system: "S",
    messages: [{ role: "tool", blocks: [{ id: "z", text: '{"a":1}', isError: true }] }],
    reply: {
      model: "amazon.nova-pro-v1:0",
      blocks: [reasoning("Hm"), text("So"), { id: "a", name: "f", arguments: '{"b":2}' }],
      stop: { reason: "tool-call" },
      usage: { input: 431, output: 2, cached: 30, cacheWritten: 400 },
    },
  });
});

test("reports an exception in mid-stream", () => {
  const exception = awsMessage("throttlingException", { message: "Slow down" }, ":exception-type");
  const { reply } = conversation({ path, request, chunks: [...chunks.slice(0, 2), exception] });
  expect(reply).toMatchObject({ blocks: [reasoning("Hm")], error: "throttlingException: Slow down" });
});

test("a stream may be cut or damaged at any byte", () => {
  const bytes = Buffer.concat(chunks.slice(0, 3));
  for (let at = 0; at < bytes.length; at++) {
    for (const answer of [bytes.subarray(0, at), Buffer.from(bytes).fill(255, at, at + 1)]) {
      expect(conversation({ path, request, answer }).reply.error).toBe("the answer is incomplete");
    }
  }
});
