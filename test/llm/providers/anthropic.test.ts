import { expect, test } from "bun:test";
import { awsMessage, conversation, reasoning, sse, text } from "../calls.ts";

const request = { model: "m", messages: [{ role: "user", content: "Hi" }] };
const block = (index, content_block, ...deltas) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
];
const usage = { input_tokens: 1, cache_read_input_tokens: 20, cache_creation_input_tokens: 300, output_tokens: 1 };
const events = [
  {
    type: "message_start",
    message: { id: "i", usage: { ...usage, cache_creation: { ephemeral_1h_input_tokens: 100 } } },
  },
  ...block(0, { type: "thinking", thinking: "" }, { thinking: "H" }, { thinking: "m" }, { signature: "s" }),
  ...block(1, { type: "server_tool_use", id: "s", name: "web_search", input: {} }, { partial_json: '{"query": "q"}' }),
  ...block(2, { type: "text", text: "" }, { text: "So" }),
  ...block(
    3,
    { type: "tool_use", id: "a", name: "f", input: {} },
    { partial_json: '{"id": 12345678' },
    { partial_json: "901234567891}" },
  ),
  ...block(4, { type: "tool_use", id: "b", name: "g", input: {} }, { partial_json: "" }),
  { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { input_tokens: null, output_tokens: 7 } },
];
const reply = {
  provider: "anthropic",
  blocks: [
    reasoning("Hm"),
    { kind: "other", type: "server_tool_use", text: '{"name":"web_search","input":{"query":"q"}}' },
    text("So"),
    { kind: "tool-call", id: "a", name: "f", arguments: '{"id":12345678901234567891}' },
    { kind: "tool-call", id: "b", name: "g", arguments: "{}" },
  ],
  stop: { reason: "tool-call" },
  usage: { input: 321, output: 7, cached: 20, cacheWritten: 300, cacheWrittenForHour: 100 },
  firstToken: 30,
};

test("joins a stream, without rounding long integers", () => {
  expect(conversation({ request, chunks: sse(...events) }).reply).toMatchObject(reply);
});

test("unwraps the same stream from Bedrock's InvokeModel", () => {
  const chunks = events.map((event) => awsMessage("chunk", { bytes: btoa(JSON.stringify(event)) }));
  const path = "/model/anthropic.claude-v9%3A0/invoke-with-response-stream";
  const decoded = conversation({ path, request: { messages: request.messages }, chunks });
  expect(decoded.reply).toMatchObject({ ...reply, model: "anthropic.claude-v9:0" });
});

test("cache markers don't change a message", () => {
  const read = (mark) => {
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" }, ...mark };
    const result = {
      type: "tool_result",
      tool_use_id: "a",
      is_error: true,
      content: [{ type: "text", text: "No" }, image],
    };
    const messages = [{ role: "user", content: [{ ...result, ...mark }] }];
    return conversation({
      path: "/v1/messages",
      request: { system: [{ type: "text", text: "S", ...mark }], messages },
    });
  };
  const result = {
    kind: "tool-result",
    id: "a",
    isError: true,
    text: 'No\n[image] {"source":{"media_type":"image/png"}}',
  };
  expect(read({})).toMatchObject({ system: "S", messages: [{ role: "tool", blocks: [result] }] });
  expect(read({ cache_control: { type: "ephemeral" } })).toEqual(read({}));
});
