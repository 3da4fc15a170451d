import { expect, test } from "bun:test";
import { Matcher } from "../../src/protocols/http/match/matcher.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { bytesOf, callOf, conversation } from "../llm/calls.ts";

const user = (content) => ({ role: "user", content });
const geminiTurns = (name, ask, id, output) => ({
  contents: [{ role: "user", parts: [{ text: ask }, { [name]: { id, name: "run", response: { output } } }] }],
});

/** Each takes the user's words, the result's id and the result. */
const REQUESTS = {
  "/v1/chat/completions": (ask, id, content) => ({
    messages: [user(ask), { role: "tool", tool_call_id: id, content }],
  }),
  "/v1/responses": (ask, call_id, output) => ({
    model: "m",
    input: [user(ask), { type: "custom_tool_call_output", call_id, output }],
  }),
  "/v1/messages": (text, tool_use_id, content) => ({
    model: "m",
    messages: [
      user([
        { type: "tool_result", tool_use_id, content, is_error: content === "new" },
        { type: "text", text },
      ]),
    ],
  }),
  "/models/m:generateContent": (...parts) => geminiTurns("function_response", ...parts),
  "/v1internal:streamGenerateContent": (...parts) => ({ request: geminiTurns("functionResponse", ...parts) }),
  "/model/m/converse": (ask, toolUseId, text) => ({
    messages: [user([{ toolResult: { toolUseId, content: [{ text }] } }, { text: ask }])],
  }),
  "/api/chat": (ask, tool_name, content) => ({
    model: "m",
    messages: [user(ask), { role: "tool", tool_name, content }],
  }),
};

async function finder(path, ...requests) {
  const calls = requests.map((request, at) => ({ ...callOf({ path, request, answer: "" }), seq: at + 1 }));
  const matcher = new Matcher(calls, { codecs, used: new Set(), ignoreToolResults: true });
  return (request) => matcher.find(calls[0].request, bytesOf(request)).call?.seq;
}

test.each(Object.entries(REQUESTS))("in %s, only a tool's result may differ", async (path, request) => {
  const { messages } = conversation({ path, request: request("ask", "a", "old"), end: "unfinished" });
  expect(messages.flatMap(({ blocks }) => blocks).find(({ kind }) => kind === "tool-result").text).toContain("old");
  const find = await finder(path, request("ask", "a", "old"));
  expect([request("ask", "a", "new"), request("tell", "a", "old"), request("ask", "b", "old")].map(find)).toEqual([
    1,
    undefined,
    undefined,
  ]);
});

test("a call with the very same results comes before an earlier one with others", async () => {
  const request = (result) => REQUESTS["/api/chat"]("ask", "a", result);
  const find = await finder("/api/chat", request("one"), request("two"));
  expect([find(request("two")), find(request("three"))]).toEqual([2, 1]);
});

test("a request that isn't to a model must stay the same", async () => {
  const request = (result) => REQUESTS["/v1/chat/completions"]("ask", "a", result);
  expect((await finder("/history", request("old")))(request("new"))).toBeUndefined();
});
