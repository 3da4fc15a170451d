import type { Block, ChatMessage } from "../../model/conversation.ts";
import type { Bill } from "../billing/bill.ts";
import {
  chatMessage,
  contentBlocks,
  declaredTools,
  joinedReplies,
  joinedTexts,
  otherBlock,
  plainText,
  streamedInput,
  textBlocks,
  toolCall,
  toolResult,
} from "../blocks.ts";
import { errorText } from "../call-error.ts";
import { type Answer, type Dialect, type StopWords, stopOf } from "../dialect.ts";
import { countOf, type Fields, fieldsOf, isFields, latest, listOf, spelled, stringOf } from "../fields.ts";
import { geminiBill } from "./gemini.ts";

const STOPS: StopWords = { end: ["completed"], "tool-call": ["requires_action"], length: ["incomplete"] };
const CONTENT = /^(?:text|image|audio|video|document)$/;

export const geminiInteractions: Dialect = {
  provider: "gemini",
  api: "interactions",
  path: /\/v1\w*\/(?:.*\/)?interactions\/?$/,
  fitsRequest: (request) =>
    ("model" in request || "agent" in request) && ("input" in request || "previous_interaction_id" in request),
  fitsAnswer: (payload) => isWhole(payload) || /^(?:interaction|step)\./.test(spelled(payload.event_type)),
  prompt: ({ model, agent, tools, system_instruction, input, previous_interaction_id }) => ({
    model: stringOf(model ?? agent),
    tools: declaredTools(tools),
    messages: [chatMessage("system", textBlocks(system_instruction)), ...inputMessages(input)],
    continues: stringOf(previous_interaction_id),
  }),
  answer,
};

/** The specification doesn't promise `object`, and an interaction that has only begun has no steps. */
function isWhole({ object, id, status, steps, agent, model }: Fields): boolean {
  if (object !== undefined) return object === "interaction";
  const isGemini = Array.isArray(steps) || typeof agent === "string" || /^(?:models\/)?gem/.test(spelled(model));
  return typeof id === "string" && typeof status === "string" && isGemini;
}

/** The input is a string, the content of one message, or steps. */
function inputMessages(input: unknown): ChatMessage[] {
  const steps = listOf(input);
  if (steps.every(({ type }) => CONTENT.test(spelled(type)))) {
    return input === undefined ? [] : [chatMessage("user", content(input))];
  }
  return joinedReplies(steps.map((step) => chatMessage(isProgramStep(step) ? "user" : "model", stepBlocks(step))));
}

function isProgramStep({ type }: Fields): boolean {
  return type === "user_input" || type === "function_result";
}

function content(parts: unknown): Block[] {
  return contentBlocks(parts, (part) => (part.type === "text" ? textBlocks(part.text) : [otherBlock(part.type, part)]));
}

function stepBlocks(step: Fields): Block[] {
  switch (step.type) {
    case "user_input":
      return content(step.content);
    case "model_output":
      return joinedTexts(content(step.content));
    case "thought":
      return [{ kind: "reasoning", text: plainText(joinedTexts(content(step.summary))) }];
    case "function_call":
      return [toolCall(step.id, step.name, step.arguments)];
    case "function_result": {
      const result = Array.isArray(step.result) ? content(step.result) : textBlocks(spelled(step.result));
      return [toolResult({ id: step.call_id, name: step.name }, result, step.is_error === true)];
    }
    default:
      return [otherBlock(step.type, step)];
  }
}

function streamedSteps(events: readonly Fields[]): Fields[] {
  const steps = new Map<unknown, { start: Fields; deltas: Fields[] }>();
  for (const { event_type, index, step, delta } of events) {
    if (event_type === "step.start") steps.set(index, { start: fieldsOf(step), deltas: [] });
    if (event_type === "step.delta") steps.get(index)?.deltas.push(fieldsOf(delta));
  }
  return [...steps.values()].map(({ start, deltas }) => {
    if (start.type === "thought")
      return { ...start, summary: [...listOf(start.summary), ...deltas.map((delta) => delta.content)] };
    if (start.type === "model_output") {
      const parts = deltas.filter(({ type }) => CONTENT.test(spelled(type)));
      // Sound comes in many pieces, which are one part.
      const isNewPart = ({ type }: Fields, at: number): boolean => type !== "audio" || parts[at - 1]?.type !== type;
      return { ...start, content: [...listOf(start.content), ...parts.filter(isNewPart)] };
    }
    if (start.type !== "function_call")
      return Object.fromEntries([start, ...deltas].flatMap((piece) => Object.entries({ ...piece, type: start.type })));
    const json = deltas.map((delta) => spelled(delta.arguments)).join("");
    return json ? { ...start, arguments: streamedInput(json) } : start;
  });
}

function answer(payloads: readonly Fields[]): Answer {
  const stateIn = (payload: Fields): Fields => (isFields(payload.interaction) ? payload.interaction : payload);
  const last = (key: string): unknown => latest(payloads, (payload) => stateIn(payload)[key]);
  const whole = listOf(stateIn(payloads.at(-1) ?? {}).steps);
  const steps = whole.length > 0 ? whole : streamedSteps(payloads);
  // A fetched interaction begins with its input.
  const own = steps.slice(steps.findLastIndex(({ type }) => type === "user_input") + 1);
  const blocks = own.filter((step) => !isProgramStep(step)).flatMap(stepBlocks);
  const [status, model] = [last("status"), stringOf(last("model") ?? last("agent"))];
  const usage = latest(payloads, (payload) => stateIn(payload).usage ?? fieldsOf(payload.metadata).total_usage);
  return {
    id: stringOf(last("id")),
    model,
    blocks,
    stop: status === "in_progress" || status === "queued" ? undefined : stopOf(status, STOPS),
    bill: billOf(fieldsOf(usage), model, last("service_tier")),
    error:
      errorText(listOf(last("errors"))[0]) ??
      latest(own, ({ error }) => errorText(error)) ??
      (status === "failed" ? "the interaction failed" : undefined),
  };
}

/** The counts are those of `generateContent`, under other names. */
function billOf(usage: Fields, model: string | undefined, serviceTier: unknown): Bill {
  const details = (list: unknown): Fields[] =>
    listOf(list).map(({ modality, tokens }) => ({ modality, tokenCount: tokens }));
  const searches = listOf(usage.grounding_tool_count).find(({ type }) => type === "google_search")?.count;
  const renamed = {
    promptTokenCount: usage.total_input_tokens,
    promptTokensDetails: details(usage.input_tokens_by_modality),
    cachedContentTokenCount: usage.total_cached_tokens,
    cacheTokensDetails: details(usage.cached_tokens_by_modality),
    toolUsePromptTokenCount: usage.total_tool_use_tokens,
    toolUsePromptTokensDetails: details(usage.tool_use_tokens_by_modality),
    candidatesTokenCount: usage.total_output_tokens,
    candidatesTokensDetails: details(usage.output_tokens_by_modality),
    thoughtsTokenCount: usage.total_thought_tokens,
    serviceTier,
  };
  return geminiBill(renamed, model, countOf(searches) ?? 0);
}
