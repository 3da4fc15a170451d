import type { CallEvent, Side } from "../../../model/events.ts";
import { type CallRedaction, DIRECTIONS, type OnUncheckedSide } from "../../../redact/call-redaction.ts";
import type { Redactor } from "../../../redact/redactor.ts";
import { CallSecrets } from "./call-secrets.ts";
import { SideFilter } from "./side-filter.ts";

/** Takes the credentials out of one command and its reply, and leaves both valid RESP. */
export class RedisRedaction implements CallRedaction {
  readonly #redactor: Redactor;
  readonly #filters: Readonly<Record<Side, SideFilter>>;
  readonly #ended = new Set<Side>();

  constructor(redactor: Redactor, onUnchecked: OnUncheckedSide) {
    const secrets = new CallSecrets(redactor);
    const filterFor = (side: Side): SideFilter =>
      new SideFilter(redactor, DIRECTIONS[side], secrets[side], (problem) => onUnchecked(side, problem));
    this.#redactor = redactor;
    this.#filters = { request: filterFor("request"), response: filterFor("response") };
  }

  get isOver(): boolean {
    return this.#ended.size === 2;
  }

  take(event: CallEvent): CallEvent[] {
    switch (event.kind) {
      case "open":
        // The other headers are numbers and fixed words, which a pattern of the user's mustn't change.
        return [
          {
            ...event,
            headers: event.headers.map(([name, value]) => [
              name,
              name === "command" ? this.#redactor.knownValues(value) : value,
            ]),
          },
        ];
      case "data":
        return this.#filters[event.side].push(event);
      case "end":
        this.#ended.add(event.side);
        return [...this.#filters[event.side].end(), event];
      case "failure":
        return [...this.abandon(), { ...event, message: this.#redactor.text(event.message) }];
      default:
        throw new TypeError(`a Redis call has no ${event.kind} event`);
    }
  }

  abandon(): CallEvent[] {
    return [...this.#filters.request.end(), ...this.#filters.response.end()];
  }
}
