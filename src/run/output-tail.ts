import { concatBytes, decodeUtf8 } from "../model/bytes.ts";

/** The end of a stream of any length. */
export class OutputTail {
  readonly #keptBytes: number;
  #pieces: Uint8Array[] = [];
  #held = 0;
  #seen = 0;

  constructor(keptBytes: number) {
    this.#keptBytes = keptBytes;
  }

  add(bytes: Uint8Array): void {
    this.#pieces.push(bytes);
    this.#held += bytes.length;
    this.#seen += bytes.length;
    if (this.#held < 2 * this.#keptBytes) return;
    this.#pieces = [this.#end()];
    this.#held = this.#keptBytes;
  }

  /** Without a line that was cut: half a credential can't be recognised. */
  text(): string {
    const text = decodeUtf8(this.#end());
    const isCut = this.#seen > this.#keptBytes;
    return isCut ? `…\n${text.replace(text.trimEnd().includes("\n") ? /^[^\n]*\n/ : /^\S*/, "")}` : text;
  }

  #end(): Uint8Array {
    return concatBytes(this.#pieces).subarray(-this.#keptBytes);
  }
}
