import type { Block } from "../../model/conversation.ts";
import type { Bill } from "../billing/bill.ts";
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
import { type Fields, fieldsOf, isFields, latest, listOf, spelled, stringOf } from "../fields.ts";

const STOPS: StopWords = {
  end: ["end_turn", "stop_sequence"],
  "tool-call": ["tool_use"],
  length: ["max_tokens", "model_context_window_exceeded"],
  filter: ["guardrail_intervened", "content_filtered"],
};

export const bedrockConverse: Dialect = {
  provider: "bedrock",
  api: "converse",
  path: /\/converse(?:-stream)?$/,
  fitsRequest: (request) => hasMessages(request) || "promptVariables" in request,
  fitsAnswer: (payload) => "messageStart" in payload || ("stopReason" in payload && isFields(payload.output)),
  prompt: ({ system, messages, toolConfig }, path) => ({
    model: modelInPath(path, /\/model\/(.+)\/(?:converse|invoke)/),
    tools: declaredTools(listOf(fieldsOf(toolConfig).tools).map((tool) => tool.toolSpec ?? tool.systemTool)),
    messages: [{ role: "system", content: system }, ...listOf(messages)].map(readMessage),
  }),
  answer,
};

const readMessage = messageReader(partBlocks);

/** A part has one member, whose name is its type. */
function partBlocks(part: Fields): Block[] {
  return Object.entries(part).flatMap(([type, value]): Block[] => {
    const fields = fieldsOf(value);
    switch (type) {
      case "cachePoint":
        return [];
      case "text":
      case "json":
        return textBlocks(spelled(value));
      case "citationsContent":
        return contentBlocks(fields.content, partBlocks);
      case "guardContent":
        return isFields(fields.text) ? textBlocks(fields.text.text) : partBlocks(fields);
      case "reasoningContent":
        return [{ kind: "reasoning", text: spelled(fieldsOf(fields.reasoningText).text) }];
      case "toolUse":
        if (fields.type === "server_tool_use") return [otherBlock(fields.type, fields)];
        return [toolCall(fields.toolUseId, fields.name, fields.input)];
      case "toolResult":
        return [
          toolResult({ id: fields.toolUseId }, contentBlocks(fields.content, partBlocks), fields.status === "error"),
        ];
      default:
        return [otherBlock(type, value)];
    }
  });
}

/** The parts as a whole answer would have them. Text and reasoning have no event that opens them. */
function streamedParts(events: readonly Fields[]): Fields[] {
  const blocks = new Map<unknown, { start: Fields; deltas: Fields[] }>();
  for (const event of listOf(events.map((event) => event.contentBlockStart ?? event.contentBlockDelta))) {
    const block = blocks.get(event.contentBlockIndex) ?? { start: fieldsOf(event.start), deltas: [] };
    block.deltas.push(fieldsOf(event.delta));
    blocks.set(event.contentBlockIndex, block);
  }
  return [...blocks.values()].map(({ start, deltas }) => {
    const joined = (read: (delta: Fields) => unknown): string => deltas.map((delta) => spelled(read(delta))).join("");
    if (isFields(start.toolUse)) {
      const json = joined(({ toolUse }) => fieldsOf(toolUse).input);
      return { toolUse: { ...start.toolUse, input: json ? streamedInput(json) : {} } };
    }
    if (isFields(start.toolResult)) {
      return { toolResult: { ...start.toolResult, content: deltas.flatMap(({ toolResult }) => listOf(toolResult)) } };
    }
    if (!deltas.some((delta) => "reasoningContent" in delta)) return { ...start, text: joined(({ text }) => text) };
    return { reasoningContent: { reasoningText: { text: joined((delta) => fieldsOf(delta.reasoningContent).text) } } };
  });
}

function answer(payloads: readonly Fields[]): Answer {
  const whole = fieldsOf(fieldsOf(payloads[0]?.output).message);
  const told = (key: string): Fields =>
    fieldsOf(latest(payloads, (payload) => fieldsOf(payload.metadata ?? payload)[key]));
  return {
    model: stringOf(fieldsOf(told("trace").promptRouter).invokedModelId),
    blocks: [...listOf(whole.content), ...streamedParts(payloads)].flatMap(partBlocks),
    stop: latest(payloads, (payload) => stopOf(fieldsOf(payload.messageStop ?? payload).stopReason, STOPS)),
    bill: billOf(told("usage"), told("serviceTier").type, told("performanceConfig").latency),
  };
}

function billOf(usage: Fields, tier: unknown, latency: unknown): Bill {
  // Through InvokeModel, Nova has names of its own for the cache's counts.
  const fields = {
    cacheReadInputTokens: usage.cacheReadInputTokenCount,
    cacheWriteInputTokens: usage.cacheWriteInputTokenCount,
    ...usage,
  };
  return {
    meters: [{ usage: { shape: "bedrock", fields } }],
    tier: latency === "optimized" ? latency : stringOf(tier),
  };
}
