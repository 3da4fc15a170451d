import { NO_BYTES } from "../../../model/bytes.ts";
import type { DataEvent } from "../../../model/events.ts";
import { type Header, headerValue, type RequestHead, withoutHeaders } from "../../../model/http.ts";
import type { HttpCall, StoredBytes } from "../../../model/run.ts";

/** Stands in for a recorded answer whose bytes won't do. It has no content encoding. */
export interface ChangedAnswer {
  readonly headers: readonly Header[];
  /** What to send in place of a piece of the recorded body. Asked once for each, in order. */
  pieceFor(event: DataEvent<StoredBytes>): Uint8Array;
  /** If some of the body has been held back: resolves once that is sent. */
  whenSent?(): Promise<unknown> | undefined;
}

/** They describe the recorded bytes. */
const BODY_HEADERS = ["content-encoding", "content-length", "content-md5", "content-digest", "repr-digest", "digest"];

export function plainHeaders(recorded: readonly Header[]): Header[] {
  return withoutHeaders(recorded, ...BODY_HEADERS);
}

/** `pieces` has one for each piece of the recorded body. */
export function changedAnswer({ method }: RequestHead, call: HttpCall, pieces: readonly Uint8Array[]): ChangedAnswer {
  const { headers: recorded = [], status } = call.response ?? {};
  const headers = plainHeaders(recorded);
  if (method !== "HEAD" && status !== 304 && headerValue(recorded, "content-length") !== undefined) {
    const isWhole = call.events.some((event) => event.kind === "end" && event.side === "response");
    // An answer that was cut short must not pass for whole.
    headers.push(["content-length", String(pieces.reduce((size, { length }) => size + length, isWhole ? 0 : 1))]);
  }
  let next = 0;
  return { headers, pieceFor: () => pieces[next++] ?? NO_BYTES };
}
