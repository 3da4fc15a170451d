import { concatBytes } from "../../model/bytes.ts";
import type { CallEvent, DataEvent } from "../../model/events.ts";
import { type CallRedaction, DIRECTIONS } from "../../redact/call-redaction.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { withoutCredentials } from "../command/redaction.ts";

/** Searches each line by itself, so that it stays one piece and none is held back. */
export class McpRedaction implements CallRedaction {
  readonly #redactor: Redactor;
  /** A file that is redacted again gives a long line in several events. */
  readonly #begun: DataEvent[] = [];
  #ends = 0;

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  get isOver(): boolean {
    return this.#ends === 2;
  }

  take(event: CallEvent): CallEvent[] {
    switch (event.kind) {
      case "open":
        return [withoutCredentials(event, this.#redactor)];
      case "data":
        this.#begun.push(event);
        return event.rest ? [] : this.abandon();
      case "end":
        this.#ends++;
        return [event];
      case "failure":
        return [...this.abandon(), { ...event, message: this.#redactor.text(event.message) }];
      default:
        // Only HTTP has such events.
        return [];
    }
  }

  abandon(): CallEvent[] {
    const pieces = this.#begun.splice(0);
    const [last, line] = [pieces.at(-1), concatBytes(pieces.map(({ bytes }) => bytes))];
    return last ? [{ ...last, bytes: this.#redactor.body(line, [], DIRECTIONS[last.side]) }] : [];
  }
}
