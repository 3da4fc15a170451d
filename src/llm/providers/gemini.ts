import type { Block, ChatMessage, Conversation } from "../../model/conversation.ts";
import { remembered } from "../../model/remembered.ts";
import type { Bill } from "../billing/bill.ts";
import {
  chatMessage,
  contentBlocks,
  declaredTools,
  joinedTexts,
  otherBlock,
  textBlocks,
  toolCall,
  toolResult,
} from "../blocks.ts";
import { readChoices } from "../choices.ts";
import { type Answer, type Dialect, modelInPath, type Prompt, type StopWords, stopOf } from "../dialect.ts";
import { countOf, type Fields, fieldsOf, isFields, latest, listOf, spelled, stringOf } from "../fields.ts";
import { withWholeCalls } from "./gemini-calls.ts";

const STOPS: StopWords = {
  end: ["STOP"],
  length: ["MAX_TOKENS"],
  filter: [
    ...["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"],
    ...["IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION"],
  ],
};

/** Code Assist wraps the same bodies in `request` and `response`. */
export const gemini: Dialect = {
  provider: "gemini",
  api: "generateContent",
  path: /:(?:streamG|g)enerateContent$/,
  fitsRequest: (body) => "contents" in fieldsOf(body.request ?? body),
  fitsAnswer: (body) => ["candidates", "promptFeedback", "usageMetadata"].some((key) => key in unwrapped(body)),
  prompt,
  answer: (payloads) => answer(payloads.map(unwrapped)),
};

function unwrapped(body: Fields): Fields {
  return fieldsOf(body.response ?? body);
}

/** Requests may spell any name in snake case. */
export function camelCased(fields: unknown): Fields {
  const camel = (key: string): string => key.replace(/_[a-z]/g, (pair) => pair.slice(1).toUpperCase());
  return Object.fromEntries(Object.entries(fieldsOf(fields)).map(([key, value]) => [camel(key), value]));
}

function prompt(body: Fields, path: string): Prompt {
  const { systemInstruction, contents, tools, cachedContent } = camelCased(body.request ?? body);
  const system = { role: "system", parts: fieldsOf(systemInstruction).parts ?? systemInstruction };
  return {
    model: modelInPath(path, /\/models\/([^/:]+):/) ?? stringOf(body.model),
    tools: listOf(tools).map(camelCased).flatMap(readTools),
    messages: [system, ...withWholeReplies(listOf(contents))].map(readMessage),
    continues: stringOf(cachedContent),
  };
}

const readMessage = remembered(({ role, parts }: Fields): ChatMessage => {
  const blocks = geminiContent(parts);
  return chatMessage(role, role === "model" ? joinedTexts(blocks) : blocks);
});

/** The SDK's chats keep each chunk of a streamed reply as a message of its own. */
function withWholeReplies(contents: readonly Fields[]): Fields[] {
  const whole: Fields[] = [];
  let joined: unknown[] | undefined;
  for (const content of contents) {
    const last = whole.at(-1);
    if (content.role !== "model" || last?.role !== "model") {
      whole.push(content);
      joined = undefined;
      continue;
    }
    joined ??= [last.parts].flat();
    for (const part of [content.parts].flat()) joined.push(part);
    whole[whole.length - 1] = { role: "model", parts: joined };
  }
  return whole;
}

function readTools({ functionDeclarations, ...builtIn }: Fields): Conversation["tools"] {
  return declaredTools([...listOf(functionDeclarations), ...Object.keys(builtIn).map((type) => ({ type }))]);
}

export function geminiContent(parts: unknown): Block[] {
  return contentBlocks(withWholeCalls([parts].flat()), partBlocks);
}

function partBlocks(part: Fields): Block[] {
  const {
    text,
    thought,
    thoughtSignature: _,
    functionCall: call,
    functionResponse: result,
    ...rest
  } = camelCased(part);
  if (typeof text === "string") return textBlocks(text, thought === true ? "reasoning" : "text");
  if (isFields(call)) return [toolCall(call.id, call.name, call.args)];
  if (isFields(result)) {
    const content = [...textBlocks(spelled(result.response)), ...contentBlocks(result.parts, partBlocks)];
    return [toolResult(result, content, Boolean(fieldsOf(result.response).error))];
  }
  return Object.entries(rest).flatMap(([type, value]) => (isFields(value) ? [otherBlock(type, value)] : []));
}

function answer(payloads: readonly Fields[]): Answer {
  const { first, blocks } = readChoices(payloads, "candidates", (pieces) =>
    joinedTexts(geminiContent(pieces.flatMap(({ content }) => fieldsOf(content).parts))),
  );
  const blocked = latest(payloads, ({ promptFeedback }) => stringOf(fieldsOf(promptFeedback).blockReason));
  const stop = latest(first, ({ finishReason }) => stopOf(finishReason, STOPS));
  const model = latest(payloads, ({ modelVersion }) => stringOf(modelVersion));
  const usage = payloads.map(({ usageMetadata }) => fieldsOf(usageMetadata)).findLast(hasCounts);
  const groundings = payloads.flatMap(({ candidates }) => listOf(candidates)).map((one) => one.groundingMetadata);
  return {
    id: latest(payloads, ({ responseId }) => stringOf(responseId)),
    model,
    blocks,
    stop: blocked ? { reason: "filter", raw: blocked } : stop,
    bill: geminiBill(usage ?? {}, model, searchQueries(groundings)),
  };
}

/** Vertex AI begins a stream with usage that names only the tier. */
export function hasCounts({ promptTokenCount, candidatesTokenCount, thoughtsTokenCount }: Fields): boolean {
  return [promptTokenCount, candidatesTokenCount, thoughtsTokenCount].some((count) => countOf(count) !== undefined);
}

/** A stream repeats its queries, and an empty one isn't charged for. */
export function searchQueries(groundings: readonly unknown[]): number {
  return new Set(groundings.flatMap((grounding) => fieldsOf(grounding).webSearchQueries).filter(stringOf)).size;
}

export function geminiBill(usage: Fields, model: string | undefined, queries: number): Bill {
  // Before Gemini 3, searching is charged once for a prompt, however many queries it takes.
  const searches = /gemini-(?:live-)?[12]\./.test(model ?? "") ? Math.min(queries, 1) : queries;
  return {
    meters: [{ usage: { shape: "gemini", fields: usage }, counts: { web_searches: searches } }],
    tier: stringOf(usage.serviceTier ?? usage.trafficType),
  };
}
