import { concatBytes } from "../../../model/bytes.ts";
import type { CallEvent } from "../../../model/events.ts";
import { type ByteCall, bodyPieces, type StoredBytes, sideOf, sizeOf } from "../../../model/run.ts";
import { factOf } from "../head.ts";
import { endingOf, endsInput, storedFrames } from "../steps.ts";
import type { Stretch } from "./live-input.ts";

type Event = CallEvent<StoredBytes>;

/** What a pipe holds. Of more input than this, some may have been on its way when a command was killed. */
const PIPE_BYTES = 64 * 1024;

export function inputIn(event: Event): Uint8Array[] {
  return sideOf(event) === "request"
    ? storedFrames(event).flatMap(({ kind, bytes }) => (kind === "stdin" ? [bytes] : []))
    : [];
}

/** Whether an event has input, or is its end. */
export function isInput(event: Event): boolean {
  return sideOf(event) === "request" && (endsInput(event) || inputIn(event).length > 0);
}

/** What a recorded command was given, apart from the bytes themselves. */
export class RecordedInput {
  /** From this time on, the command had ended, and what the program still sent was lost. */
  readonly endedAt: number;
  /** Whether the recording has all that the program meant to send, so that any more is a difference. */
  readonly isComplete: boolean;
  readonly #call: ByteCall;
  readonly #lastCompared: Event | undefined;

  constructor(call: ByteCall) {
    const { events } = call;
    const ending = endingOf(call);
    const exit = ending && events.findLast((event) => event.kind === "data" && event.side === "response");
    this.#call = call;
    this.endedAt = exit?.time ?? Number.POSITIVE_INFINITY;
    const last = events.findLast(isInput);
    const wasCutShort = ending
      ? ending.leftInput || (last !== undefined && last.time > this.endedAt)
      : sizeOf(bodyPieces(call, "request")) > PIPE_BYTES;
    this.#lastCompared = events.findLast((event) => event.time <= this.endedAt && isInput(event));
    this.isComplete = (last?.kind === "end" && last.time <= this.endedAt) || !wasCutShort;
  }

  get isEmpty(): boolean {
    return !this.#call.events.some((event) => inputIn(event).length > 0);
  }

  /** What follows the input up to this event. */
  after(event: Event): Stretch["next"] {
    if (event.kind === "end") return "end";
    return event === this.#lastCompared ? "nothing" : "more";
  }

  /**
   * The input that was waiting as the command started. Only this can help to tell which call a command is: the program
   * may have waited for other calls before it sent the rest.
   */
  opening(): Stretch | undefined {
    const { request, events } = this.#call;
    if (factOf(request, "input") !== "given") return undefined;
    const own = events.filter((event) => event !== request && sideOf(event) === "request");
    const together = own.filter(({ time }) => time === own[0]?.time);
    const last = together.findLast(isInput);
    const bytes = concatBytes(together.flatMap(inputIn));
    // Only a long opening can have been cut at a place that the program didn't choose.
    return last && { bytes, next: last.kind === "end" || bytes.length > PIPE_BYTES ? this.after(last) : "nothing" };
  }
}
