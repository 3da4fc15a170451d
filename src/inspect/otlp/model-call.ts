import type { Block, Reply, Stop } from "../../model/conversation.ts";
import type { Transcript, Turn } from "../../model/transcript.ts";
import type { Attributes } from "./encoding.ts";

const PROVIDERS: Partial<Record<Reply["provider"], string>> = { gemini: "gcp.gemini", bedrock: "aws.bedrock" };
const FINISH_REASONS: Partial<Record<Stop["reason"], string>> = {
  end: "stop",
  "tool-call": "tool_call",
  length: "length",
  filter: "content_filter",
};

export function providerOf({ provider }: Reply): string {
  return PROVIDERS[provider] ?? provider;
}

export function operationOf({ provider }: Reply): string {
  return provider === "gemini" ? "generate_content" : "chat";
}

/** What the previous turn's span already holds is left out, or the export would grow with the square of the turns. */
export function modelAttributes(turn: Turn, previous: Turn | undefined, transcript: Transcript): Attributes {
  const { reply, cost } = turn;
  const { usage, stop, firstToken } = reply;
  const system = previous?.system === turn.system ? "" : transcript.systems[turn.system];
  const tools = previous?.toolset === turn.toolset ? [] : (transcript.toolsets[turn.toolset] ?? []);
  const input = turn.added.flatMap((index) => transcript.messages[index] ?? []);
  const finish = stop ? (FINISH_REASONS[stop.reason] ?? stop.raw) : "error";
  const output = { role: "assistant", parts: reply.blocks.map(partOf), finish_reason: finish };
  return {
    "gen_ai.operation.name": operationOf(reply),
    "gen_ai.provider.name": providerOf(reply),
    "gen_ai.request.model": reply.model,
    "gen_ai.response.model": reply.model,
    "gen_ai.response.id": reply.id,
    "gen_ai.response.finish_reasons": stop && [stop.raw],
    "gen_ai.response.time_to_first_chunk": firstToken === undefined ? undefined : { double: firstToken / 1000 },
    "gen_ai.usage.input_tokens": usage?.input,
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.cache_read.input_tokens": usage?.cached,
    "gen_ai.usage.cache_write.input_tokens": usage?.cacheWritten,
    // The earlier name of the same count, which many viewers still read.
    "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWritten,
    "gen_ai.usage.reasoning.output_tokens": usage?.reasoning,
    "gen_ai.system_instructions": system ? JSON.stringify([{ type: "text", content: system }]) : undefined,
    "gen_ai.tool.definitions":
      tools.length > 0 ? JSON.stringify(tools.map((tool) => ({ type: "function", ...tool }))) : undefined,
    "gen_ai.input.messages": JSON.stringify(input.map(({ role, blocks }) => ({ role, parts: blocks.map(partOf) }))),
    "gen_ai.output.messages": reply.blocks.length > 0 ? JSON.stringify([output]) : undefined,
    "codeinstances.thread": turn.thread,
    "codeinstances.previous_call": turn.previous,
    "codeinstances.estimated_cost_usd": cost === undefined ? undefined : { double: cost },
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
