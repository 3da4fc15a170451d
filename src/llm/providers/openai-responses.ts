import type { ChatMessage, Conversation, Stop } from "../../model/conversation.ts";
import type { Bill } from "../billing/bill.ts";
import { chatMessage, declaredTools, textBlocks } from "../blocks.ts";
import { errorText } from "../call-error.ts";
import { type Answer, type Dialect, type Prompt, type StopWords, stopOf } from "../dialect.ts";
import { countOf, type Fields, fieldsOf, isFields, latest, listOf, stringOf } from "../fields.ts";
import { outputBlocks, readItems, streamedItems } from "./openai-items.ts";

const STOPS: StopWords = { end: ["completed"], length: ["max_output_tokens"], filter: ["content_filter"] };
const COMPACTION = "response.compaction";

export const openAiResponses: Dialect = {
  provider: "openai",
  api: "responses",
  path: /\/responses(?:\/compact)?\/?$/,
  fitsRequest: (request) =>
    ["input", "previous_response_id", "conversation"].some((key) => key in request) || isFields(request.prompt),
  fitsAnswer: (payload) => isWhole(payload) || (stringOf(payload.type)?.startsWith("response.") ?? false),
  prompt,
  answer,
};

function isWhole({ object }: Fields): boolean {
  return object === "response" || object === COMPACTION;
}

function prompt({ model, tools, instructions, input, previous_response_id, conversation }: Fields): Prompt {
  const stored = stringOf(fieldsOf(conversation).id ?? conversation);
  const addedTools = listOf(input).flatMap((item) => (item.type === "additional_tools" ? listOf(item.tools) : []));
  return {
    model: stringOf(model),
    tools: openAiTools([...listOf(tools), ...addedTools]),
    messages: [chatMessage("system", textBlocks(instructions)), ...inputMessages(input)],
    continues: stringOf(previous_response_id) ?? stored,
    joins: stored,
  };
}

export function openAiTools(tools: unknown): Conversation["tools"] {
  return declaredTools(listOf(tools).flatMap((tool) => (tool.type === "namespace" ? tool.tools : tool)));
}

export function inputMessages(input: unknown): ChatMessage[] {
  if (typeof input === "string") return [chatMessage("user", textBlocks(input))];
  return readItems(listOf(input).filter(({ type }) => type !== "additional_tools"));
}

function readStop({ object, status, incomplete_details }: Fields, items: readonly Fields[]): Stop | undefined {
  if (object === COMPACTION) return { reason: "other", raw: "compaction" };
  if (status === "in_progress" || status === "queued") return undefined;
  const stop = stopOf(fieldsOf(incomplete_details).reason ?? status, STOPS);
  const refused = items.some(({ content }) => listOf(content).some(({ type }) => type === "refusal"));
  return stop && refused ? { ...stop, reason: "filter" } : stop;
}

function answer(payloads: readonly Fields[]): Answer {
  const response = fieldsOf(latest(payloads, (event) => (isWhole(event) ? event : event.response)));
  // A compaction's other items are old ones, which it kept.
  const output = listOf(response.output).filter(({ type }) => response.object !== COMPACTION || type === "compaction");
  const items = output.length > 0 ? output : streamedItems(payloads);
  const stop = readStop(response, items);
  // A reply in the background goes on though a stream of it fails.
  const streamError = stop?.raw === "completed" ? undefined : payloads.find(({ type }) => type === "error");
  return {
    id: stringOf(response.id),
    model: stringOf(response.model),
    blocks: outputBlocks(items),
    stop,
    bill: billOf(response, items),
    error: errorText(response.error ?? streamError?.error ?? streamError),
  };
}

function billOf({ usage, service_tier, tool_usage }: Fields, items: readonly Fields[]): Bill {
  const callsOf = (type: string): Fields[] => items.filter((item) => item.type === type && item.status !== "failed");
  // Opening a page that was found is free.
  const searches = callsOf("web_search_call").filter(({ action }) => (fieldsOf(action).type ?? "search") === "search");
  const counts = {
    web_searches: countOf(fieldsOf(fieldsOf(tool_usage).web_search).num_requests) ?? searches.length,
    storage_searches: callsOf("file_search_call").length,
  };
  return {
    meters: [{ usage: { shape: "responses", fields: fieldsOf(usage) }, counts }],
    tier: stringOf(service_tier),
    unlisted: callsOf("image_generation_call").length > 0 ? "the image generation tool" : undefined,
  };
}
