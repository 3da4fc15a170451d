import { expect, test } from "bun:test";
import { conversation, reasoning, text } from "../calls.ts";

const done = { done: true, done_reason: "stop", prompt_eval_count: 3, eval_count: 4 };

test("joins the lines of a chat", () => {
  const request = { model: "m", messages: [{ role: "tool", tool_name: "f", content: "ok" }] };
  const messages = [
    { thinking: "Hm" },
    { content: "S" },
    { content: "o", tool_calls: [{ function: { name: "f", arguments: { a: 1 } } }] },
  ];
  const lines = [...messages.map((message) => ({ message, done: false })), { message: {}, ...done }];
  expect(conversation({ request, chunks: lines.map((line) => `${JSON.stringify(line)}\n`) })).toMatchObject({
    messages: [{ role: "tool", blocks: [{ name: "f", text: "ok" }] }],
    reply: {
      provider: "ollama",
      blocks: [reasoning("Hm"), text("So"), { name: "f", arguments: '{"a":1}' }],
      stop: { reason: "tool-call" },
      usage: { input: 3, output: 4 },
      firstToken: 10,
    },
  });
});

test("reads generate", () => {
  const request = { model: "m", system: "S", prompt: "Hi", images: ["AAAA"] };
  expect(conversation({ request, answer: { response: "Yo", ...done, done_reason: "length" } })).toMatchObject({
    system: "S",
    messages: [{ role: "user", blocks: [text("Hi"), { type: "image", text: "" }] }],
    reply: { api: "generate", blocks: [text("Yo")], stop: { reason: "length" }, firstToken: undefined },
  });
});
