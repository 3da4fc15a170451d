import type { Block, Conversation } from "../../model/conversation.ts";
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
import { type Fields, fieldsOf, isFields, latest, listOf, spelled, stringOf } from "../fields.ts";
import { usageOf } from "../usage.ts";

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
function camelCased(fields: unknown): Fields {
  const camel = (key: string): string => key.replace(/_[a-z]/g, (pair) => pair.slice(1).toUpperCase());
  return Object.fromEntries(Object.entries(fieldsOf(fields)).map(([key, value]) => [camel(key), value]));
}

function prompt(body: Fields, path: string): Prompt {
  const { systemInstruction, contents, tools } = camelCased(body.request ?? body);
  const system = { role: "system", parts: fieldsOf(systemInstruction).parts ?? systemInstruction };
  return {
    model: modelInPath(path, /\/models\/([^/:]+):/) ?? stringOf(body.model),
    tools: listOf(tools).map(camelCased).flatMap(readTools),
    messages: [system, ...listOf(contents)].map(({ role, parts }) => {
      const blocks = contentBlocks(parts, partBlocks);
      return chatMessage(role, role === "model" ? joinedTexts(blocks) : blocks);
    }),
  };
}

function readTools({ functionDeclarations, ...builtIn }: Fields): Conversation["tools"] {
  return declaredTools([...listOf(functionDeclarations), ...Object.keys(builtIn).map((name) => ({ name }))]);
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
    joinedTexts(pieces.flatMap(({ content }) => contentBlocks(fieldsOf(content).parts, partBlocks))),
  );
  const blocked = latest(payloads, ({ promptFeedback }) => stringOf(fieldsOf(promptFeedback).blockReason));
  const stop = latest(first, ({ finishReason }) => stopOf(finishReason, STOPS));
  return {
    id: latest(payloads, ({ responseId }) => stringOf(responseId)),
    model: latest(payloads, ({ modelVersion }) => stringOf(modelVersion)),
    blocks,
    stop: blocked ? { reason: "filter", raw: blocked } : stop,
    usage: latest(payloads, ({ usageMetadata }) => {
      const usage = fieldsOf(usageMetadata);
      return usageOf({
        input: [usage.promptTokenCount, usage.toolUsePromptTokenCount],
        output: [usage.candidatesTokenCount, usage.thoughtsTokenCount],
        cached: usage.cachedContentTokenCount,
        reasoning: usage.thoughtsTokenCount,
      });
    }),
  };
}
