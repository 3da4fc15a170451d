import { decodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import type { HttpCall } from "../model/run.ts";
import { interruption } from "./call-error.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "./fields.ts";
import { isNeverJson, plainBytes, readPayloads, responseBody } from "./payloads.ts";
import { decodeSocket } from "./sockets/decode-socket.ts";

/** By `type`: OpenAI's Responses, and Anthropic. By `event_type`: Gemini's Interactions. */
const LAST_TYPES = /^(?:response\.(?:completed|incomplete|failed)|message_stop|interaction\.completed?)$/;
/** Chat Completions, and the many APIs that copy it. */
const DONE = /(?:^|[\r\n])data: ?\[DONE\]\s*$/;

/** Whether a model's stream has come to the event after which its provider sends nothing. Throws only past a limit. */
export function hasLastEvent(call: HttpCall, codecs: Codecs): boolean {
  if (call.response?.status === 101) {
    // On a socket, counts and limits may follow the last event, so what matters is that no turn was still open.
    const talk = decodeSocket(call);
    return talk?.unanswered.length === 0 && !talk.turns.some(({ reply }) => reply.error === interruption(call));
  }
  const body = responseBody(call);
  if (isNeverJson(body)) return false;
  if (DONE.test(decodeUtf8(plainBytes(body, codecs).subarray(-64)))) return true;
  const { objects, streamed } = readPayloads(body, codecs);
  return streamed && (objects.some(isLastEvent) || hasConverseEnd(objects) || hasGeminiEnd(objects));
}

function isLastEvent(event: Fields): boolean {
  const isOllamas = event.done === true && "model" in event;
  // Bedrock adds these to the last event of any model's own stream.
  const isBedrocks = "amazon-bedrock-invocationMetrics" in event;
  return isOllamas || isBedrocks || LAST_TYPES.test(stringOf(event.type ?? event.event_type) ?? "");
}

/** The usage follows the stop reason, in an event of its own. */
function hasConverseEnd(events: readonly Fields[]): boolean {
  return ["messageStop", "metadata"].every((name) => events.some((event) => name in event));
}

/** Gemini has no last event of its own. It is done when every candidate is, or when it has refused the prompt. */
function hasGeminiEnd(events: readonly Fields[]): boolean {
  const isFinished = new Map<unknown, boolean>();
  for (const event of events) {
    const { candidates, promptFeedback } = fieldsOf(event.response ?? event);
    if (fieldsOf(promptFeedback).blockReason) return true;
    for (const { index = 0, finishReason } of listOf(candidates))
      isFinished.set(index, isFinished.get(index) || stringOf(finishReason) !== undefined);
  }
  return isFinished.size > 0 && [...isFinished.values()].every(Boolean);
}
