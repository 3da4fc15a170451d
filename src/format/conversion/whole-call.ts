import type { CallEvent, Side } from "../../model/events.ts";
import type { Failure } from "../../model/failure.ts";
import { type Header, headerValue, type RequestHead, type ResponseHead } from "../../model/http.ts";
import { type Message, namesWebSocket } from "../../model/websocket.ts";
import { fromConnectRequest } from "../failed-connection.ts";

export interface WholeBody {
  readonly body: Uint8Array;
  readonly trailers?: readonly Header[];
}

export type TimedMessage = Message & { readonly side: Side; readonly time: number };

/** A call as formats keep it that have whole bodies and no events. Times are milliseconds, on any one clock. */
export interface WholeCall {
  readonly started: number;
  readonly answered: number;
  readonly ended: number;
  readonly request: RequestHead & WholeBody;
  readonly response: (ResponseHead & WholeBody) | undefined;
  readonly messages?: readonly TimedMessage[];
  readonly failure?: Failure & { readonly side: Side };
  /** The file lacks the rest of the answer. The call gets no ending, so a replay breaks it off and diverges. */
  readonly unfinished?: boolean;
}

/** Start times are often whole milliseconds, so calls that followed each other can seem to overlap by this much. */
const ROUNDING_MS = 2;
const NORMAL_CLOSURE = Uint8Array.of(0x03, 0xe8);

/** The events of calls that are in order of starting, as they would have happened. Times count from `origin`. */
export function eventsOfCalls(calls: readonly WholeCall[], origin: number): CallEvent[] {
  let previousStart = origin;
  const events = calls.flatMap((call, index) => {
    previousStart = Math.max(previousStart, call.started);
    let time = previousStart;
    const own = [...eventsOf(call, index + 1)];
    const latest = endWithoutFalseOverlap(calls, index, own.at(-1)?.time ?? time);
    return own.map((event) => {
      time = Math.max(time, Math.min(event.time, latest));
      return { ...event, time: Math.round((time - origin) * 1000) / 1000 };
    });
  });
  return events.sort((a, b) => a.time - b.time);
}

/** Replay would hold an answer back for a call that only seems to have begun before it. */
function endWithoutFalseOverlap(calls: readonly WholeCall[], index: number, end: number): number {
  let [low, high] = [index + 1, calls.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((calls[middle]?.started ?? end) < end - ROUNDING_MS) low = middle + 1;
    else high = middle;
  }
  return Math.min(end, calls[low]?.started ?? end);
}

function* eventsOf(whole: WholeCall, call: number): Generator<CallEvent> {
  const { started, answered, ended, request, response, messages = [], failure, unfinished } = whole;
  const { body: upload, trailers, ...requestHead } = request;
  const opening = fromConnectRequest({ kind: "request", time: started, call, ...requestHead });
  yield opening;
  if (upload.length > 0) yield { kind: "data", time: started, call, side: "request", bytes: upload };
  if (opening.kind === "request") yield { kind: "end", time: started, call, side: "request", trailers };
  const time = Math.max(ended, messages.at(-1)?.time ?? ended);
  if (response) {
    const { status, reason, version, headers, body } = response;
    yield { kind: "response", time: answered, call, status, reason, version, headers };
    // Later calls may be a reaction to a stream's first events.
    const isStream = /event-?stream/i.test(headerValue(headers, "content-type") ?? "");
    if (body.length > 0) yield { kind: "data", time: isStream ? answered : ended, call, side: "response", bytes: body };
    for (const message of messages) yield { kind: "message", call, ...message };
    if (unfinished) return;
    if (status === 101 && namesWebSocket(headers) && !failure && !messages.some(({ type }) => type === "close")) {
      // Browsers don't save the closing handshake. The socket stays open until the program leaves.
      yield { kind: "end", time, call, side: "request" };
      yield { kind: "message", time, call, side: "response", type: "close", bytes: NORMAL_CLOSURE };
    }
  }
  if (unfinished) return;
  if (failure) yield { kind: "failure", time, call, ...failure };
  else yield { kind: "end", time, call, side: "response", trailers: response?.trailers };
}
