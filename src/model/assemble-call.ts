import { type CallEvent, endsCall, type OpeningEvent, opensCall } from "./events.ts";
import { isInterim } from "./http.ts";
import type { Call, StoredBytes } from "./run.ts";

type Event = CallEvent<StoredBytes>;

/** A call whose events are still being gathered. */
export type GrowingCall = Call & { -readonly [Field in "response" | "failure" | "finished"]: Call[Field] } & {
  events: Event[];
};

export function beginCall(request: OpeningEvent): GrowingCall {
  const call = {
    seq: request.call,
    request,
    response: undefined,
    failure: undefined,
    finished: false,
    events: [request],
  };
  // The compiler can't see that each kind of opening event makes one of the two kinds of call.
  return call as GrowingCall;
}

export function addToCall(call: GrowingCall, event: Event): void {
  call.events.push(event);
  if (event.kind === "response" && !isInterim(event.status)) call.response ??= event;
  if (event.kind === "failure") call.failure ??= event;
  if (call.finished || !endsCall(event)) return;
  call.finished = true;
  // A list that was pushed to has room for many more, and a long run has one for each call.
  call.events = call.events.slice();
}

/** From all of one call's events, in order. */
export function assembleCall([first, ...rest]: readonly Event[]): Call {
  if (!first || !opensCall(first)) throw new TypeError("a call begins with the event that opens it");
  const call = beginCall(first);
  for (const event of rest) addToCall(call, event);
  return call;
}
