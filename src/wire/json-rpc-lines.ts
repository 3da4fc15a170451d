// JSON-RPC 2.0 with one message or batch on each line, as MCP's stdio transport has it.
// Joined in their order, the pieces that come out are always the bytes that went in.
import { concatBytes, textOf } from "../model/bytes.ts";
import type { Json } from "../model/request-view.ts";
import { parseJson } from "./json.ts";

/** A longer line isn't held, and passes as plain bytes. So does one that is past the limits of `parseJson`. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;

const NEWLINE = 0x0a;
const BLANKS = new Set([0x20, 0x09, 0x0d]);
const OPENINGS = new Set([0x7b, 0x5b]);

export type RpcMessage = ReadonlyMap<string, Json>;

/** A whole line of JSON-RPC, with its line end. */
export interface RpcLine {
  readonly bytes: Uint8Array;
  readonly messages: readonly RpcMessage[];
  readonly isBatch: boolean;
}

/** Plain bytes may be any part of a line. */
export type Piece = RpcLine | { readonly bytes: Uint8Array; readonly messages?: undefined };

/** Splits one stream. Only a line that starts like JSON is held until its end, so a prompt passes at once. */
export class JsonRpcLines {
  readonly #limit: number;
  #held: Uint8Array[] = [];
  #size = 0;
  #line: "blank" | "json" | "plain" = "blank";

  constructor(limit: number = MAX_LINE_BYTES) {
    this.#limit = limit;
  }

  push(bytes: Uint8Array): Piece[] {
    const pieces: Piece[] = [];
    for (let start = 0; start < bytes.length; ) {
      const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
      const part = bytes.subarray(start, end);
      start = end;
      this.#hold(part);
      if (part.at(-1) === NEWLINE) {
        const line = this.#take();
        pieces.push((this.#line === "json" && readRpcLine(line)) || { bytes: line });
        this.#line = "blank";
      } else if (this.#line === "plain") pieces.push({ bytes: this.#take() });
    }
    return pieces;
  }

  /** Gives up on the line that has begun. What was held of it, and the rest of it, are plain bytes. */
  flush(): Piece[] {
    if (this.#size === 0) return [];
    this.#line = "plain";
    return [{ bytes: this.#take() }];
  }

  #hold(part: Uint8Array): void {
    const first = this.#line === "blank" ? part.find((byte) => !BLANKS.has(byte)) : undefined;
    if (first !== undefined) this.#line = OPENINGS.has(first) ? "json" : "plain";
    this.#held.push(part);
    this.#size += part.length;
    if (this.#size > this.#limit) this.#line = "plain";
  }

  #take(): Uint8Array {
    this.#size = 0;
    return concatBytes(this.#held.splice(0));
  }
}

/** Undefined unless the bytes are one JSON-RPC message, or a batch of nothing else. */
export function readRpcLine(bytes: Uint8Array): RpcLine | undefined {
  const text = textOf(bytes);
  const value = text?.includes('"jsonrpc"') ? parseJson(text) : undefined;
  const items: readonly (Json | undefined)[] = Array.isArray(value) ? value : [value];
  if (items.length === 0 || !items.every(isRpcMessage)) return undefined;
  return { bytes, messages: items, isBatch: Array.isArray(value) };
}

function isRpcMessage(value: Json | undefined): value is RpcMessage {
  if (!(value instanceof Map) || value.get("jsonrpc") !== "2.0") return false;
  return value.has("method") ? typeof value.get("method") === "string" : value.has("result") || value.has("error");
}
