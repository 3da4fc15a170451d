import type { RequestObjects } from "../../llm/request-objects.ts";
import { type RequestSettings, requestSettings } from "../../llm/request-settings.ts";
import type { Block, Conversation, Stop } from "../../model/conversation.ts";
import { type Call, isHttp } from "../../model/run.ts";
import { type Transcript, type Turn, turnBefore } from "../../model/transcript.ts";
import type { Attributes, Span } from "./encoding.ts";
import { operationOf, providerOf } from "./providers.ts";

const OPENAI_APIS: Readonly<Record<string, string>> = { chat: "chat_completions", responses: "responses" };
const FINISH_REASONS: Partial<Record<Stop["reason"], string>> = {
  end: "stop",
  "tool-call": "tool_call",
  length: "length",
  filter: "content_filter",
};

export function modelSpan(
  call: Call,
  turn: Turn,
  transcript: Transcript,
  requests: RequestObjects,
): Pick<Span, "name" | "attributes"> {
  const { reply } = turn;
  const settings = isHttp(call) ? requestSettings(call, requests) : undefined;
  const [operation, provider, model] = [
    operationOf(reply),
    providerOf(call, reply),
    settings?.model ?? reply.requestedModel ?? reply.model,
  ];
  const isStreamed = settings?.isStreamed ?? call.response?.status === 101;
  const firstChunk = isStreamed ? firstChunkTime(call, turn) : undefined;
  return {
    name: model ? `${operation} ${model}` : operation,
    attributes: {
      "gen_ai.operation.name": operation,
      "gen_ai.provider.name": provider,
      "gen_ai.request.model": model,
      "gen_ai.request.stream": isStreamed || undefined,
      "gen_ai.response.time_to_first_chunk": double(firstChunk && firstChunk / 1000),
      ...(settings && settingsAttributes(settings)),
      ...(provider === "openai" && {
        "openai.api.type": OPENAI_APIS[reply.api],
        "openai.request.service_tier": settings?.serviceTier === "auto" ? undefined : settings?.serviceTier,
      }),
      ...turnAttributes(turn, transcript),
    },
  };
}

/** In milliseconds. The first chunk often holds no token yet. */
function firstChunkTime({ request, response, events }: Call, { period }: Turn): number | undefined {
  const [start, kind] = [period?.start ?? request.time, response?.status === 101 ? "message" : "data"];
  const first = events.find(
    (event) => event.kind === kind && "side" in event && event.side === "response" && event.time >= start,
  );
  return first && (response?.status ?? 0) < 300 ? first.time - start : undefined;
}

function settingsAttributes(settings: RequestSettings): Attributes {
  return {
    "gen_ai.conversation.id": settings.conversation,
    "gen_ai.output.type": settings.output,
    "gen_ai.request.max_tokens": settings.maxTokens,
    "gen_ai.request.choice.count": settings.choices === 1 ? undefined : settings.choices,
    "gen_ai.request.seed": settings.seed,
    "gen_ai.request.temperature": double(settings.temperature),
    "gen_ai.request.top_p": double(settings.topP),
    "gen_ai.request.top_k": double(settings.topK),
    "gen_ai.request.frequency_penalty": double(settings.frequencyPenalty),
    "gen_ai.request.presence_penalty": double(settings.presencePenalty),
    "gen_ai.request.stop_sequences": settings.stopSequences.length > 0 ? settings.stopSequences : undefined,
  };
}

/** What the previous turn's span already holds is left out, or the export would grow with the square of the turns. */
function turnAttributes(turn: Turn, transcript: Transcript): Attributes {
  const previous = turnBefore(turn, transcript.steps);
  const { reply, cost } = turn;
  const { usage, stop } = reply;
  const system = previous?.system === turn.system ? "" : transcript.systems[turn.system];
  const tools = previous?.toolset === turn.toolset ? [] : (transcript.toolsets[turn.toolset] ?? []);
  const input = turn.added.flatMap((index) => transcript.messages[index] ?? []);
  const finish = stop ? (FINISH_REASONS[stop.reason] ?? stop.raw) : "error";
  const output = { role: "assistant", parts: reply.blocks.map(partOf), finish_reason: finish };
  return {
    // Without an answer, the reply has only the name that was asked for.
    "gen_ai.response.model": (reply.id ?? stop ?? reply.blocks[0]) === undefined ? undefined : reply.model,
    "gen_ai.response.id": reply.id,
    "gen_ai.response.finish_reasons": stop && [stop.raw],
    "gen_ai.usage.input_tokens": usage?.input,
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.cache_read.input_tokens": usage?.cached,
    "gen_ai.usage.cache_write.input_tokens": usage?.cacheWritten,
    // The earlier name of the same count, which many viewers still read.
    "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWritten,
    "gen_ai.usage.reasoning.output_tokens": usage?.reasoning,
    "gen_ai.system_instructions": system ? JSON.stringify([{ type: "text", content: system }]) : undefined,
    "gen_ai.tool.definitions": tools.length > 0 ? JSON.stringify(tools.map(definitionOf)) : undefined,
    "gen_ai.input.messages": JSON.stringify(input.map(({ role, blocks }) => ({ role, parts: blocks.map(partOf) }))),
    "gen_ai.output.messages": reply.blocks.length > 0 ? JSON.stringify([output]) : undefined,
    "codeinstances.thread": turn.thread,
    "codeinstances.previous_call": turn.previous,
    "codeinstances.estimated_cost_usd": double(cost),
  };
}

function double(value: number | undefined): { double: number } | undefined {
  return value === undefined ? undefined : { double: value };
}

function definitionOf({ type = "function", name, description, parameters }: Conversation["tools"][number]): unknown {
  const schema = parameters === undefined ? undefined : parsedIfJson(parameters);
  // The conventions allow only a JSON Schema there.
  return {
    type,
    name,
    description: description || undefined,
    parameters: typeof schema === "object" ? schema : undefined,
  };
}

function partOf(block: Block): unknown {
  switch (block.kind) {
    case "tool-call":
      return { type: "tool_call", id: block.id, name: block.name, arguments: parsedIfJson(block.arguments) };
    case "tool-result":
      return { type: "tool_call_response", id: block.id, response: block.text };
    default:
      return { type: block.kind === "other" ? block.type : block.kind, content: block.text };
  }
}

function parsedIfJson(text: string): unknown {
  try {
    // Writing it again throws for nesting that the export couldn't hold, and shows a rounded number.
    const value: unknown = JSON.parse(text);
    return (JSON.stringify(value).match(/\d{16,}/g) ?? []).every((digits) => text.includes(digits)) ? value : text;
  } catch {
    return text;
  }
}
