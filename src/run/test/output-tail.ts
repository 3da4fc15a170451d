import { concatBytes, decodeUtf8, NO_BYTES } from "../../model/bytes.ts";

const KEPT_BYTES = 16 * 1024;

/** The end of a stream of any length. */
export class OutputTail {
  #bytes = NO_BYTES;
  #isCut = false;

  add(bytes: Uint8Array): void {
    this.#isCut ||= this.#bytes.length + bytes.length > KEPT_BYTES;
    this.#bytes = concatBytes([this.#bytes, bytes.subarray(-KEPT_BYTES)]).subarray(-KEPT_BYTES);
  }

  /** Without a line that was cut: half a credential can't be recognised. */
  text(): string {
    const text = decodeUtf8(this.#bytes);
    return this.#isCut ? `…\n${text.replace(text.trimEnd().includes("\n") ? /^[^\n]*\n/ : /^\S*/, "")}` : text;
  }
}
