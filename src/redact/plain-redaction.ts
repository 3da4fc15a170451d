import type { CallEvent, DataEvent, Side } from "../model/events.ts";
import { type CallRedaction, DIRECTIONS, type OnUncheckedSide } from "./call-redaction.ts";
import type { Redactor } from "./redactor.ts";
import { TextFilter } from "./text-filter.ts";

/** For a protocol with no encoding or length fields of its own: each side's bytes are searched as they stand. */
export class PlainRedaction implements CallRedaction {
  readonly #redactor: Redactor;
  readonly #filters: Readonly<Record<Side, TextFilter<DataEvent>>>;
  readonly #ended = new Set<Side>();

  constructor(redactor: Redactor, onUnchecked: OnUncheckedSide) {
    const filterFor = (side: Side): TextFilter<DataEvent> =>
      new TextFilter(redactor.rules([], DIRECTIONS[side]), (problem) => onUnchecked(side, problem), redactor);
    this.#redactor = redactor;
    this.#filters = { request: filterFor("request"), response: filterFor("response") };
  }

  get isOver(): boolean {
    return this.#ended.size === 2;
  }

  take(event: CallEvent): CallEvent[] {
    const redactor = this.#redactor;
    switch (event.kind) {
      case "open":
        return [{ ...event, headers: redactor.headers(event.headers, "sent") }];
      case "request":
        return [redactor.head(event)];
      case "response":
        return [
          { ...event, reason: redactor.text(event.reason), headers: redactor.headers(event.headers, "received") },
        ];
      case "data":
        return this.#filters[event.side].push(event);
      case "message":
        return [{ ...event, bytes: redactor.body(event.bytes, [], DIRECTIONS[event.side]) }];
      case "end": {
        this.#ended.add(event.side);
        const trailers = event.trailers && redactor.headers(event.trailers, DIRECTIONS[event.side]);
        return [...this.#filters[event.side].end(), { ...event, trailers }];
      }
      case "failure":
        return [...this.abandon(), { ...event, message: redactor.text(event.message) }];
    }
  }

  abandon(): CallEvent[] {
    return [...this.#filters.request.end(), ...this.#filters.response.end()];
  }
}
