import type { Block, ChatMessage } from "../../model/conversation.ts";
import { remembered } from "../../model/remembered.ts";
import { chatMessage, joinedReplies, otherBlock, textBlocks, toolCall, toolResult } from "../blocks.ts";
import { countOf, type Fields, fieldsOf, isFields, listOf, spelled, stringOf } from "../fields.ts";
import { openAiContent } from "./openai-content.ts";

/** For each event that streams text: the item's member that it adds to, and the type of part if that is a list. */
const DELTAS: ReadonlyMap<unknown, readonly [member: string, part?: string]> = new Map([
  ["response.output_text.delta", ["content", "output_text"]],
  ["response.output_audio_transcript.delta", ["content", "output_text"]],
  // The names of those two in Realtime's beta.
  ["response.text.delta", ["content", "output_text"]],
  ["response.audio_transcript.delta", ["content", "output_text"]],
  ["response.refusal.delta", ["content", "output_text"]],
  ["response.reasoning_text.delta", ["content", "reasoning_text"]],
  ["response.reasoning_summary_text.delta", ["summary", "summary_text"]],
  ["response.function_call_arguments.delta", ["arguments"]],
  ["response.custom_tool_call_input.delta", ["input"]],
]);

/** The items of Responses and Realtime. */
export function readItems(items: readonly Fields[]): ChatMessage[] {
  const isHosted = hostedIn(items);
  return joinedReplies(items.map((item) => (isHosted(item) ? readHostedItem(item) : readOwnItem(item))));
}

function readItem(item: Fields, isHosted: boolean): ChatMessage {
  const isProgram = /_(?:output|response|trigger)$/.test(spelled(item.type)) && !isHosted;
  return chatMessage(item.role ?? (isProgram ? "user" : "assistant"), itemBlocks(item, isHosted));
}

const readHostedItem = remembered((item: Fields) => readItem(item, true));
const readOwnItem = remembered((item: Fields) => readItem(item, false));

export function outputBlocks(items: readonly Fields[]): Block[] {
  const isHosted = hostedIn(items);
  return items.flatMap((item) => itemBlocks(item, isHosted(item)));
}

/** Tells the calls that the provider runs itself, and their results. Some have a `call_id`, as the program's do. */
function hostedIn(items: readonly Fields[]): (item: Fields) => boolean {
  const saysSo = ({ type, execution, environment }: Fields): boolean =>
    execution === "server" ||
    /^(?:clock_call|program)/.test(spelled(type)) ||
    spelled(fieldsOf(environment).type).startsWith("container");
  const ids = new Set(items.filter(saysSo).map(({ call_id }) => call_id));
  return (item) => saysSo(item) || (Boolean(item.call_id) && ids.has(item.call_id));
}

function itemBlocks(item: Fields, isHosted: boolean): Block[] {
  const type = stringOf(item.type) ?? ("role" in item ? "message" : "item_reference");
  if (type === "message") return openAiContent(item.content);
  if (type === "item_reference") return [{ kind: "other", type, text: spelled(item.id) }];
  if (type === "compaction") return [{ kind: "other", type, text: "" }];
  if (type === "reasoning") {
    const texts = [...listOf(item.summary), ...listOf(item.content)].map(({ text }) => spelled(text));
    return [{ kind: "reasoning", text: texts.filter(Boolean).join("\n\n") }];
  }
  if (isHosted) return [otherBlock(type, item)];
  if (type.endsWith("_call_output") || type === "tool_search_output") {
    return [toolResult({ id: item.call_id ?? item.id }, resultBlocks(type, item), item.status === "failed")];
  }
  // Only a call that the program must answer has a `call_id`.
  if (!type.endsWith("_call") || !item.call_id) return [otherBlock(type, item)];
  const input = item.arguments ?? item.input ?? item.action ?? item.actions ?? item.operation ?? ownMembers(item);
  return [toolCall(item.call_id, item.name ?? type.replace(/_call$/, ""), input, type === "custom_tool_call")];
}

/** A built-in tool, such as the one that reads a video, may have its arguments on the item itself. */
function ownMembers(item: Fields): Fields {
  const isEnvelope = (key: string): boolean => /^(?:id|call_id|type|name|status|execution|caller|object)$/.test(key);
  return Object.fromEntries(Object.entries(item).filter(([key]) => !isEnvelope(key)));
}

function resultBlocks(type: string, { output, tools }: Fields): Block[] {
  if (type === "tool_search_output") return listOf(tools).flatMap((tool) => textBlocks(tool.name ?? tool.type));
  if (type !== "shell_call_output") return openAiContent(output);
  return listOf(output).flatMap(({ stdout, stderr, outcome }) => [
    ...textBlocks(stdout),
    ...textBlocks(stderr),
    otherBlock(fieldsOf(outcome).type, outcome),
  ]);
}

/** For a stream that is cut short, or whose last event doesn't repeat the output. */
export function streamedItems(events: readonly Fields[]): Fields[] {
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
