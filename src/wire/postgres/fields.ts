// The fields inside a message: big-endian integers, strings that end with a NUL, and values that follow their length.
import { concatBytes, decodeUtf8, encodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { HEAD_BYTES, int32At, type Message } from "./messages.ts";

/** A parameter or a cell. Null is SQL's NULL. */
export type Value = Uint8Array | null;

/** Reads fields in order. Past the end it gives zeros and empty values, and `isWhole` is false from then on. */
export class FieldReader {
  readonly #bytes: Uint8Array;
  #offset: number;

  constructor(bytes: Uint8Array, offset = 0) {
    this.#bytes = bytes;
    this.#offset = offset;
  }

  /** Whether the fields that were read are exactly what there is. */
  get isWhole(): boolean {
    return this.#offset === this.#bytes.length;
  }

  get hasMore(): boolean {
    return this.#offset < this.#bytes.length;
  }

  bytes(count: number): Uint8Array {
    const start = this.#offset;
    this.#offset = count < 0 ? Number.POSITIVE_INFINITY : start + count;
    return this.#offset > this.#bytes.length ? NO_BYTES : this.#bytes.subarray(start, this.#offset);
  }

  byte(): number {
    return this.#bytes[this.#offset++] ?? 0;
  }

  /** Without a sign, since a statement may have up to 65,535 parameters. */
  int16(): number {
    return (this.byte() << 8) | this.byte();
  }

  int32(): number {
    this.#offset += 4;
    return this.#offset > this.#bytes.length ? 0 : int32At(this.#bytes, this.#offset - 4);
  }

  /** A string as it was sent, without its NUL. The connection's encoding may not be UTF-8. */
  rawString(): Uint8Array {
    const bytes = this.bytes(this.#bytes.indexOf(0, this.#offset) - this.#offset);
    this.#offset++;
    return bytes;
  }

  string(): string {
    return decodeUtf8(this.rawString());
  }

  value(): Value {
    const length = this.int32();
    return length === -1 ? null : this.bytes(length);
  }

  /** A 16-bit count, and that many items. */
  list<Item>(item: () => Item): Item[] {
    const items: Item[] = [];
    for (let count = this.int16(); count > 0; count--) {
      items.push(item());
      if (this.#offset > this.#bytes.length) break;
    }
    return items;
  }

  rest(): Uint8Array {
    return this.bytes(this.#bytes.length - this.#offset);
  }
}

export function fieldsOf({ bytes }: Message): FieldReader {
  return new FieldReader(bytes, HEAD_BYTES);
}

export function int16(number: number): Uint8Array {
  return new Uint8Array([number >> 8, number]);
}

export function int32(number: number): Uint8Array {
  return new Uint8Array([number >> 24, number >> 16, number >> 8, number]);
}

const NUL = Uint8Array.of(0);

/** A NUL inside the text would end the string early, so it is written as a space. */
export function cString(text: string | Uint8Array): Uint8Array {
  return concatBytes([typeof text === "string" ? encodeUtf8(text.replaceAll("\0", " ")) : text, NUL]);
}

export function sized(value: Value): Uint8Array {
  return value ? concatBytes([int32(value.length), value]) : int32(-1);
}

export function list<Item>(items: readonly Item[], encode: (item: Item) => Uint8Array): Uint8Array {
  return concatBytes([int16(items.length), ...items.map((item) => encode(item))]);
}

export function message(type: string, ...fields: Uint8Array[]): Message {
  return messageOfFields(type, fields);
}

/** For more fields than a function can have arguments. */
export function messageOfFields(type: string, fields: readonly Uint8Array[]): Message {
  const bytes = new Uint8Array(fields.reduce((sum, field) => sum + field.length, HEAD_BYTES));
  let offset = HEAD_BYTES;
  bytes[0] = type.charCodeAt(0);
  bytes.set(int32(bytes.length - 1), 1);
  for (const field of fields) {
    bytes.set(field, offset);
    offset += field.length;
  }
  return { type, bytes };
}
