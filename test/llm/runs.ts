import { transcribe } from "../../src/inspect/transcript/transcript.ts";
import { plainText } from "../../src/llm/blocks.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { bytesOf, callOf, type Exchange } from "./calls.ts";

export function http(method: string, exchange: Exchange) {
  const call = callOf(exchange);
  return { ...call, request: { ...call.request, method } };
}

/** `>` is from the program and `<` from the server, 10 ms apart from 110 ms on. `[code, reason]` closes. */
export function socket(url: string, ...messages: [side: ">" | "<", content: unknown][]) {
  const call = http("GET", { path: url, request: "", status: 101, chunks: [] });
  const events = messages.map(([side, content], index) => {
    const isClose = Array.isArray(content);
    const bytes = isClose ? Buffer.from([content[0] >> 8, content[0] & 255, ...bytesOf(content[1])]) : bytesOf(content);
    const stored = { size: bytes.length, read: () => bytes };
    const at = { call: 1, time: 110 + index * 10, side: side === ">" ? "request" : "response" };
    return { ...at, kind: "message", type: isClose ? "close" : "text", bytes: stored };
  });
  return { ...call, events: [call.request, call.response, ...events] };
}

/** The transcript of these calls, with each turn as `what is new => the reply`. */
export async function told(...calls) {
  const run = {
    start: { startedAt: Date.parse("2026-12-01") },
    calls: calls.map((call, at) => ({ ...call, seq: at + 1 })),
  };
  const transcript = await transcribe(run, codecs);
  const turns = transcript.steps.flatMap((step) => step.turns);
  const textOf = (indexes) => indexes.map((index) => plainText(transcript.messages[index].blocks)).join(" | ");
  return {
    ...transcript,
    turns,
    story: turns.map(({ added, reply }) => `${textOf(added)} => ${plainText(reply.blocks)}`),
    unanswered: textOf(transcript.steps.flatMap((step) => step.unanswered ?? [])),
    odd: transcript.oddities.map(({ message }) => message),
  };
}

export const usage = { input_tokens: 2000, output_tokens: 100 };
export const message = (text: string) => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text }],
});
export const functionCall = (call_id: string, name = "look") => ({
  type: "function_call",
  call_id,
  name,
  arguments: "{}",
});
export const functionOutput = (call_id: string, output: string) => ({ type: "function_call_output", call_id, output });
export const response = (id: string, output: unknown[], rest = {}) => ({
  id,
  object: "response",
  model: "gpt-5",
  status: "completed",
  output,
  usage,
  ...rest,
});
