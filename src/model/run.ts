import { type Endpoint, formatEndpoint, parseEndpoint, splitUrl } from "./address.ts";
import { concatBytes } from "./bytes.ts";
import type { CallHead } from "./call-head.ts";
import type {
  CallEvent,
  ExitEvent,
  FailureEvent,
  OpenEvent,
  OpeningEvent,
  Origin,
  RequestEvent,
  ResponseEvent,
  RunEvent,
  Side,
  StartEvent,
  StdioStream,
} from "./events.ts";

export const MOST_HELD_MESSAGE_BYTES = 128 * 1024 * 1024;

/** Bytes that stay in the file until they are asked for. */
export interface StoredBytes {
  readonly size: number;
  /** The result may be shared with other readers: don't change it. */
  read(): Uint8Array;
}

/** Whether the program ended as it should: with 0, or as a server that was stopped. */
export function endedWell({ code, timedOut, stopped }: Pick<ExitEvent, "code" | "timedOut" | "stopped">): boolean {
  return !timedOut && (code === 0 || stopped === true);
}

interface CallOpenedBy<Opening extends OpeningEvent> {
  readonly seq: number;
  readonly request: Opening;
  /** The head of the final HTTP response, if one came. */
  readonly response: ResponseEvent | undefined;
  readonly failure: FailureEvent | undefined;
  /** Whether the response ended or the call failed. False only where the recording stops in mid-call. */
  readonly finished: boolean;
  /** Everything that happened in the call, in order, starting with `request`. */
  readonly events: readonly CallEvent<StoredBytes>[];
}

export type HttpCall = CallOpenedBy<RequestEvent>;

/** A call of any other protocol. `request.protocol` says which, and that protocol alone reads its bytes. */
export type ByteCall = CallOpenedBy<OpenEvent>;

/** One question to the outside, and its answer. */
export type Call = HttpCall | ByteCall;

/** Only on a JSON instance does a signature have a signer and a time, and both are the signer's own claim. */
export interface Signature {
  readonly algorithm: string;
  /** In base64. */
  readonly publicKey: string;
  /** Empty if it names nobody. */
  readonly signer: string;
  readonly signedAt: string;
  /** False for an algorithm that we don't know. A signature that fails its check makes the file damaged. */
  readonly checked: boolean;
}

/** A run as read back from a file. */
export interface Run {
  /** Undefined when the run is unfinished: its recorder never sealed the file. */
  readonly id: string | undefined;
  readonly signatures?: readonly Signature[];
  readonly start: StartEvent;
  readonly exit: ExitEvent | undefined;
  /** In order of `seq`. */
  readonly calls: readonly Call[];
  /** Every event in file order. A call's `events` are the same objects. */
  readonly events: readonly RunEvent<StoredBytes>[];
  /** What a later release put in the file and this one skipped: kinds of frame, and fields as `kind.field`. */
  readonly skipped?: readonly string[];
}

export function hasProgram({ command }: Pick<StartEvent, "command">): boolean {
  return command.length > 0;
}

export function isHttp(call: Call): call is HttpCall {
  return call.request.kind === "request";
}

export function bodyPieces(call: Call, side: Side): StoredBytes[] {
  return call.events.flatMap((event) => (event.kind === "data" && event.side === side ? [event.bytes] : []));
}

/** Whether a WebSocket's messages are more than a reader can hold at once. */
export function hasTooManyMessageBytes({ events }: Call): boolean {
  return sizeOf(events.flatMap((event) => (event.kind === "message" ? [event.bytes] : []))) > MOST_HELD_MESSAGE_BYTES;
}

export function stdioPieces(run: Run, stream: StdioStream): StoredBytes[] {
  return run.events.flatMap((event) => (event.kind === "stdio" && event.stream === stream ? [event.bytes] : []));
}

export function sizeOf(pieces: readonly StoredBytes[]): number {
  return pieces.reduce((size, piece) => size + piece.size, 0);
}

export function readWhole(pieces: readonly StoredBytes[]): Uint8Array {
  return concatBytes(pieces.map((piece) => piece.read()));
}

export function streamOf(pieces: readonly StoredBytes[]): ReadableStream<Uint8Array> {
  let next = 0;
  return new ReadableStream({
    pull(controller): void {
      const piece = pieces[next++];
      if (piece) controller.enqueue(piece.read());
      else controller.close();
    },
  });
}

/** The request's body, without what the program sent after a switch of protocols. */
export function requestPieces(call: Call): StoredBytes[] {
  const pieces: StoredBytes[] = [];
  for (const event of call.events) {
    if (event.kind === "end" && event.side === "request") break;
    if (event.kind === "data" && event.side === "request") pieces.push(event.bytes);
  }
  return pieces;
}

export function sideOf(event: CallEvent<unknown>): Side {
  return "side" in event ? event.side : event.kind === "response" ? "response" : "request";
}

/** The server's first event of the answer proper, in any protocol. Undefined if no answer began. */
export function answerStart(call: Call): CallEvent<StoredBytes> | undefined {
  return (
    call.response ??
    call.events.find((event) => event.kind !== "failure" && "side" in event && event.side === "response")
  );
}

/** Milliseconds, to the microsecond. */
export function durationOf({ request, events }: Call): number {
  return Math.round(((events.at(-1) ?? request).time - request.time) * 1000) / 1000;
}

export function targetOf(head: CallHead): Endpoint | undefined {
  return "url" in head ? splitUrl(head.url) : parseEndpoint(head.endpoint);
}

/** `host:port`. */
export function endpointOf(request: CallHead): string | undefined {
  const target = targetOf(request);
  return target && formatEndpoint(target);
}

/** Every `host:port` by which a program may connect in order to make this call. */
export function endpointsOf(request: CallHead): string[] {
  return [endpointOf(request), "via" in request ? request.via : undefined].filter((one) => one !== undefined);
}

/** In a fork, where each call's answer came from, by `seq`. */
export function originsOf({ events }: Run): Map<number, Origin> {
  return new Map(events.flatMap((event) => (event.kind === "origin" ? [[event.seq, event] as const] : [])));
}

export function valuePieces(events: Run["events"]): StoredBytes[] {
  return events.flatMap((event) => (event.kind === "values" ? [event.bytes] : []));
}

export function* bytesIn(pieces: readonly StoredBytes[]): Generator<Uint8Array> {
  for (const piece of pieces) yield piece.read();
}

/** A call's event as a reader of its file would give it. */
export function withStoredBytes(event: CallEvent): CallEvent<StoredBytes> {
  return "bytes" in event ? { ...event, bytes: { size: event.bytes.length, read: () => event.bytes } } : event;
}
