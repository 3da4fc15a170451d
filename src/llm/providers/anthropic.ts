import type { Block } from "../../model/conversation.ts";
import type { Bill, Meter } from "../billing/bill.ts";
import {
  contentBlocks,
  declaredTools,
  messageReader,
  otherBlock,
  streamedInput,
  textBlocks,
  toolCall,
  toolResult,
} from "../blocks.ts";
import { type Answer, type Dialect, hasMessages, modelInPath, type StopWords, stopOf } from "../dialect.ts";
import { type Fields, fieldsOf, latest, listOf, spelled, stringOf, withoutNulls } from "../fields.ts";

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
    messages: [{ role: "system", content: request.system }, ...listOf(request.messages)].map(readMessage),
  }),
  answer,
};

const readMessage = messageReader(partBlocks);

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
    case "compaction":
      return [{ kind: "other", type: "compaction", text: spelled(part.content) }];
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
    // A compaction's one delta has the whole summary.
    if (part.type === "compaction") part.content = fieldsOf(delta).content;
    for (const key of ["text", "thinking", "partial_json"]) {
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
  const parts = [...listOf(message.content), ...streamedParts(payloads)];
  // Counts are running totals, and a later event may leave some out.
  const usage = [message, ...payloads].map((payload) => withoutNulls(payload.usage));
  return {
    id: stringOf(message.id),
    // A stream names its model before it falls back to another.
    model: stringOf(fieldsOf(parts.findLast(({ type }) => type === "fallback")?.to).model ?? message.model),
    blocks: parts.flatMap(partBlocks),
    stop: stopOf(latest(payloads, ({ delta }) => fieldsOf(delta).stop_reason) ?? message.stop_reason, STOPS),
    bill: billOf(Object.fromEntries(usage.flatMap(Object.entries))),
  };
}

/** The counts at the top leave out a compaction's passes and an advisor's, which only `iterations` has. */
function billOf(usage: Fields): Bill {
  const { iterations, server_tool_use, output_tokens_details, speed, service_tier, inference_geo } = usage;
  const passes = listOf(iterations);
  const last = passes.findLast(({ type }) => type === "message" || type === "fallback_message");
  const meter = (fields: Fields): Meter => ({ usage: { shape: "anthropic", fields }, model: stringOf(fields.model) });
  const whole = passes.map((pass) => (pass === last ? { ...pass, server_tool_use, output_tokens_details } : pass));
  // Whether an attempt that was declined is charged for depends on why it was.
  const fellBack =
    last?.type === "fallback_message" || fieldsOf(fieldsOf(usage.fallback_credit).status).type === "redeemed";
  return {
    meters: (last ? whole : [...whole, usage]).map(meter),
    tier: speed === "fast" ? speed : stringOf(service_tier),
    unlisted: fellBack ? "a fallback to another model" : inference_geo === "us" ? "US-only inference" : undefined,
  };
}
