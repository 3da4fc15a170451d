// Reads one direction of a WebSocket (RFC 6455) into whole messages, with no I/O. Invariants:
// - However the input is split, the messages and the fault are the same.
// - Nothing is allocated for a length until its bytes have come.
// - It never throws. It stops at a broken frame or a message over a limit, and must not be fed after that.
import { concatBytes, NO_BYTES, viewOf } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { type Header, headerTokens } from "../model/http.ts";
import type { Message, MessageType } from "../model/websocket.ts";

export const MAX_MESSAGE_BYTES = 128 * 1024 * 1024;
const MAX_FRAGMENTS = 1_000_000;

const OPCODES: Readonly<Record<MessageType, number>> = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
const TYPES = new Map(Object.entries(OPCODES).map(([type, opcode]) => [opcode, type as MessageType]));
const [FINAL, COMPRESSED, RESERVED, CONTROL, MASKED] = [0x80, 0x40, 0x30, 0x08, 0x80];
/** What a sender leaves off each compressed message (RFC 7692, section 7.2.2). */
const DEFLATE_TAIL = Uint8Array.of(0, 0, 0xff, 0xff);
const DEFLATE_WINDOW = 32 * 1024;

export interface Reading {
  readonly messages: Message[];
  /** `bytes` is all the input, of earlier feeds too, that no message accounts for. */
  readonly fault?: { readonly cause: string; readonly bytes: Uint8Array };
}

export class MessageReader {
  readonly #codecs: Codecs;
  readonly #fromServer: boolean;
  readonly #mayCompress: boolean;
  #input: Uint8Array[] = [];
  #inputSize = 0;
  /** How much input the next step takes, at least. */
  #needed = 2;
  /** The frames of a message that is still open, and the size of their payloads. */
  #fragments: Uint8Array[] = [];
  #openSize = 0;
  /** Compressed messages may refer back to earlier ones. */
  #window = NO_BYTES;

  /** `accepted` is the headers of the server's 101. */
  constructor(codecs: Codecs, sender: "client" | "server", accepted: readonly Header[]) {
    this.#codecs = codecs;
    this.#fromServer = sender === "server";
    this.#mayCompress = headerTokens(accepted, "sec-websocket-extensions").some((extension) =>
      /^permessage-deflate\s*(?:;|$)/.test(extension),
    );
  }

  feed(bytes: Uint8Array): Reading {
    const messages: Message[] = [];
    this.#input.push(bytes);
    this.#inputSize += bytes.length;
    if (this.#inputSize < this.#needed) return { messages };
    let input = concatBytes(this.#input);
    try {
      for (this.#needed = this.#check(input); input.length >= this.#needed; this.#needed = this.#check(input)) {
        const message = this.#onFrame(input.subarray(0, this.#needed));
        if (message) messages.push(message);
        input = input.subarray(this.#needed);
      }
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      return { messages, fault: { cause, bytes: concatBytes([...this.#fragments, input]) } };
    }
    this.#input = input.length > 0 ? [input] : [];
    this.#inputSize = input.length;
    return { messages };
  }

  /**
   * The size of the frame that starts the input, or of its head while that is incomplete. A frame that a client must
   * refuse is never made a message, since replay would then send a good one.
   */
  #check(input: Uint8Array): number {
    const head = headSize(input);
    if (input.length < head) return head;
    const [first = 0, second = 0] = input;
    const length = payloadSize(input);
    const continues = (first & 0x0f) === 0;
    if (!continues) typeOf(first);
    if (first & RESERVED || (first & COMPRESSED && (continues || first & CONTROL || !this.#mayCompress))) {
      throw new Error("a WebSocket frame uses an unknown extension");
    }
    if (second & MASKED && this.#fromServer) throw new Error("a server's WebSocket frame is masked");
    if (first & CONTROL) {
      if (length > 125 || !(first & FINAL)) throw new Error("a WebSocket control frame is too long");
    } else if (continues !== this.#fragments.length > 0) throw new Error("a WebSocket fragment is out of place");
    else if (this.#openSize + length > MAX_MESSAGE_BYTES || this.#fragments.length === MAX_FRAGMENTS) {
      throw new Error("a WebSocket message is over the limit");
    }
    return head + length;
  }

  #onFrame(frame: Uint8Array): Message | undefined {
    const first = frame[0] ?? 0;
    if (first & CONTROL) return { type: typeOf(first), bytes: payloadOf(frame) };
    if (!(first & FINAL)) {
      this.#fragments.push(frame);
      this.#openSize += payloadSize(frame);
      return undefined;
    }
    const opening = this.#fragments[0]?.[0] ?? first;
    const payloads = [...this.#fragments, frame].map(payloadOf);
    const bytes = opening & COMPRESSED ? this.#inflate(payloads) : concatBytes(payloads);
    this.#fragments = [];
    this.#openSize = 0;
    return { type: typeOf(opening), bytes };
  }

  #inflate(fragments: readonly Uint8Array[]): Uint8Array {
    // A stored block in front primes the window, which needs no support for dictionaries.
    const size = this.#window.length;
    const primer = Uint8Array.of(0, size, size >> 8, ~size, ~size >> 8);
    const stream = concatBytes([primer, this.#window, ...fragments, DEFLATE_TAIL]);
    const output = this.#codecs.decompress("deflate-raw", stream, {
      maxSize: size + MAX_MESSAGE_BYTES,
      allowTruncated: true,
    });
    this.#window = new Uint8Array(output.subarray(-DEFLATE_WINDOW));
    // A view of a short message would keep the whole window before it alive.
    return output.length < 2 * size ? new Uint8Array(output.subarray(size)) : output.subarray(size);
  }
}

/** One frame as a server sends it. Compression is always optional, so there is none. */
export function encodeServerMessage({ type, bytes }: Message): Uint8Array {
  const extra = bytes.length < 126 ? 0 : bytes.length < 65_536 ? 2 : 8;
  const head = new Uint8Array(2 + extra);
  head.set([FINAL | OPCODES[type], extra === 0 ? bytes.length : extra === 2 ? 126 : 127]);
  if (extra === 2) viewOf(head).setUint16(2, bytes.length);
  if (extra === 8) viewOf(head).setUint32(6, bytes.length);
  return concatBytes([head, bytes]);
}

function headSize(frame: Uint8Array): number {
  const second = frame[1] ?? 0;
  const length = second & 0x7f;
  return 2 + (length === 126 ? 2 : length === 127 ? 8 : 0) + (second & MASKED ? 4 : 0);
}

function payloadSize(frame: Uint8Array): number {
  const short = (frame[1] ?? 0) & 0x7f;
  return short < 126 ? short : short === 126 ? viewOf(frame).getUint16(2) : Number(viewOf(frame).getBigUint64(2));
}

function payloadOf(frame: Uint8Array): Uint8Array {
  const start = headSize(frame);
  if (!((frame[1] ?? 0) & MASKED)) return frame.subarray(start);
  // A copy: the frame itself is still to be passed on.
  const payload = new Uint8Array(frame.length - start);
  for (let index = 0; index < payload.length; index++) {
    payload[index] = (frame[start + index] ?? 0) ^ (frame[start - 4 + (index & 3)] ?? 0);
  }
  return payload;
}

function typeOf(first: number): MessageType {
  const type = TYPES.get(first & 0x0f);
  if (!type) throw new Error(`a WebSocket frame has the unknown opcode ${first & 0x0f}`);
  return type;
}
