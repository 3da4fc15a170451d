import { expect, test } from "bun:test";
import { conversation, reasoning, sse, text } from "../calls.ts";

const path = "/v1beta/models/gemini-x:streamGenerateContent";
const request = { contents: [{ parts: [{ text: "Hi" }] }] };
const piece = (part, finishReason?) => ({ candidates: [{ content: { parts: [part] }, finishReason }] });
const usageMetadata = {
  promptTokenCount: 9,
  cachedContentTokenCount: 4,
  candidatesTokenCount: 2,
  thoughtsTokenCount: 30,
};
const pieces = [
  piece({ text: "Hm", thought: true }),
  piece({ text: "a}" }),
  piece({ text: '"b' }),
  { ...piece({ functionCall: { name: "f" }, thoughtSignature: "s" }, "STOP"), usageMetadata },
];

test.each([
  ["events", sse(...pieces)],
  ["an array", [...pieces.map((piece, index) => `${index ? ",\r\n" : "["}${JSON.stringify(piece, null, 2)}`), "]"]],
  ["Code Assist's wrapper", sse(...pieces.map((response) => ({ response })))],
])("joins a stream of %s", (_, chunks) => {
  expect(conversation({ path, request, chunks }).reply).toMatchObject({
    model: "gemini-x",
    blocks: [reasoning("Hm"), text('a}"b'), { kind: "tool-call", name: "f", arguments: "{}" }],
    stop: { reason: "tool-call", raw: "STOP" },
    usage: { input: 9, output: 32, cached: 4, reasoning: 30 },
    firstToken: 10,
  });
});

test("reads a request in snake case, and a blocked prompt", () => {
  const parts = [
    { function_response: { name: "f", response: { error: "no" } } },
    { inline_data: { mime_type: "image/png", data: "AA" } },
  ];
  const tools = [{ function_declarations: [{ name: "f" }] }, { google_search: {} }];
  const request = { system_instruction: { parts: { text: "S" } }, contents: { parts }, tools };
  expect(conversation({ request, answer: { promptFeedback: { blockReason: "OTHER" } } })).toMatchObject({
    system: "S",
    tools: [{ name: "f" }, { name: "googleSearch" }],
    messages: [
      { blocks: [{ name: "f", text: '{"error":"no"}', isError: true }, { text: '{"mime_type":"image/png"}' }] },
    ],
    reply: { stop: { reason: "filter", raw: "OTHER" }, error: undefined },
  });
});
