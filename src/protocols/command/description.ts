import { concatBytes, decodeUtf8, encodeUtf8, looksBinary } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import type { CommandEnding } from "../../model/commands.ts";
import type { RequestName } from "../../model/report.ts";
import { type ByteCall, bodyPieces, type StoredBytes } from "../../model/run.ts";
import { describeEnding, shortened } from "../../model/wording.ts";
import { type Frame, FrameParser, HEAD_BYTES } from "../../wire/command-frames.ts";
import type { Description, Excerpt } from "../protocol.ts";
import { factOf, lineOf, programOf, wordsOf } from "./head.ts";
import { endingOf, framesOf, hadSignal } from "./steps.ts";

const EXCERPT_BYTES = 2000;
const EXCERPT_LINES = 5;
const EXCERPT_WIDTH = 160;
/** An excerpt doesn't search all of a long output for a stream that may have nothing. */
const EXCERPT_FRAMES = 64;
/** A larger frame can only be a piece of a stream, so it needn't be read to be counted. */
const LONGEST_OTHER_FRAME = 256;

/** A shell, the JVM and many servers catch a signal and then exit with 128 plus its number. */
const SIGNAL_OF_CODE: Readonly<Record<number, string>> = {
  129: "SIGHUP",
  130: "SIGINT",
  131: "SIGQUIT",
  143: "SIGTERM",
};

export function nameOfCommand(head: ByteCallHead): RequestName {
  return { method: factOf(head, "stage") === "background" ? "BACKGROUND" : "RUN", url: lineOf(wordsOf(head)) };
}

export function statusOf(ending: CommandEnding): string {
  return ending.error === undefined ? describeEnding(ending) : `not started: ${ending.error}`;
}

export const description: Description<ByteCall> = {
  name: ({ request }) => nameOfCommand(request),
  result(call) {
    const ending = endingOf(call);
    // To end a server or a watcher with a signal is the usual way, and no failure.
    const signal = ending?.signal ?? SIGNAL_OF_CODE[ending?.code ?? 0];
    const wasAskedFor = !!signal && hadSignal(call, signal);
    return ending && { status: statusOf(ending), isError: ending.code !== 0 && !wasAskedFor };
  },
  version: () => undefined,
  firstLine(call, side) {
    if (side === "request") return `$ ${lineOf(wordsOf(call.request))}`;
    const ending = endingOf(call);
    return ending ? statusOf(ending) : "no ending";
  },
  decoder: () => (bytes) => concatBytes(new FrameParser().feed(bytes).flatMap(readable)),
  size: (call, side) => bodyPieces(call, side).reduce((sum, piece) => sum + streamBytesIn(piece), 0),
  // Nothing tells `git status` from `git push`, and an agent has good reason to run most commands many times.
  isWrite: () => false,
  excerpts: (call) => [...excerptsOf(framesOf(call, "request")), ...excerptsOf(framesOf(call, "response"))],
  spanName: ({ request }) => programOf(request),
  spanAttributes(call) {
    return {
      "process.executable.name": programOf(call.request),
      "process.command_line": lineOf(wordsOf(call.request)),
      "process.working_directory": factOf(call.request, "folder"),
      "process.exit.code": endingOf(call)?.code ?? undefined,
    };
  },
};

function streamBytesIn(piece: StoredBytes): number {
  if (piece.size > LONGEST_OTHER_FRAME) return piece.size - HEAD_BYTES;
  const frames = new FrameParser().feed(piece.read());
  return frames.reduce((sum, { kind, bytes }) => sum + (kind.startsWith("std") ? bytes.length : 0), 0);
}

function readable({ kind, bytes }: Frame): Uint8Array[] {
  if (kind === "signal") return [encodeUtf8(`[${decodeUtf8(bytes)}]\n`)];
  return kind.startsWith("std") ? [bytes] : [];
}

function excerptsOf(frames: Iterable<Frame>): Excerpt[] {
  const beginnings = new Map<string, Uint8Array>();
  let read = 0;
  for (const { kind, bytes } of frames) {
    const before = beginnings.get(kind) ?? new Uint8Array();
    if (kind.startsWith("std")) beginnings.set(kind, concatBytes([before, bytes]).subarray(0, EXCERPT_BYTES));
    if (++read === EXCERPT_FRAMES) break;
  }
  return Array.from(beginnings, ([stream, bytes]) => {
    const lines = decodeUtf8(bytes).trimEnd().split(/\r?\n/);
    const isCut = lines.length > EXCERPT_LINES || bytes.length === EXCERPT_BYTES || read === EXCERPT_FRAMES;
    const shown = [
      ...lines.slice(0, EXCERPT_LINES).map((line) => shortened(line, EXCERPT_WIDTH)),
      ...(isCut ? ["…"] : []),
    ].join("\n");
    return [stream, looksBinary(bytes) ? "(binary)" : shown];
  });
}
