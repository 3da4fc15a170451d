import { tryDecodeBody } from "../../../match/decode-body.ts";
import { concatBytes, decodeUtf8, encodeLatin1, encodeUtf8, NO_BYTES } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import { type Header, headerValue } from "../../../model/http.ts";
import { contentEncodings } from "../../../wire/content-encoding.ts";
import { serverSentData } from "../../../wire/server-sent-events.ts";

/** One server-sent event, one line of a stream of JSON, or a whole body. */
export interface AnswerMessage {
  readonly bytes: Uint8Array;
  /** Without the fields around an event's data. */
  readonly text: string;
  /** The bytes of the same message with another text, which must have no line break. */
  withText(text: string): Uint8Array;
}

const EVENT_END = /(?:\r\n|\r(?!\n)|\n){2}/g;
const LONGEST_END = 4;
const LINE_END = /\n/g;
const DATA_LINE = /(?<=^|[\r\n\uFEFF])data(?::[^\r\n]*)?(\r\n|\r|\n|$)/g;

export function isEventStream(headers: readonly Header[]): boolean {
  return /^text\/event-stream\b/i.test(headerValue(headers, "content-type") ?? "");
}

/** Cuts a recorded answer into its messages, piece by piece as it was sent, and without its content encoding. */
export class AnswerMessages {
  readonly #headers: readonly Header[];
  readonly #codecs: Codecs;
  /** Undefined if the whole body is one message. */
  readonly #end: RegExp | undefined;
  #encoded = NO_BYTES;
  #decodedSize = 0;
  /** One character a byte, so that a character which two pieces share stays whole. */
  #pending = "";

  constructor(headers: readonly Header[], codecs: Codecs) {
    this.#headers = headers;
    this.#codecs = codecs;
    const isLines = /ndjson|jsonl/i.test(headerValue(headers, "content-type") ?? "");
    this.#end = isEventStream(headers) ? EVENT_END : isLines ? LINE_END : undefined;
  }

  /** The messages that this piece completes. */
  push(piece: Uint8Array, isLast: boolean): AnswerMessage[] {
    // What was pending holds no whole end of a message, but may hold the start of one.
    const from = Math.max(0, this.#pending.length - LONGEST_END);
    this.#pending += this.#codecs.latin1(this.#decode(piece, isLast));
    const ends = this.#end
      ? [...this.#pending.slice(from).matchAll(this.#end)].map((end) => from + end.index + end[0].length)
      : [];
    if (isLast && this.#pending.length > (ends.at(-1) ?? 0)) ends.push(this.#pending.length);
    const messages = ends.map((end, at) => this.#message(encodeLatin1(this.#pending.slice(ends[at - 1] ?? 0, end))));
    this.#pending = this.#pending.slice(ends.at(-1) ?? 0);
    return messages;
  }

  /** A decoder can't be fed piece by piece here, so a compressed stream is decoded from its start each time. */
  #decode(piece: Uint8Array, isLast: boolean): Uint8Array {
    if (contentEncodings(this.#headers).length === 0) return piece;
    this.#encoded = concatBytes([this.#encoded, piece]);
    const decoded = this.#end || isLast ? tryDecodeBody(this.#encoded, this.#headers, this.#codecs) : undefined;
    const fresh = decoded?.subarray(this.#decodedSize) ?? NO_BYTES;
    this.#decodedSize += fresh.length;
    return fresh;
  }

  #message(bytes: Uint8Array): AnswerMessage {
    const whole = decodeUtf8(bytes);
    if (this.#end !== EVENT_END) {
      return { bytes, text: whole, withText: (text) => encodeUtf8(text + whole.slice(whole.trimEnd().length)) };
    }
    const withText = (text: string): Uint8Array => {
      let lines = 0;
      return encodeUtf8(whole.replace(DATA_LINE, (_, end: string) => (lines++ === 0 ? `data: ${text}${end}` : "")));
    };
    return { bytes, text: serverSentData(whole)[0] ?? "", withText };
  }
}
