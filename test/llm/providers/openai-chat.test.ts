import { expect, test } from "bun:test";
import { conversation, reasoning, sse, text } from "../calls.ts";

const request = { model: "asked", messages: [{ role: "user", content: "Hi" }] };
const delta = (delta, index = 0, finish_reason: string | null = null) => ({
  model: "m",
  choices: [{ index, delta, finish_reason }],
});
const call = (id, name, input) => ({ kind: "tool-call", id, name, arguments: input }) as const;

test("reads the system prompt, tools, images and results", () => {
  const image = { type: "image_url", image_url: { url: `data:image/png;base64,${"A".repeat(500)}` } };
  const { system, tools, messages } = conversation({
    path: "/v1/chat/completions",
    request: {
      tools: [
        { type: "function", function: { name: "f", description: "Finds" } },
        { type: "custom", custom: { name: "g" } },
      ],
      messages: [
        { role: "system", content: "One" },
        { role: "developer", content: [{ type: "text", text: "Two" }] },
        { role: "user", content: [image] },
        { role: "assistant", content: null, tool_calls: [{ id: "a", function: { name: "f", arguments: "{" } }] },
        { role: "tool", tool_call_id: "a", content: "found" },
        { role: "system", content: "Later" },
      ],
    },
  });
  expect(system).toBe("One\n\nTwo");
  expect(tools).toEqual([
    { name: "f", description: "Finds" },
    { name: "g", description: "", type: "custom" },
  ]);
  expect(messages).toEqual([
    { role: "user", blocks: [{ kind: "other", type: "image_url", text: '{"image_url":{"url":"image/png"}}' }] },
    { role: "assistant", blocks: [call("a", "f", "{")] },
    { role: "tool", blocks: [{ kind: "tool-result", id: "a", text: "found", isError: false }] },
    { role: "system", blocks: [text("Later")] },
  ]);
});

test("joins reasoning and interleaved parallel calls", () => {
  const piece = (index, input, id?, name?) =>
    delta({ tool_calls: [{ index, id, function: { name, arguments: input } }] });
  const usage = { prompt_tokens: 9, completion_tokens: 4, prompt_tokens_details: { cached_tokens: 8 } };
  const chunks = sse(
    delta({ role: "assistant", content: "" }),
    delta({ reasoning_content: "H", reasoning: "H" }),
    delta({ reasoning_details: [{ text: "m" }] }),
    ...[piece(0, "", "a", "f"), piece(1, "[", "b", "g"), piece(0, "{}"), piece(1, "]"), piece(1, "1", "c", "h")],
    delta({}, 0, "tool_calls"),
    { choices: [], usage },
    "[DONE]",
  );
  expect(conversation({ request, chunks }).reply).toEqual({
    provider: "openai",
    api: "chat",
    model: "m",
    blocks: [reasoning("Hm"), call("a", "f", "{}"), call("b", "g", "[]"), call("c", "h", "1")],
    stop: { reason: "tool-call", raw: "tool_calls" },
    error: undefined,
    usage: { input: 9, output: 4, cached: 8 },
    firstToken: 20,
    requestedModel: "asked",
  });
});

test("keeps several choices apart", () => {
  const chunks = sse(
    delta({ content: "B" }, 1),
    delta({ content: "A" }, 0, "length"),
    delta({ content: "b" }, 1, "stop"),
  );
  const { blocks, stop } = conversation({ request, chunks }).reply;
  expect(blocks).toEqual([text("A"), { kind: "other", type: "choice", text: "Bb" }]);
  expect(stop?.reason).toBe("length");
});

test("a refusal is a filtered reply, and reasoning that only the total counts is output", () => {
  const usage = { prompt_tokens: 5, completion_tokens: 2, total_tokens: 17 };
  const answer = { choices: [{ message: { content: null, refusal: "No" }, finish_reason: "stop" }], usage };
  expect(conversation({ request, answer }).reply).toMatchObject({
    model: "asked",
    blocks: [text("No")],
    stop: { reason: "filter", raw: "stop" },
    usage: { input: 5, output: 12 },
    firstToken: undefined,
  });
});
