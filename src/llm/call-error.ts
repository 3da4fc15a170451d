import type { Call } from "../model/run.ts";
import { fieldsOf, isFields, latest, spelled, stringOf } from "./fields.ts";
import type { Payloads } from "./payloads.ts";

const MAX_QUOTED = 300;

/** An `error` member, which nearly every API has, as a string or as an object. */
export function errorText(error: unknown): string | undefined {
  if (!isFields(error)) return stringOf(error);
  const kind = stringOf(error.code) ?? stringOf(error.status) ?? stringOf(error.type);
  const message = stringOf(error.message);
  return [kind, message].filter(Boolean).join(": ") || (Object.keys(error).length > 0 ? spelled(error) : undefined);
}

/** What the server said was wrong, by its status or in its body. */
export function reportedError({ response }: Call, { objects, text }: Payloads): string | undefined {
  const said = latest(objects, (payload) => errorText(payload.error));
  if (!response || response.status < 300) return said;
  const { message, Message, detail } = fieldsOf(objects[0]);
  const cause = said ?? stringOf(message ?? Message ?? detail) ?? text.trim().slice(0, MAX_QUOTED).replace(/\s+/g, " ");
  return [`HTTP ${response.status}`, cause].filter(Boolean).join(": ");
}

/** Why a call didn't reach its end, if it didn't. */
export function interruption({ failure, finished }: Call): string | undefined {
  if (failure) return failure.side === "request" ? "the program gave up" : failure.message || failure.reason;
  return finished ? undefined : "the recording stops before the answer ends";
}
