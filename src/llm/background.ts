import { type Call, type HttpCall, isHttp } from "../model/run.ts";

/** Fetching, streaming again or cancelling one of OpenAI's responses or Gemini's interactions. */
const FOLLOW_UP = /\/(?:responses|interactions)\/([^/?#]+)(\/cancel)?\/?(?:[?#]|$)/;

/** The calls that ask after a reply, by that reply's id. Only their addresses are read. */
export function followUpsIn(calls: readonly Call[]): Map<string, HttpCall[]> {
  const followUps = new Map<string, HttpCall[]>();
  for (const call of calls) {
    if (!isHttp(call) || call.request.role) continue;
    const [, id, cancel] = FOLLOW_UP.exec(call.request.url) ?? [];
    if (id === undefined || call.request.method !== (cancel ? "POST" : "GET")) continue;
    if (!followUps.get(id)?.push(call)) followUps.set(id, [call]);
  }
  return followUps;
}
