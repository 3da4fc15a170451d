// Each `data` part or event of a command's call holds whole frames. The end of its request is the end of its input.
import * as v from "valibot";
import { decodeUtf8 } from "../../model/bytes.ts";
import type { CommandEnding } from "../../model/commands.ts";
import type { CallEvent, Side } from "../../model/events.ts";
import type { DataPart, EndPart, Part } from "../../model/exchange.ts";
import type { Call, StoredBytes } from "../../model/run.ts";
import { encodeFrame, type Frame, FrameParser, textFrame } from "../../wire/command-frames.ts";

/** Small enough that the file never splits an event. */
const PIECE_BYTES = 64 * 1024;

/** Ends the request of a command whose input was still open when it ended. */
export const INPUT_LEFT_OPEN: EndPart = { kind: "end", trailers: [["input", "left open"]] };

const ENDING = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    code: v.nullable(v.pipe(v.number(), v.integer())),
    signal: v.nullable(v.pipe(v.string(), v.regex(/^SIG\w+$/))),
    error: v.optional(v.string()),
    leftInput: v.optional(v.boolean()),
    consumed: v.optional(v.pipe(v.number(), v.safeInteger())),
    outlived: v.optional(v.boolean()),
  }),
);

/** One part for each piece of the frame. */
export function partsOf({ kind, bytes }: Frame): DataPart[] {
  const parts: DataPart[] = [];
  for (let at = 0; at < bytes.length; at += PIECE_BYTES)
    parts.push({ kind: "data", bytes: encodeFrame({ kind, bytes: bytes.subarray(at, at + PIECE_BYTES) }) });
  return parts;
}

export function endingParts(ending: CommandEnding): Part[] {
  return [...partsOf(textFrame("exit", JSON.stringify(ending))), { kind: "end" }];
}

/** For a part, or for an event on its way to the file. */
export function framesIn(part: Part | CallEvent): Frame[] {
  return part.kind === "data" ? new FrameParser().feed(part.bytes) : [];
}

export function storedFrames(event: CallEvent<StoredBytes>): Frame[] {
  return event.kind === "data" ? new FrameParser().feed(event.bytes.read()) : [];
}

/** Reads the file only as far as the caller goes. */
export function* framesOf({ events }: Call, side: Side): Generator<Frame> {
  for (const event of events) if (event.kind === "data" && event.side === side) yield* storedFrames(event);
}

export function endsInput(part: Part | CallEvent<unknown>): boolean {
  return part.kind === "end" && !part.trailers?.length;
}

export function endingIn({ kind, bytes }: Frame): CommandEnding | undefined {
  const parsed = kind === "exit" ? v.safeParse(ENDING, decodeUtf8(bytes)) : undefined;
  return parsed?.success ? parsed.output : undefined;
}

/** Undefined for a command that was killed, or that outlived the run. */
export function endingOf({ events }: Call): CommandEnding | undefined {
  const last = events.findLast((event) => event.kind === "data" && event.side === "response");
  const frame = last && storedFrames(last).at(-1);
  return frame && endingIn(frame);
}

export function hadSignal(call: Call, name: string): boolean {
  for (const { kind, bytes } of framesOf(call, "request"))
    if (kind === "signal" && decodeUtf8(bytes) === name) return true;
  return false;
}
