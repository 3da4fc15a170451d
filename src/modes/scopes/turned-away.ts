// A file has placeholders for a request's credentials, and may have only part of its body. A server that refuses such
// a request never comes to the code that failed, and its refusal looks just like a mended bug.
import { decodeLatin1 } from "../../model/bytes.ts";
import type { Header } from "../../model/http.ts";
import { holdsPlaceholder } from "../../model/placeholders.ts";
import { type HttpCall, readWhole, requestPieces } from "../../model/run.ts";
import { basicLoginIn } from "../../redact/served-credentials.ts";
import type { Progress } from "../progress.ts";

export interface Rerun {
  /** What the server answers now. */
  readonly status: number;
  /** The headers that were sent in place of the recorded ones. */
  readonly given: readonly Header[];
  readonly progress: Pick<Progress, "followed" | "recorded">;
  /** True for a placeholder that the server has in a variable too, and so accepts. */
  isVariablePlaceholder(text: string): boolean;
}

const REFUSALS = [401, 403];
const BAD_BODY = [400, 422];

export function hasWholeRequest({ events }: HttpCall): boolean {
  return events.some((event) => event.kind === "end" && event.side === "request");
}

/** Undefined unless the server may have refused the request for what the file lacks. */
export function whyTurnedAway(recorded: HttpCall, rerun: Rerun): string | undefined {
  const { status, given, isVariablePlaceholder } = rerun;
  if (status === recorded.response?.status) return undefined;
  if (BAD_BODY.includes(status) && !hasWholeRequest(recorded))
    return `the server answered ${status}, and the file has only the start of the request's body`;
  if (!mayBeRefusal(rerun)) return undefined;
  const isRefusal = REFUSALS.includes(status);
  const isDoubtful = (text: string): boolean =>
    holdsPlaceholder(text) &&
    (isRefusal || text.split(/[\s=;&:]/).some((word) => holdsPlaceholder(word) && !isVariablePlaceholder(word)));
  const isGiven = (name: string): boolean => given.some(([other]) => other.toLowerCase() === name.toLowerCase());
  const names = recorded.request.headers
    .filter(([name, value]) => isDoubtful(basicLoginIn(value) ?? value) && !isGiven(name))
    .map(([name]) => name);
  const name = names.find((other) => !/^(?:cookie|referer)$/i.test(other)) ?? names[0];
  const found = `the server answered ${status}, and the file has only a placeholder for`;
  if (name) return `${found} the request's ${name}; give one that it accepts with --header '${name}: …'`;
  const isInBody = isRefusal && isDoubtful(decodeLatin1(readWhole(requestPieces(recorded))));
  const place = isDoubtful(recorded.request.url) ? "URL" : isInBody && "body";
  return place ? `${found} a credential in the request's ${place}; if that answer is right, fork the file` : undefined;
}

/** A bad signature often gets a 400 or a 422 before any call. A lost session is sent to the login page. */
function mayBeRefusal({ status, progress: { followed, recorded } }: Rerun): boolean {
  if (status < 300 || status >= 500) return false;
  return REFUSALS.includes(status) || followed === 0 || (status < 400 && followed < recorded);
}
