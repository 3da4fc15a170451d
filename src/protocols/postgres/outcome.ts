import { type Header, headerValue } from "../../model/http.ts";
import { type ByteCall, bodyPieces, bytesIn } from "../../model/run.ts";
import { type Message, messagesIn, SERVER } from "../../wire/postgres/messages.ts";
import { readTag } from "../../wire/postgres/rows.ts";
import { readReport } from "../../wire/postgres/server-messages.ts";

/** How a statement ended. */
export interface Outcome {
  /** The last command tag, or `suspended` or `skipped`. */
  readonly tag?: string | undefined;
  /** The SQLSTATE of an error. */
  readonly error?: string | undefined;
}

/** The server never ran the statement, because an earlier one of its pipeline had failed. */
export const SKIPPED: Outcome = { tag: "skipped" };

export function outcomeAfter(before: Outcome, message: Message): Outcome {
  if (message.type === SERVER.commandComplete) return { tag: readTag(message) };
  if (message.type === SERVER.portalSuspended) return { tag: "suspended" };
  return message.type === SERVER.error ? { error: readReport(message).code } : before;
}

/** An answer's end repeats its outcome, so that nobody has to read a million rows for it. */
export function trailersFor({ tag, error }: Outcome): Header[] | undefined {
  return error !== undefined ? [["error", error]] : tag === undefined ? undefined : [["tag", tag]];
}

export function answerMessages(call: ByteCall): Generator<Message> {
  return messagesIn(bytesIn(bodyPieces(call, "response")));
}

const outcomes = new WeakMap<ByteCall, Outcome>();

export function outcomeOf(call: ByteCall): Outcome {
  let outcome = outcomes.get(call);
  if (outcome) return outcome;
  const end = call.events.findLast((event) => event.kind === "end" && event.side === "response");
  const trailers = end?.kind === "end" ? end.trailers : undefined;
  outcome = trailers ? { tag: headerValue(trailers, "tag"), error: headerValue(trailers, "error") } : {};
  if (!trailers) for (const message of answerMessages(call)) outcome = outcomeAfter(outcome, message);
  outcomes.set(call, outcome);
  return outcome;
}

/** Whether the server answered with an error, or its connection broke. */
export function hasFailed(call: ByteCall): boolean {
  return call.failure?.side === "response" || outcomeOf(call).error !== undefined;
}
