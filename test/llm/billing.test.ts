import { expect, test } from "bun:test";
import { awsMessage, decoded, sse } from "./calls.ts";
import { message, response } from "./runs.ts";

const messages = [{ role: "user", content: "Hi" }];
const OPENAI = "https://api.openai.com/v1";
const BEDROCK = "https://bedrock-runtime.eu-west-1.amazonaws.com/model";
const counts = { prompt_tokens: 100_000, completion_tokens: 10_000 };

function chat(model, { host = "https://gateway.test", when = "2026-12-01", ...rest } = {}) {
  const choices = [{ message: { content: "Hello" }, finish_reason: "stop" }];
  const answer = { model, choices, usage: counts, ...rest };
  return decoded({ path: `${host}/chat/completions`, request: { messages }, answer }, when);
}

const claudeAnswer = (usage, model = "claude-haiku-4-5") => ({
  type: "message",
  role: "assistant",
  model,
  content: [],
  stop_reason: "end_turn",
  usage,
});
const claude = (usage, model?) =>
  decoded({ path: "https://api.anthropic.com/v1/messages", request: { messages }, answer: claudeAnswer(usage, model) });
const responses = (output, rest?) =>
  decoded({ path: `${OPENAI}/responses`, request: { input: "Hi" }, answer: response("r", output, rest) });

function gemini(modelVersion, usageMetadata, candidate = {}) {
  const answer = { modelVersion, usageMetadata, candidates: [{ finishReason: "STOP", ...candidate }] };
  return decoded({ path: "https://generativelanguage.googleapis.com/g", request: { contents: [] }, answer });
}

test.each([
  ["gpt-4o-2024-08-06", 0.35],
  ["openai/gpt-4o", 0.35],
  ["claude-sonnet-4-20250514", 0.45],
  ["anthropic.claude-3-5-sonnet-20241022-v2:0", 0.45],
  ["models/gemini-2.5-pro", 0.225],
])("behind a gateway, %s has its maker's price", (model, dollars) => expect(chat(model).cost).toBeCloseTo(dollars, 6));

test.each([
  ["https://api.cerebras.ai/v1", "gpt-oss-120b", 0.035 + 0.0075],
  ["https://api.groq.com:443/openai/v1", "openai/gpt-oss-120b", 0.015 + 0.006],
  ["https://api.fireworks.ai/inference/v1", "accounts/fireworks/models/gpt-oss-120b", 0.015 + 0.006],
  ["https://ours.openai.azure.com/openai/v1", "gpt-4o", 0.35],
])("%s has its own price for %s", (host, model, dollars) => expect(chat(model, { host }).cost).toBeCloseTo(dollars, 6));

test("uses the prices of the time", () => {
  expect(["2025-05-01", "2025-10-01"].map((when) => chat("o3", { when }).cost.toFixed(2))).toEqual(["1.40", "0.28"]);
});

test("prices the tier that served the request", () => {
  const cost = (service_tier) => chat("gpt-5", { host: OPENAI, service_tier }).cost.toFixed(4);
  expect(["default", "flex", "priority"].map(cost)).toEqual(["0.2250", "0.1125", "0.4500"]);
});

test("prices cache reads and writes as such", () => {
  const cache = { cache_read_input_tokens: 50_000, cache_creation_input_tokens: 30_000 };
  const usage = {
    input_tokens: 20_000,
    output_tokens: 0,
    ...cache,
    cache_creation: { ephemeral_1h_input_tokens: 10_000 },
  };
  expect(claude(usage, "claude-sonnet-4-20250514").cost).toBeCloseTo(0.02 * 3 + 0.05 * 0.3 + 0.02 * 3.75 + 0.01 * 6, 6);
});

test("counts a compaction's and an advisor's tokens, each at its model's price", () => {
  const own = { input_tokens: 1000, output_tokens: 100 };
  const iterations = [
    { type: "compaction", input_tokens: 50_000, output_tokens: 2000 },
    { type: "advisor_message", model: "claude-opus-4-6", input_tokens: 3000, output_tokens: 400 },
    { type: "message", model: null, ...own },
  ];
  const chunks = sse(
    { type: "message_start", message: { ...claudeAnswer({ input_tokens: 5, output_tokens: 1 }), stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { type: "compaction", content: null } },
    { type: "content_block_delta", index: 0, delta: { type: "compaction_delta", content: "So far" } },
    {
      type: "message_delta",
      delta: { stop_reason: "end_turn" },
      usage: { ...own, iterations, server_tool_use: { web_search_requests: 2 } },
    },
  );
  const { reply, cost } = decoded({ request: { messages }, chunks });
  expect(reply.blocks).toEqual([{ kind: "other", type: "compaction", text: "So far" }]);
  expect(reply.usage).toEqual({ input: 54_000, output: 2500 });
  expect(cost).toBeCloseTo(0.051 * 1 + 0.0021 * 5 + 0.003 * 5 + 0.0004 * 25 + 2 * 0.01, 8);
});

test("prices OpenAI's searches, but not the pages that it opens", () => {
  const search = (type) => ({ type: "web_search_call", status: "completed", action: { type } });
  const output = [search("search"), search("open_page"), search("search"), { type: "file_search_call" }];
  const tokens = 0.002 * 1.25 + 0.0001 * 10;
  expect(responses(output).cost).toBeCloseTo(tokens + 0.02 + 0.0025, 8);
  expect(responses(output, { tool_usage: { web_search: { num_requests: 1 } } }).cost).toBeCloseTo(
    tokens + 0.01 + 0.0025,
    8,
  );
});

test("prices Gemini's sound, pictures and searches", () => {
  const heard = { promptTokenCount: 3000, promptTokensDetails: [{ modality: "AUDIO", tokenCount: 2000 }] };
  expect(gemini("gemini-2.5-flash", heard).cost).toBeCloseTo(0.001 * 0.3 + 0.002 * 1, 8);
  const drawn = { candidatesTokenCount: 2000, candidatesTokensDetails: [{ modality: "IMAGE", tokenCount: 2000 }] };
  expect(gemini("gemini-2.5-flash-image", drawn).cost).toBeCloseTo(0.002 * 30, 8);
  const grounded = { groundingMetadata: { webSearchQueries: ["a", "", "b", "a"] } };
  expect(gemini("gemini-3-flash-preview", { promptTokenCount: 0 }, grounded).cost).toBeCloseTo(2 * 0.014, 8);
  expect(gemini("gemini-2.5-flash", { promptTokenCount: 0 }, grounded).cost).toBeCloseTo(0.035, 8);
});

test("Bedrock prices a model by its own name for it, and Nova's cache counts", () => {
  const invoke = (model, answer) => decoded({ path: `${BEDROCK}/${model}/invoke`, request: { messages }, answer });
  const sonnet = "claude-sonnet-4-5-20250929";
  const answer = claudeAnswer({ input_tokens: 100_000, output_tokens: 0 }, sonnet);
  expect(invoke(`eu.anthropic.${sonnet}-v1%3A0`, answer).cost).toBeCloseTo(0.33, 8);
  expect(invoke(`global.anthropic.${sonnet}-v1%3A0`, answer).cost).toBeCloseTo(0.3, 8);
  const usage = { inputTokens: 100, outputTokens: 0, cacheReadInputTokenCount: 700, cacheWriteInputTokenCount: 200 };
  const nova = invoke("eu.amazon.nova-pro-v1%3A0", { output: {}, stopReason: "end_turn", usage });
  expect(nova.reply.usage).toEqual({ input: 1000, output: 0, cached: 700, cacheWritten: 200 });
});

const some = { input_tokens: 10, output_tokens: 10 };
const novaStream = [
  awsMessage("messageStart", {}),
  awsMessage("messageStop", { stopReason: "end_turn" }),
  awsMessage("metadata", { usage: { inputTokens: 1, outputTokens: 1 }, serviceTier: { type: "flex" } }),
];
const sonnetPath = `${BEDROCK}/eu.anthropic.claude-sonnet-4-5-20250929-v1%3A0/invoke`;

test.each([
  ...["claude-sonnet-4-99", "gemini-2.5-pro-ultra"].map((model) => [`${model} isn't in`, () => chat(model)]),
  ...["stand-in", "gpt-oss-120b", "deepseek-chat", "meta-llama/Llama-3.1-8B-Instruct"].map((model) => [
    `seller of ${model}`,
    () => chat(model),
  ]),
  ["no model", () => chat(undefined)],
  ["no token counts", () => chat("gpt-4o", { usage: null })],
  ["contradict", () => chat("gpt-4o", { usage: { ...counts, prompt_tokens_details: { cached_tokens: 200_000 } } })],
  ["flex tier", () => chat("gpt-4o", { host: OPENAI, service_tier: "flex" })],
  ["flex tier", () => chat("gpt-5", { host: OPENAI, service_tier: "flex", when: "2025-10-01" })],
  ["priority tier", () => chat("gpt-5", { host: "https://ours.openai.azure.com", service_tier: "priority" })],
  ["fee for a search", () => chat("gpt-4o-search-preview")],
  ["fast tier", () => claude({ ...some, speed: "fast" })],
  ["US-only", () => claude({ ...some, inference_geo: "us" })],
  ["fallback", () => claude({ ...some, iterations: [{ type: "fallback_message", ...some }] })],
  ["on_demand_flex tier", () => gemini("gemini-2.5-flash", { promptTokenCount: 1, trafficType: "ON_DEMAND_FLEX" })],
  [
    "web searches",
    () => gemini("gemini-2.5-flash-image", { promptTokenCount: 1 }, { groundingMetadata: { webSearchQueries: ["a"] } }),
  ],
  ["image generation", () => responses([{ type: "image_generation_call" }, message("Here")])],
  [
    "flex tier",
    () =>
      decoded({ path: `${BEDROCK}/amazon.nova-pro-v1%3A0/converse-stream`, request: { messages }, chunks: novaStream }),
  ],
  [
    "priority tier",
    () =>
      decoded({
        path: sonnetPath,
        request: { messages },
        answer: claudeAnswer(some),
        headers: [["X-Amzn-Bedrock-Service-Tier", "priority"]],
      }),
  ],
  [
    "before its final",
    () =>
      decoded({
        request: { messages },
        chunks: sse({ type: "message_start", message: { ...claudeAnswer(some), stop_reason: null } }),
        end: "reset",
      }),
  ],
  [
    "Ollama",
    () => decoded({ request: { model: "gpt-4o", messages }, answer: { done: true, message: {}, eval_count: 1 } }),
  ],
])("gives no price, and says %j", (why, turn) => {
  expect(turn()).toMatchObject({ cost: undefined, whyUnpriced: expect.stringContaining(why) });
});
