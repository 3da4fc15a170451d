import type { EventLog, RunEvent } from "../model/events.ts";
import { redactHeaders } from "./headers.ts";

/** Takes credentials out of events on their way to a log. */
export function redactingLog(log: EventLog): EventLog {
  return { now: () => log.now(), append: (event) => log.append(redactEvent(event)), flush: () => log.flush() };
}

function redactEvent(event: RunEvent): RunEvent {
  if (event.kind === "request" || event.kind === "response") return { ...event, headers: redactHeaders(event.headers) };
  if (event.kind === "end" && event.trailers) return { ...event, trailers: redactHeaders(event.trailers) };
  return event;
}
