import type { Block } from "../../model/conversation.ts";
import {
  chatMessage,
  contentBlocks,
  declaredTools,
  otherBlock,
  streamedInput,
  textBlocks,
  toolCall,
  toolResult,
} from "../blocks.ts";
import { type Answer, type Dialect, hasMessages, modelInPath, type StopWords, stopOf } from "../dialect.ts";
import { type Fields, fieldsOf, latest, listOf, spelled, stringOf } from "../fields.ts";
import { usageOf } from "../usage.ts";

const STOPS: StopWords = {
  end: ["end_turn", "stop_sequence"],
  "tool-call": ["tool_use"],
  length: ["max_tokens", "model_context_window_exceeded"],
  filter: ["refusal"],
};
/** On Bedrock and on Vertex AI. */
const MODEL_IN_PATH = /\/models?\/([^/]+)(?:\/invoke|:\w*[rR]awPredict)/;

export const anthropicMessages: Dialect = {
  provider: "anthropic",
  api: "messages",
  path: /\/v1\/messages\/?$/,
  fitsRequest: hasMessages,
  fitsAnswer: ({ type, role, content }) =>
    type === "message_start" || (type === "message" && role === "assistant" && Array.isArray(content)),
  prompt: (request, path) => ({
    model: stringOf(request.model) ?? modelInPath(path, MODEL_IN_PATH),
    tools: declaredTools(request.tools),
    messages: [{ role: "system", content: request.system }, ...listOf(request.messages)].map(({ role, content }) =>
      chatMessage(role, contentBlocks(content, partBlocks)),
    ),
  }),
  answer,
};

function partBlocks(part: Fields): Block[] {
  switch (part.type) {
    case "text":
      return textBlocks(part.text);
    case "thinking":
    case "redacted_thinking":
      return [{ kind: "reasoning", text: spelled(part.thinking) }];
    case "tool_use":
      return [toolCall(part.id, part.name, part.input)];
    case "tool_result":
      return [toolResult({ id: part.tool_use_id }, contentBlocks(part.content, partBlocks), part.is_error === true)];
    default:
      return [otherBlock(part.type, part)];
  }
}

function streamedParts(events: readonly Fields[]): Fields[] {
  const parts = new Map<unknown, Record<string, unknown>>();
  for (const { type, index, content_block, delta } of events) {
    if (type === "content_block_start") parts.set(index, { ...fieldsOf(content_block) });
    const part = type === "content_block_delta" ? parts.get(index) : undefined;
    if (!part) continue;
    for (const key of ["text", "thinking", "partial_json", "content"]) {
      const piece = stringOf(fieldsOf(delta)[key]);
      if (piece) part[key] = spelled(part[key]) + piece;
    }
  }
  return [...parts.values()].map(({ partial_json: json, ...part }) =>
    json ? { ...part, input: streamedInput(spelled(json)) } : part,
  );
}

function answer(payloads: readonly Fields[]): Answer {
  const start = payloads.find(anthropicMessages.fitsAnswer);
  const message = fieldsOf(start?.message ?? start);
  // Counts are running totals, and a later event may leave some out.
  const count = (key: string): unknown =>
    latest(payloads, ({ usage }) => fieldsOf(usage)[key]) ?? fieldsOf(message.usage)[key];
  const [cached, cacheWritten] = [count("cache_read_input_tokens"), count("cache_creation_input_tokens")];
  return {
    id: stringOf(message.id),
    model: stringOf(message.model),
    blocks: [...listOf(message.content), ...streamedParts(payloads)].flatMap(partBlocks),
    stop: stopOf(latest(payloads, ({ delta }) => fieldsOf(delta).stop_reason) ?? message.stop_reason, STOPS),
    usage: usageOf({
      input: [count("input_tokens"), cached, cacheWritten],
      output: [count("output_tokens")],
      cached,
      cacheWritten,
      cacheWrittenForHour: fieldsOf(count("cache_creation")).ephemeral_1h_input_tokens,
      reasoning: fieldsOf(count("output_tokens_details")).thinking_tokens,
    }),
  };
}
