import type { CallEvent } from "../../model/events.ts";
import { answerStart, type Call, type StoredBytes } from "../../model/run.ts";

export type AnswerEvents = readonly CallEvent<StoredBytes>[];

/** What the program had done before the server's final answer began, with any interim responses. */
export function questionOf(call: Call): AnswerEvents {
  const [{ events, failure }, answer] = [call, answerStart(call)];
  const start = events.findIndex((event) => event === answer || event === failure);
  return start < 0 ? events : events.slice(0, start);
}

/** The rest of the call. On a WebSocket or a stream, it holds the program's part too. */
export function answerOf(call: Call): AnswerEvents {
  return call.events.slice(questionOf(call).length);
}

/** Whether the request was whole before it was answered, so that another answer can follow it. */
export function isAskedInFull(call: Call): boolean {
  return questionOf(call).some((event) => event.kind === "end");
}
