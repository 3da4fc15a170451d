import type { Block, ChatMessage } from "../../model/conversation.ts";
import { remembered } from "../../model/remembered.ts";
import type { Meter } from "../billing/bill.ts";
import { chatMessage, declaredTools, joinedTexts, otherBlock, textBlocks, toolCall, toolResult } from "../blocks.ts";
import { errorText } from "../call-error.ts";
import { readChoices } from "../choices.ts";
import { type Answer, type Dialect, hasMessages, type StopWords, stopOf } from "../dialect.ts";
import {
  countOf,
  type Fields,
  fieldsOf,
  isFields,
  latest,
  listOf,
  spelled,
  stringOf,
  withoutNulls,
} from "../fields.ts";
import { openAiContent } from "./openai-content.ts";

const STOPS: StopWords = {
  end: ["stop", "eos"],
  "tool-call": ["tool_calls", "function_call"],
  length: ["length", "model_length"],
  filter: ["content_filter"],
};

interface PartialCall {
  readonly index: unknown;
  id: string | undefined;
  name: string | undefined;
  input: string;
  readonly isFreeText: boolean;
}

export const openAiChat: Dialect = {
  provider: "openai",
  api: "chat",
  path: /\/chat\/completions\/?$/,
  fitsRequest: hasMessages,
  fitsAnswer: ({ choices }) => Array.isArray(choices),
  prompt: (request) => ({
    model: stringOf(request.model),
    tools: declaredTools(
      listOf(request.tools ?? request.functions).map((tool) => tool.function ?? { ...tool, ...fieldsOf(tool.custom) }),
    ),
    messages: listOf(request.messages).map(readMessage),
  }),
  answer,
};

const readMessage = remembered((message: Fields): ChatMessage => {
  const { role, tool_call_id: id, name, content } = message;
  const isResult = role === "tool" || role === "function";
  return chatMessage(role, isResult ? [toolResult({ id, name }, openAiContent(content))] : wholeBlocks(message));
});

function wholeBlocks(message: Fields): Block[] {
  return [...spokenBlocks(message), ...callsIn(message).map(callBlock)];
}

function callBlock({ id, name, input, isFreeText }: PartialCall): Block {
  return toolCall(id, name, input, isFreeText);
}

/** Compatible servers each have their own name for reasoning, and some send it under two. */
function spokenBlocks(message: Fields): Block[] {
  const details = listOf(message.reasoning_details).map(({ text, summary }) => spelled(text ?? summary));
  const reasoning = stringOf(message.reasoning_content) ?? stringOf(message.reasoning) ?? details.join("");
  return [
    ...textBlocks(reasoning, "reasoning"),
    ...openAiContent(message.content),
    ...textBlocks(message.refusal),
    ...textBlocks(fieldsOf(message.audio).transcript),
    ...listOf(message.images).map((image) => otherBlock(image.type, image)),
  ];
}

function callsIn({ tool_calls, function_call }: Fields): PartialCall[] {
  return listOf(isFields(function_call) && !tool_calls ? { function: function_call } : tool_calls).map((call) => {
    const isFreeText = call.type === "custom" || (isFields(call.custom) && !call.function);
    const target = fieldsOf(isFreeText ? (call.custom ?? call.function) : call.function);
    const input = spelled(target.arguments ?? target.input);
    return { index: call.index, id: stringOf(call.id), name: stringOf(target.name), input, isFreeText };
  });
}

function streamedBlocks(deltas: readonly Fields[]): Block[] {
  const calls: PartialCall[] = [];
  const open = new Map<unknown, PartialCall>();
  for (const delta of deltas) {
    for (const piece of callsIn(delta)) {
      const call = open.get(piece.index);
      // Some servers give every call the same index, or none.
      if (!call || (piece.id && call.id && piece.id !== call.id)) {
        calls.push(piece);
        open.set(piece.index, piece);
      } else {
        call.id ??= piece.id;
        call.name ??= piece.name;
        call.input += piece.input;
      }
    }
  }
  return [...joinedTexts(deltas.flatMap(spokenBlocks)), ...calls.map(callBlock)];
}

function choiceBlocks(pieces: readonly Fields[]): Block[] {
  const deltas = listOf(pieces.map(({ delta }) => delta));
  return deltas.length > 0 ? streamedBlocks(deltas) : wholeBlocks(fieldsOf(pieces.at(-1)?.message));
}

function answer(payloads: readonly Fields[]): Answer {
  const { first, blocks } = readChoices(payloads, "choices", choiceBlocks);
  const stop = latest(first, (choice) => stopOf(choice.finish_reason, STOPS));
  const refused = first.some(({ delta, message }) => stringOf(fieldsOf(delta ?? message).refusal));
  const model = latest(payloads, (payload) => stringOf(payload.model));
  const meter = latest(payloads, ({ usage, x_groq }) => meterOf(fieldsOf(usage ?? fieldsOf(x_groq).usage)));
  return {
    id: latest(payloads, ({ id }) => stringOf(id)),
    model,
    blocks,
    stop: stop && refused ? { ...stop, reason: "filter" } : stop,
    bill: {
      meters: meter ? [meter] : [],
      tier: latest(payloads, ({ service_tier }) => stringOf(service_tier)),
      unlisted: /^gpt-.*-search-/.test(model ?? "") ? "this model's fee for a search" : undefined,
    },
    error: latest(first, ({ error }) => errorText(error)),
  };
}

function meterOf(usage: Fields): Meter | undefined {
  const [input, output, total] = [usage.prompt_tokens, usage.completion_tokens, usage.total_tokens].map(countOf);
  if (input === undefined && output === undefined) return undefined;
  if ("citation_tokens" in usage || "num_search_queries" in usage)
    return { usage: { shape: "perplexity", fields: usage } };
  // DeepSeek, and gateways to Anthropic, have their own names for the cache's counts.
  const details = {
    cached_tokens: usage.prompt_cache_hit_tokens,
    cache_write_tokens: usage.cache_creation_input_tokens,
    ...withoutNulls(usage.prompt_tokens_details),
  };
  // xAI and Gemini leave reasoning out of the completion, but not out of the total.
  const withReasoning =
    input === undefined || output === undefined ? undefined : Math.max(output, (total ?? 0) - input);
  return {
    usage: { shape: "chat", fields: { ...usage, prompt_tokens_details: details } },
    counts: { output_tokens: withReasoning },
  };
}
