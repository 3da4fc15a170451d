import { expect, test } from "bun:test";
import { sse } from "../llm/calls.ts";
import { rpc, rpcError, rpcResult, runWith, spansOf, toolText } from "./traffic.ts";

const spanOf = async (call) => (await spansOf(await runWith([call])))[0];

const messages = [{ role: "user", content: "Hi" }];
const completion = { id: "r", model: "m-0613", choices: [{ message: { content: "a" }, finish_reason: "stop" }] };
const chat = { sent: { model: "m", messages }, answer: completion };
const gemini = {
  sent: { contents: [{ parts: [{ text: "Hi" }] }] },
  answer: { candidates: [{ finishReason: "STOP" }] },
};
const anthropic = {
  sent: { messages, max_tokens: 9 },
  answer: { type: "message", role: "assistant", content: [], stop_reason: "end_turn" },
};
const converse = {
  sent: { messages: [{ role: "user", content: [{ text: "Hi" }] }] },
  answer: { output: { message: { content: [] } }, stopReason: "end_turn" },
};
const VERTEX = "/v1/projects/p/locations/l/publishers";

test.each([
  [
    `europe-west4-aiplatform.googleapis.com${VERTEX}/google/models/g:generateContent`,
    gemini,
    "gcp.vertex_ai",
    "generate_content g",
  ],
  [`aiplatform.googleapis.com${VERTEX}/anthropic/models/c@1:rawPredict`, anthropic, "gcp.vertex_ai", "chat c@1"],
  ["generativelanguage.googleapis.com/v1beta/models/g:generateContent", gemini, "gcp.gemini", "generate_content g"],
  ["generativelanguage.googleapis.com/v1beta/openai/chat/completions", chat, "gcp.gemini", "chat m"],
  ["gateway.test/v1beta/models/g:generateContent", gemini, "gcp.gen_ai", "generate_content g"],
  ["bedrock-runtime.us-east-1.amazonaws.com/model/a.c-v1%3A0/invoke", anthropic, "aws.bedrock", "chat a.c-v1:0"],
  ["bedrock-runtime.us-east-1.amazonaws.com/model/a.n-v1:0/converse", converse, "aws.bedrock", "chat a.n-v1:0"],
  ["mine.openai.azure.com/openai/v1/chat/completions", chat, "azure.ai.openai", "chat m"],
  ["api.groq.com/openai/v1/chat/completions", chat, "groq", "chat m"],
  ["api.groq.com.gateway.test/v1/chat/completions", chat, "openai", "chat m"],
])("names the provider and the model of %s", async (address, call, provider, name) => {
  const span = await spanOf({ ...call, url: `https://${address}` });
  expect([span.attributes["gen_ai.provider.name"], span.name]).toEqual([provider, name]);
});

test("a model's span has what was asked for, and its tools' schemas as objects", async () => {
  const parameters = { type: "object", properties: { city: { type: "string" } } };
  const settings = { temperature: 0, n: 2, seed: 7, stop: "END", max_completion_tokens: 50, service_tier: "flex" };
  const tools = [{ type: "function", function: { name: "weather", parameters } }];
  const sent = { ...chat.sent, ...settings, tools, stream: true, response_format: { type: "json_object" } };
  const delta = (more) => ({ id: "r", model: "m-0613", choices: [{ index: 0, ...more }] });
  const chunks = sse(delta({ delta: {} }), delta({ delta: { content: "a" }, finish_reason: "stop" }));
  const { attributes } = await spanOf({ url: "https://api.openai.com/v1/chat/completions", sent, chunks });
  expect(JSON.parse(attributes["gen_ai.tool.definitions"])).toEqual([
    { type: "function", name: "weather", parameters },
  ]);
  expect(attributes).toMatchObject({
    "gen_ai.request.model": "m",
    "gen_ai.response.model": "m-0613",
    "gen_ai.request.stream": true,
    "gen_ai.response.time_to_first_chunk": 0.01,
    "gen_ai.request.temperature": 0,
    "gen_ai.request.choice.count": 2,
    "gen_ai.request.seed": 7,
    "gen_ai.request.stop_sequences": ["END"],
    "gen_ai.request.max_tokens": 50,
    "gen_ai.output.type": "json",
    "openai.api.type": "chat_completions",
    "openai.request.service_tier": "flex",
  });
});

test("settings are found in Gemini's own object, and a refused call names no answering model", async () => {
  const generationConfig = { topK: 3, maxOutputTokens: 8, candidateCount: 1, responseModalities: ["TEXT", "IMAGE"] };
  const url = "https://gateway.test/v1/models/g:generateContent";
  const { attributes } = await spanOf({ url, sent: { ...gemini.sent, generationConfig }, status: 429, answer: {} });
  const asked = Object.entries(attributes).filter(([key]) => /request\.[^m]|max_|model|output\.type/.test(key));
  expect(Object.fromEntries(asked)).toEqual({
    "gen_ai.request.model": "g",
    "gen_ai.request.top_k": 3,
    "gen_ai.request.max_tokens": 8,
    "gen_ai.output.type": "image",
  });
});

test("MCP's spans are named by method and target, and have a JSON-RPC error's code", async () => {
  const headers = { "mcp-session-id": "s1", "mcp-protocol-version": "2025-11-25" };
  const asked = (method, params, answer) => ({ headers, sent: rpc(4, method, params), answer });
  const spans = await spansOf(
    await runWith([
      asked("tools/call", { name: "a" }, rpcResult(4, toolText("fine"))),
      asked("tools/call", { name: "b" }, rpcResult(4, toolText("boom", true))),
      asked("tools/call", { name: "c" }, rpcError(4, -32602)),
      asked("prompts/get", { name: "p" }, rpcResult(4)),
      asked("resources/read", { uri: "file:///a" }, rpcResult(4)),
    ]),
  );
  const told = spans.map(({ name, attributes, status }) => [
    name,
    attributes["error.type"],
    status.message,
    attributes["gen_ai.tool.call.result"],
  ]);
  expect(told).toEqual([
    ["tools/call a", undefined, undefined, "fine"],
    ["tools/call b", "tool_error", "boom", undefined],
    ["tools/call c", "-32602", "no such thing", undefined],
    ["prompts/get p", undefined, undefined, undefined],
    ["resources/read", undefined, undefined, undefined],
  ]);
  expect(spans[0].attributes).toMatchObject({
    "gen_ai.operation.name": "execute_tool",
    "jsonrpc.request.id": "4",
    "mcp.session.id": "s1",
    "mcp.protocol.version": "2025-11-25",
    "network.transport": "tcp",
  });
  expect(spans[4].attributes["mcp.resource.uri"]).toBe("file:///a");
  expect(spans[4].attributes["gen_ai.operation.name"]).toBeUndefined();
});
