import type { Block, ChatMessage, Stop } from "../../model/conversation.ts";
import { chatMessage, declaredTools, otherBlock, textBlocks, toolCall, toolResult } from "../blocks.ts";
import { errorText } from "../call-error.ts";
import { type Answer, type Dialect, type StopWords, stopOf } from "../dialect.ts";
import { countOf, type Fields, fieldsOf, isFields, latest, listOf, spelled, stringOf } from "../fields.ts";
import { usageOf } from "../usage.ts";
import { openAiContent } from "./openai-content.ts";

const STOPS: StopWords = { end: ["completed"], length: ["max_output_tokens"], filter: ["content_filter"] };
/** For each event that streams text: the item's member that it adds to, and the type of part if that is a list. */
const DELTAS: ReadonlyMap<unknown, readonly [member: string, part?: string]> = new Map([
  ["response.output_text.delta", ["content", "output_text"]],
  ["response.refusal.delta", ["content", "output_text"]],
  ["response.reasoning_text.delta", ["content", "reasoning_text"]],
  ["response.reasoning_summary_text.delta", ["summary", "summary_text"]],
  ["response.function_call_arguments.delta", ["arguments"]],
  ["response.custom_tool_call_input.delta", ["input"]],
]);

export const openAiResponses: Dialect = {
  provider: "openai",
  api: "responses",
  path: /\/responses\/?$/,
  fitsRequest: (request) => "input" in request || "previous_response_id" in request || isFields(request.prompt),
  fitsAnswer: ({ object, type }) => object === "response" || (stringOf(type)?.startsWith("response.") ?? false),
  prompt: ({ model, tools, instructions, input, previous_response_id }) => ({
    model: stringOf(model),
    tools: declaredTools(listOf(tools).flatMap((tool) => (tool.type === "namespace" ? tool.tools : tool))),
    messages: [
      chatMessage("system", textBlocks(instructions)),
      ...(typeof input === "string" ? [chatMessage("user", textBlocks(input))] : readItems(listOf(input))),
    ],
    continues: stringOf(previous_response_id),
  }),
  answer,
};

/** The model's items in a row were one reply, and become one message. */
function readItems(items: readonly Fields[]): ChatMessage[] {
  const messages: { role: ChatMessage["role"]; blocks: Block[] }[] = [];
  for (const item of items) {
    const isProgram = /_(?:output|response)$/.test(spelled(item.type));
    const { role, blocks } = chatMessage(item.role ?? (isProgram ? "user" : "assistant"), itemBlocks(item));
    const last = messages.at(-1);
    if (role === "assistant" && last?.role === role) for (const block of blocks) last.blocks.push(block);
    else messages.push({ role, blocks: [...blocks] });
  }
  return messages;
}

function itemBlocks(item: Fields): Block[] {
  const type = stringOf(item.type) ?? ("role" in item ? "message" : "item_reference");
  if (type === "message") return openAiContent(item.content);
  if (type === "item_reference") return [{ kind: "other", type, text: spelled(item.id) }];
  if (type === "reasoning") {
    const texts = [...listOf(item.summary), ...listOf(item.content)].map(({ text }) => spelled(text));
    return [{ kind: "reasoning", text: texts.filter(Boolean).join("\n\n") }];
  }
  if (type.endsWith("_call_output")) {
    return [toolResult({ id: item.call_id ?? item.id }, openAiContent(item.output), item.status === "failed")];
  }
  // Only a call that the program must answer has a `call_id`.
  if (!type.endsWith("_call") || !item.call_id) return [otherBlock(type, item)];
  const input = item.arguments ?? item.input ?? item.action ?? item.actions ?? item.operation;
  return [toolCall(item.call_id, item.name ?? type.replace(/_call$/, ""), input)];
}

/** For a stream that is cut short, or whose last event doesn't repeat the output. */
function streamedItems(events: readonly Fields[]): Fields[] {
  const items = new Map<unknown, Record<string, unknown>>();
  for (const event of events) {
    if (isFields(event.item)) items.set(event.output_index, { ...event.item });
    const [member, type] = DELTAS.get(event.type) ?? [];
    const item = items.get(event.output_index);
    if (!member || !item) continue;
    if (type === undefined) {
      item[member] = spelled(item[member]) + spelled(event.delta);
      continue;
    }
    const parts = listOf(item[member]);
    const continued = parts.length > (countOf(event.content_index ?? event.summary_index) ?? 0) ? parts.pop() : {};
    item[member] = [...parts, { type, text: spelled(continued?.text) + spelled(event.delta) }];
  }
  return [...items.values()];
}

function readStop({ status, incomplete_details }: Fields, items: readonly Fields[]): Stop | undefined {
  if (status === "in_progress" || status === "queued") return undefined;
  const stop = stopOf(fieldsOf(incomplete_details).reason ?? status, STOPS);
  const refused = items.some(({ content }) => listOf(content).some(({ type }) => type === "refusal"));
  return stop && refused ? { ...stop, reason: "filter" } : stop;
}

function answer(payloads: readonly Fields[]): Answer {
  const response = fieldsOf(latest(payloads, (event) => (event.object === "response" ? event : event.response)));
  const output = listOf(response.output);
  const items = output.length > 0 ? output : streamedItems(payloads);
  const usage = fieldsOf(response.usage);
  const { cached_tokens: cached, cache_write_tokens: cacheWritten } = fieldsOf(usage.input_tokens_details);
  const reasoning = fieldsOf(usage.output_tokens_details).reasoning_tokens;
  return {
    id: stringOf(response.id),
    model: stringOf(response.model),
    blocks: items.flatMap(itemBlocks),
    stop: readStop(response, items),
    usage: usageOf({ input: [usage.input_tokens], output: [usage.output_tokens], cached, cacheWritten, reasoning }),
    error: errorText(response.error ?? payloads.find(({ type }) => type === "error")),
  };
}
