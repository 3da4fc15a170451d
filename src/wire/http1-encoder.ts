import { encodeLatin1 } from "../model/bytes.ts";
import type { DataPart, EndPart } from "../model/exchange.ts";
import type { Header, HttpVersion, RequestHead, ResponseHead } from "../model/http.ts";
import type { Framing } from "./http1-framing.ts";

const LINE_END = encodeLatin1("\r\n");

/** `url` is written as the request target. */
export function encodeRequestHead({ method, url, version, headers }: RequestHead): Uint8Array {
  return encodeLatin1(`${method} ${url} ${protocolOf(version)}\r\n${encodeFields(headers)}\r\n`);
}

export function encodeResponseHead({ status, reason, version, headers }: ResponseHead): Uint8Array {
  return encodeLatin1(`${protocolOf(version)} ${status} ${oneLine(reason)}\r\n${encodeFields(headers)}\r\n`);
}

/** Puts a body's framing back, with the chunk boundaries that its sender chose. */
export class BodyEncoder {
  readonly framing: Framing;
  #chunkRemaining = 0;

  constructor(framing: Framing) {
    this.framing = framing;
  }

  encode(part: DataPart | EndPart, output: Uint8Array[]): void {
    if (this.framing !== "chunked") {
      if (part.kind === "data" && this.framing !== 0) output.push(part.bytes);
    } else if (part.kind === "end") {
      output.push(encodeLatin1(`0\r\n${encodeFields(part.trailers ?? [])}\r\n`));
    } else if (part.bytes.length > 0) {
      if (this.#chunkRemaining === 0) {
        this.#chunkRemaining = part.bytes.length + (part.rest ?? 0);
        output.push(encodeLatin1(`${this.#chunkRemaining.toString(16)}\r\n`));
      }
      output.push(part.bytes);
      this.#chunkRemaining -= part.bytes.length;
      if (this.#chunkRemaining === 0) output.push(LINE_END);
    }
  }
}

function protocolOf(version: HttpVersion): string {
  return version === "1.0" ? "HTTP/1.0" : "HTTP/1.1";
}

function encodeFields(fields: readonly Header[]): string {
  let text = "";
  for (const [name, value] of fields) text += `${name || !value ? `${oneLine(name)}: ` : ""}${oneLine(value)}\r\n`;
  return text;
}

/** Text from a file must not start a header of its own, nor may a wide character that narrows to a line end. */
function oneLine(text: string): string {
  return text.replace(/[\r\n\u0100-\uffff]/g, " ");
}
