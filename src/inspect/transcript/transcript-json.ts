import { type Block, type ChatMessage, plainBlock, toolCallsIn, type Usage } from "../../model/conversation.ts";
import type { Step, Transcript, Turn } from "../../model/transcript.ts";

/** What `show --json` adds for the whole run. */
export function transcriptJson({ totals, oddities }: Transcript): Record<string, unknown> {
  const { turns, toolCalls, usage, cost, unpriced } = totals;
  return {
    totals: {
      turns,
      tool_calls: toolCalls,
      usage: usageJson(usage),
      estimated_cost_usd: cost,
      unpriced_turns: unpriced,
    },
    odd_spots: oddities,
  };
}

/** What it adds for a call that could be decoded. */
export function stepJson({ turns, tool, answers, unanswered }: Step, transcript: Transcript): Record<string, unknown> {
  const [first, ...later] = turns.map((turn) => turnJson(turn, transcript));
  return {
    llm: first,
    later_llm: later.length > 0 ? later : undefined,
    unanswered_messages: unanswered && messagesAt(unanswered, transcript),
    answers_seq: answers,
    mcp: tool && {
      name: tool.name,
      arguments: argumentsJson(tool.arguments),
      result: tool.result ?? null,
      is_error: tool.isError,
    },
  };
}

function turnJson(turn: Turn, transcript: Transcript): Record<string, unknown> {
  const { reply, cost, whyUnpriced, thread, previous, previousPart, period, added } = turn;
  const joined = (kind: Block["kind"]): string =>
    reply.blocks.flatMap((block) => (block.kind === kind && "text" in block ? block.text : [])).join("\n");
  return {
    provider: reply.provider,
    api: reply.api,
    model: reply.model ?? null,
    conversation: thread,
    previous_seq: previous,
    previous_turn: previousPart && previousPart + 1,
    at_ms: period?.start,
    duration_ms: period && Math.round((period.end - period.start) * 1000) / 1000,
    new_messages: messagesAt(added, transcript),
    text: joined("text"),
    reasoning: joined("reasoning") || undefined,
    tool_calls: toolCallsIn(reply.blocks).map(({ id, name, arguments: text }) => ({
      id,
      name,
      arguments: argumentsJson(text),
    })),
    stop_reason: reply.stop?.raw ?? null,
    error: reply.error,
    usage: reply.usage ? usageJson(reply.usage) : null,
    first_token_ms: reply.firstToken,
    estimated_cost_usd: cost,
    why_unpriced: whyUnpriced,
  };
}

function messagesAt(indexes: readonly number[], { messages }: Transcript): ChatMessage[] {
  return indexes
    .flatMap((index) => messages[index] ?? [])
    .map(({ role, blocks }) => ({ role, blocks: blocks.map(plainBlock) }));
}

function usageJson({ input, output, cached, cacheWritten, reasoning }: Usage): Record<string, number | undefined> {
  return {
    input_tokens: input,
    output_tokens: output,
    cached_tokens: cached,
    cache_write_tokens: cacheWritten,
    reasoning_tokens: reasoning,
  };
}

/** As a value, unless they aren't JSON, are nested too deep to print, or hold an integer that a value would round. */
function argumentsJson(text: string): unknown {
  try {
    return JSON.parse(text.trim() || "{}", (_, value: unknown) => {
      if (Number.isInteger(value) && !Number.isSafeInteger(value)) throw new RangeError("the integer would be rounded");
      return value;
    });
  } catch {
    return text;
  }
}
