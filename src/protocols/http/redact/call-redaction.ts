import { concatBytes } from "../../../model/bytes.ts";
import type { CallEvent, DataEvent, EndEvent, FailureEvent, MessageEvent, Side } from "../../../model/events.ts";
import { type Header, headerValue } from "../../../model/http.ts";
import { sideOf } from "../../../model/run.ts";
import type { BodyFilter } from "../../../redact/body-filter.ts";
import { type CallRedaction, DIRECTIONS, type OnUncheckedSide } from "../../../redact/call-redaction.ts";
import type { Redactor } from "../../../redact/redactor.ts";
import { filterFor } from "./filter-for.ts";

interface Flow {
  headers: readonly Header[];
  filter?: BodyFilter<DataEvent>;
  growth: number;
  /** Of the length that an HTTP/2 answer announced. Its reader needn't wait for the end, which may come apart. */
  unread?: number;
  ended?: boolean;
}

const SERVED_DIRECTIONS: typeof DIRECTIONS = { request: "received", response: "sent" };
const CLOSE_CODE_BYTES = 2;
const LONGEST_CONTROL_MESSAGE = 125;

/** Redacts the heads of an HTTP call, its bodies as their types and encodings demand, and its WebSocket messages. */
export class HttpRedaction implements CallRedaction {
  readonly #redactor: Redactor;
  readonly #warn: OnUncheckedSide;
  readonly #flows: Record<Side, Flow> = { request: { headers: [], growth: 0 }, response: { headers: [], growth: 0 } };
  #directions = DIRECTIONS;

  constructor(redactor: Redactor, warn: OnUncheckedSide) {
    this.#redactor = redactor;
    this.#warn = warn;
  }

  get isOver(): boolean {
    return Boolean(this.#flows.request.ended && this.#flows.response.ended);
  }

  take(event: CallEvent): CallEvent[] {
    const { focus } = this.#redactor.secrets;
    if (!focus || this.#directions !== SERVED_DIRECTIONS || sideOf(event) !== "response") return this.#take(event);
    focus.isResponding = true;
    try {
      return this.#take(event);
    } finally {
      focus.isResponding = false;
    }
  }

  #take(event: CallEvent): CallEvent[] {
    const redactor = this.#redactor;
    switch (event.kind) {
      case "open":
        throw new TypeError("an HTTP call begins with a request");
      case "request":
        this.#flows.request.headers = event.headers;
        if (event.role !== "served") return [redactor.head(event)];
        this.#directions = SERVED_DIRECTIONS;
        return [redactor.servedHead(event)];
      case "response":
        this.#flows.response.headers = event.headers;
        if (event.version === "2") this.#flows.response.unread = Number(headerValue(event.headers, "content-length"));
        return [
          ...this.#settle("request"),
          {
            ...event,
            reason: redactor.text(event.reason),
            headers: redactor.headers(event.headers, this.#directions.response),
          },
        ];
      case "data":
        return [...this.#settle(event.side === "request" ? "response" : "request"), ...this.#data(event)];
      case "message":
        return [{ ...event, bytes: this.#message(event) }];
      case "end": {
        const trailers = event.trailers && redactor.headers(event.trailers, this.#directions[event.side]);
        const unsent = event.side === "response" ? this.#close("request", false) : [];
        return [...unsent, ...this.#closeWith(trailers ? { ...event, trailers } : event)];
      }
      case "failure":
        return [
          ...this.#close("request", false),
          ...this.#closeWith({ ...event, message: redactor.text(event.message) }),
        ];
    }
  }

  abandon(): CallEvent[] {
    return [...this.#close("request", false), ...this.#close("response", false)];
  }

  #data(event: DataEvent): DataEvent[] {
    const { side, bytes } = event;
    const flow = this.#flows[side];
    const onUnchecked = (problem: string): void => this.#warn(side, problem);
    flow.filter ??= filterFor(
      { redactor: this.#redactor, headers: flow.headers, direction: this.#directions[side], onUnchecked },
      bytes,
    );
    flow.growth -= bytes.length;
    const safe = this.#counted(side, flow.filter.push(event));
    if (flow.unread === undefined) return safe;
    flow.unread -= bytes.length;
    return flow.unread === 0 ? [...safe, ...this.#close(side, true)] : safe;
  }

  #message({ type, bytes, side }: MessageEvent): Uint8Array {
    const start = type === "close" ? CLOSE_CODE_BYTES : 0;
    const content = bytes.subarray(start);
    const redacted = this.#redactor.body(content, [], this.#directions[side]);
    if (redacted === content) return bytes;
    const whole = concatBytes([bytes.subarray(0, start), redacted]);
    return type === "text" || type === "binary" ? whole : whole.subarray(0, LONGEST_CONTROL_MESSAGE);
  }

  #settle(side: Side): DataEvent[] {
    return this.#counted(side, this.#flows[side].filter?.settle() ?? []);
  }

  #close(side: Side, whole: boolean): DataEvent[] {
    return this.#counted(side, this.#flows[side].filter?.end(whole) ?? []);
  }

  #closeWith(event: EndEvent | FailureEvent): CallEvent[] {
    const side = event.kind === "end" ? event.side : "response";
    const data = this.#close(side, event.kind === "end");
    this.#flows[side].ended = true;
    const { filter, growth } = this.#flows[side];
    return [...data, filter?.changed ? { ...event, growth: growth + (event.growth ?? 0) } : event];
  }

  #counted(side: Side, events: DataEvent[]): DataEvent[] {
    for (const { bytes } of events) this.#flows[side].growth += bytes.length;
    return events;
  }
}
