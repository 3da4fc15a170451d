import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import type { CallEvent, DataEvent, Side } from "../../model/events.ts";
import type { Sanitizer } from "../../model/sanitizer.ts";
import { type CallRedaction, DIRECTIONS, type OnUncheckedSide } from "../../redact/call-redaction.ts";
import { KEPT_COMMAND_PLACES, withFedPasswords, withPasswords } from "../../redact/placed-passwords.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { TextFilter } from "../../redact/text-filter.ts";
import type { Frame } from "../../wire/command-frames.ts";
import { withWords, wordsOf } from "./head.ts";
import { blanked, type SecretLines, secretLines } from "./secret-lines.ts";
import { framesIn, partsOf } from "./steps.ts";

const SIDES = { stdin: "request", stdout: "response", stderr: "response" } as const;

type Stream = keyof typeof SIDES;

export function withoutCredentials<Head extends ByteCallHead>(head: Head, sanitizer: Sanitizer): Head {
  const blank = (password: string): string =>
    decodeUtf8(encodeLatin1(blanked(decodeLatin1(encodeUtf8(password)), sanitizer)));
  const inLine = (line: readonly string[]): string[] =>
    withFedPasswords(withPasswords(sanitizer.command(line), KEPT_COMMAND_PLACES, blank), blank);
  const words = inLine(wordsOf(head));
  const hidden = (name: string, value: string): string =>
    name === "script" ? (inLine(["sh", "-c", value])[2] ?? "") : sanitizer.text(value);
  const headers = head.headers.map(([name, value]) => [name, name === "word" ? "" : hidden(name, value)] as const);
  return withWords({ ...head, headers }, words);
}

/** Searches each of a command's three streams as one text, however the frames of the others cut it up. */
export class CommandRedaction implements CallRedaction {
  readonly #redactor: Redactor;
  readonly #onUnchecked: OnUncheckedSide;
  readonly #filters = new Map<Stream, TextFilter<DataEvent>>();
  readonly #ended = new Set<Side>();
  #secretLines: SecretLines = {};

  constructor(redactor: Redactor, onUnchecked: OnUncheckedSide) {
    this.#redactor = redactor;
    this.#onUnchecked = onUnchecked;
  }

  get isOver(): boolean {
    return this.#ended.size === 2;
  }

  take(event: CallEvent): CallEvent[] {
    switch (event.kind) {
      case "open":
        this.#secretLines = secretLines(wordsOf(event), this.#redactor);
        return [withoutCredentials(event, this.#redactor)];
      case "data":
        return framesIn(event).flatMap((frame) => this.#takeFrame(event, frame));
      case "end":
        this.#ended.add(event.side);
        return [...this.#release(event.side), event];
      case "failure":
        return [...this.abandon(), { ...event, message: this.#redactor.text(event.message) }];
      default:
        // Only HTTP has such events.
        return [];
    }
  }

  abandon(): CallEvent[] {
    return [...this.#release("request"), ...this.#release("response")];
  }

  #takeFrame(event: DataEvent, frame: Frame): DataEvent[] {
    const { kind, bytes } = frame;
    if (kind === "stdin" || kind === "stdout" || kind === "stderr")
      return framed(kind, this.#filterFor(kind).push({ ...event, bytes: this.#secretLines[kind]?.(bytes) ?? bytes }));
    const before = kind === "exit" ? this.#release("response") : [];
    return [...before, ...partsOf(frame).map((part) => ({ ...event, bytes: part.bytes }))];
  }

  #filterFor(stream: Stream): TextFilter<DataEvent> {
    const [redactor, side] = [this.#redactor, SIDES[stream]];
    const filter =
      this.#filters.get(stream) ??
      new TextFilter(redactor.rules([], DIRECTIONS[side]), (problem) => this.#onUnchecked(side, problem), redactor);
    this.#filters.set(stream, filter);
    return filter;
  }

  #release(side: Side): DataEvent[] {
    return [...this.#filters].flatMap(([stream, filter]) =>
      SIDES[stream] === side ? framed(stream, filter.end()) : [],
    );
  }
}

function framed(kind: Stream, pieces: readonly DataEvent[]): DataEvent[] {
  return pieces.flatMap(({ rest: _, ...piece }) =>
    partsOf({ kind, bytes: piece.bytes }).map(({ bytes }) => ({ ...piece, bytes })),
  );
}
