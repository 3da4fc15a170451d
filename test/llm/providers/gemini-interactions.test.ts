import { expect, test } from "bun:test";
import { conversation, decoded, reasoning, sse, text } from "../calls.ts";
import { http, told } from "../runs.ts";

const [path, model] = ["https://generativelanguage.googleapis.com/v1beta/interactions", "gemini-3-flash-preview"];
const said = (type, words) => ({ type, content: [{ type: "text", text: words }] });
const call = { type: "function_call", id: "a", name: "look", arguments: { at: 1 } };
const result = { type: "function_result", call_id: "a", result: [{ type: "text", text: "Seen" }] };

test("joins a stream's steps, and counts thoughts and searches", () => {
  const start = (index, step) => ({ event_type: "step.start", index, step });
  const delta = (index, delta) => ({ event_type: "step.delta", index, delta });
  const usage = {
    total_input_tokens: 1000,
    total_output_tokens: 30,
    total_thought_tokens: 70,
    grounding_tool_count: [{ type: "google_search", count: 2 }],
  };
  const chunks = sse(
    { event_type: "interaction.created", interaction: { id: "i1", model, status: "in_progress" } },
    ...[start(0, { type: "thought" }), delta(0, { type: "thought_summary", content: { type: "text", text: "Hm" } })],
    ...[
      start(1, { type: "model_output" }),
      delta(1, { type: "text", text: "Wa" }),
      delta(1, { type: "text", text: "it" }),
    ],
    ...[
      start(2, { ...call, arguments: {} }),
      ...['{"at"', ": 1}"].map((json) => delta(2, { type: "arguments_delta", arguments: json })),
    ],
    { event_type: "interaction.completed", interaction: { id: "i1", status: "requires_action", usage } },
    "[DONE]",
  );
  const request = {
    model,
    input: "Hi",
    system_instruction: "Be brief",
    tools: [{ type: "function", name: "look" }, { type: "google_search" }],
  };
  expect(conversation({ path, request, chunks })).toMatchObject({
    system: "Be brief",
    tools: [{ name: "look" }, { name: "google_search" }],
    reply: {
      api: "interactions",
      id: "i1",
      blocks: [reasoning("Hm"), text("Wait"), { kind: "tool-call", id: "a", arguments: '{"at":1}' }],
      stop: { reason: "tool-call" },
      usage: { input: 1000, output: 100, reasoning: 70 },
    },
    cost: expect.closeTo(0.001 * 0.5 + 0.0001 * 3 + 2 * 0.014, 8),
  });
});

test.each([
  ["kept", { previous_interaction_id: "i1", input: [result] }],
  ["sent again", { input: [said("user_input", "Hi"), call, result] }],
])("a turn goes on from a context that is %s", async (_, request) => {
  const { story, turns, odd } = await told(
    http("POST", {
      path,
      request: { model, input: [{ type: "text", text: "Hi" }] },
      answer: { id: "i1", status: "requires_action", steps: [call] },
    }),
    http("POST", {
      path,
      request: { model, ...request },
      answer: { id: "i2", status: "completed", steps: [said("model_output", "Done")] },
    }),
  );
  expect([story, turns[1].previous, odd]).toEqual([['Hi => look({"at":1})', "Seen => Done"], 1, []]);
});

test("an agent's reply is fetched later, without its input", async () => {
  const begun = { id: "i1", agent: "research", status: "in_progress" };
  const steps = [said("user_input", "Dig"), said("model_output", "Found")];
  const { story, turns } = await told(
    http("POST", { path, request: { agent: "research", input: "Dig", background: true }, answer: begun }),
    http("GET", { path: `${path}/i1`, request: "", answer: { ...begun, status: "completed", steps } }),
  );
  expect([story, turns[0].reply.model]).toEqual([["Dig => Found"], "research"]);
});

test("a refusal is a turn, and another service's job isn't", () => {
  const request = { model, input: "Hi" };
  expect(conversation({ path, request, status: 429, answer: { error: { message: "Slow down" } } }).reply.error).toBe(
    "HTTP 429: Slow down",
  );
  expect(
    decoded({
      path: "/jobs",
      request: { model: "video", input: {} },
      answer: { id: "j", model: "video", status: "queued" },
    }),
  ).toBeUndefined();
});
