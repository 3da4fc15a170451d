import { assembleCall } from "../../src/model/assemble-call.ts";

const stored = (text) => ({ size: Buffer.byteLength(text), read: () => Buffer.from(text) });

/** Makers of one call's events. Each takes the event's time first. */
export function eventsOf(call, { url = `https://api.test/${call}`, version = "1.1", headers = [] } = {}) {
  const head = { method: "POST", url, version, headers };
  return {
    head,
    request: (time) => ({ kind: "request", time, call, ...head }),
    sends: (time, text) => ({ kind: "data", time, call, side: "request", bytes: stored(text) }),
    sent: (time) => ({ kind: "end", time, call, side: "request" }),
    response: (time, status = 200, headers = []) => ({
      kind: "response",
      time,
      call,
      status,
      reason: "",
      version,
      headers,
    }),
    gets: (time, text) => ({ kind: "data", time, call, side: "response", bytes: stored(text) }),
    got: (time, trailers?) => ({ kind: "end", time, call, side: "response", trailers }),
    message: (time, side, type, text) => ({ kind: "message", time, call, side, type, bytes: stored(text) }),
    givesUp: (time) => ({ kind: "failure", time, call, side: "request", reason: "closed", message: "gave up" }),
  };
}

/** A run with these events, in this order. */
export function runOf(...events) {
  const start = { kind: "start", time: 0, command: [], env: {}, terminals: [] };
  const calls = [...Map.groupBy(events, ({ call }) => call).values()].map(assembleCall);
  return { id: "sha256:0", start, exit: undefined, calls, events: [start, ...events] };
}
