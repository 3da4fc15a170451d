// PostgreSQL's messages after the first packet: a type byte, a 32-bit length that counts itself, and a body.
// https://www.postgresql.org/docs/current/protocol-message-formats.html
import { concatBytes } from "../../model/bytes.ts";

/** The types of a client's messages. */
export const CLIENT = {
  bind: "B",
  close: "C",
  copyData: "d",
  copyDone: "c",
  copyFail: "f",
  describe: "D",
  execute: "E",
  flush: "H",
  functionCall: "F",
  parse: "P",
  password: "p",
  query: "Q",
  sync: "S",
  terminate: "X",
} as const;

/** The types of a server's messages. Some letters mean something else from a client. */
export const SERVER = {
  authentication: "R",
  backendKey: "K",
  bindComplete: "2",
  closeComplete: "3",
  commandComplete: "C",
  copyData: "d",
  copyDone: "c",
  copyIn: "G",
  copyOut: "H",
  dataRow: "D",
  emptyQuery: "I",
  error: "E",
  functionResult: "V",
  negotiateVersion: "v",
  noData: "n",
  notice: "N",
  notification: "A",
  parameterDescription: "t",
  parameterStatus: "S",
  parseComplete: "1",
  portalSuspended: "s",
  ready: "Z",
  rowDescription: "T",
} as const;

/** The messages in which a client sends the data of a COPY. */
export const OF_A_COPY: ReadonlySet<string> = new Set([CLIENT.copyData, CLIENT.copyDone, CLIENT.copyFail]);

export interface Message {
  readonly type: string;
  /** The whole message, with its type and length. */
  readonly bytes: Uint8Array;
  /** How many bytes came before it on its connection, if its reader has noted that. */
  offset?: number;
}

export const HEAD_BYTES = 5;
/** The server's own limit. */
export const MAX_MESSAGE_BYTES = 2 ** 30;

export function int32At(bytes: Uint8Array, offset: number): number {
  const [high, low] = [bytes[offset] ?? 0, bytes[offset + 3] ?? 0];
  return (high << 24) | ((bytes[offset + 1] ?? 0) << 16) | ((bytes[offset + 2] ?? 0) << 8) | low;
}

/** Cuts a stream into messages. It holds at most one unfinished message, and copies that only once it is whole. */
export class MessageSplitter {
  /** A length was out of range. No message follows, and the input from there on is in `rest`. */
  broken = false;
  #held: Uint8Array[] = [];
  #heldSize = 0;
  #needed = HEAD_BYTES;

  /** The messages that these bytes complete. */
  push(piece: Uint8Array): Message[] {
    this.#held.push(piece);
    this.#heldSize += piece.length;
    if (this.broken || this.#heldSize < this.#needed) return [];
    const bytes = concatBytes(this.#held);
    const messages: Message[] = [];
    let offset = 0;
    for (this.#needed = HEAD_BYTES; bytes.length - offset >= HEAD_BYTES; ) {
      const size = int32At(bytes, offset + 1) + 1;
      this.broken = size < HEAD_BYTES || size > MAX_MESSAGE_BYTES;
      if (this.broken) break;
      if (size > bytes.length - offset) {
        this.#needed = size;
        break;
      }
      messages.push({ type: String.fromCharCode(bytes[offset] ?? 0), bytes: bytes.subarray(offset, offset + size) });
      offset += size;
    }
    this.#heldSize = bytes.length - offset;
    this.#held = this.#heldSize > 0 ? [bytes.subarray(offset)] : [];
    return messages;
  }

  /** Takes the bytes that are part of no message yet. */
  rest(): Uint8Array {
    this.#heldSize = 0;
    this.#needed = HEAD_BYTES;
    return concatBytes(this.#held.splice(0));
  }
}

/** The whole messages in these bytes. */
export function messagesOf(bytes: Uint8Array): Message[] {
  return new MessageSplitter().push(bytes);
}

/** The whole messages in a stream, which is read only as far as they are asked for. */
export function* messagesIn(pieces: Iterable<Uint8Array>): Generator<Message> {
  const splitter = new MessageSplitter();
  for (const piece of pieces) yield* splitter.push(piece);
}

export function bytesOfAll(messages: readonly Message[]): Uint8Array {
  return concatBytes(messages.map(({ bytes }) => bytes));
}
