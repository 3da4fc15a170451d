import { expect, test } from "bun:test";
import { conversation, reasoning, sse, text } from "../calls.ts";

const request = { model: "m", input: "Hi" };
const created = { type: "response.created", response: { id: "r", status: "in_progress", output: [] } };
const output = [
  { type: "reasoning", summary: [], encrypted_content: "secret" },
  { type: "web_search_call", id: "w", status: "completed", action: { query: "q" } },
  { type: "function_call", call_id: "a", name: "f", arguments: "{}" },
  { type: "shell_call", call_id: "b", action: { commands: ["ls"] } },
];

test("a reply reads the same when it is sent back", () => {
  const usage = { input_tokens: 9, output_tokens: 5, output_tokens_details: { reasoning_tokens: 3 } };
  const { reply } = conversation({ request, answer: { object: "response", status: "completed", output, usage } });
  expect(reply.blocks).toEqual([
    reasoning(""),
    { kind: "other", type: "web_search_call", text: '{"action":{"query":"q"}}' },
    { kind: "tool-call", id: "a", name: "f", arguments: "{}" },
    { kind: "tool-call", id: "b", name: "shell", arguments: '{"commands":["ls"]}' },
  ]);
  expect(reply).toMatchObject({ stop: { reason: "tool-call" }, usage: { input: 9, output: 5, reasoning: 3 } });
  const input = [...output, { type: "function_call_output", call_id: "a", output: "ok" }];
  const next = conversation({
    path: "/v1/responses",
    request: { instructions: "Be brief", previous_response_id: "r", input },
  });
  expect(next).toMatchObject({ system: "Be brief", continues: "r" });
  expect(next.messages).toEqual([
    { role: "assistant", blocks: reply.blocks },
    { role: "tool", blocks: [{ kind: "tool-result", id: "a", text: "ok", isError: false }] },
  ]);
});

test("a stream that fails keeps its deltas", () => {
  const added = (output_index, item) => ({ type: "response.output_item.added", output_index, item });
  const delta = (kind, output_index, delta, more = {}) => ({
    type: `response.${kind}.delta`,
    output_index,
    delta,
    ...more,
  });
  const chunks = sse(
    created,
    added(0, { type: "reasoning", summary: [] }),
    ...[0, 0, 1].map((summary_index) => delta("reasoning_summary_text", 0, "x", { summary_index })),
    added(1, { type: "message", role: "assistant", content: [] }),
    ...["He", "y"].map((piece) => delta("output_text", 1, piece, { content_index: 0 })),
    added(2, { type: "function_call", call_id: "a", name: "f", arguments: "" }),
    delta("function_call_arguments", 2, '{"a'),
    { type: "error", code: "server_error", message: "Oops" },
  );
  expect(conversation({ request, chunks }).reply).toMatchObject({
    id: "r",
    blocks: [reasoning("xx\n\nx"), text("Hey"), { name: "f", arguments: '{"a' }],
    stop: undefined,
    error: "server_error: Oops",
    firstToken: 30,
  });
});

test("says why a response is incomplete", () => {
  const response = { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } };
  const { reply } = conversation({ request, chunks: sse(created, { type: "response.incomplete", response }) });
  expect(reply).toMatchObject({ stop: { reason: "length", raw: "max_output_tokens" }, error: undefined });
});
