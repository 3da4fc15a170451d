import { concatBytes, decodeUtf8, NO_BYTES } from "./bytes.ts";
import type { GrowingFile } from "./files.ts";

/** Reads a file that other processes append records to. A record that is still being written waits for its end. */
export class RecordReader {
  readonly #file: GrowingFile;
  readonly #terminator: string;
  #unfinished = NO_BYTES;

  constructor(file: GrowingFile, terminator: "\n" | "\0") {
    this.#file = file;
    this.#terminator = terminator;
  }

  get isMidRecord(): boolean {
    return this.#unfinished.length > 0;
  }

  /** Some of the whole records that are new, with their terminators. Empty when there is none. */
  read(): Uint8Array {
    for (let added = this.#file.read(); added.length > 0; added = this.#file.read()) {
      const bytes = concatBytes([this.#unfinished, added]);
      const end = bytes.lastIndexOf(this.#terminator.charCodeAt(0)) + 1;
      this.#unfinished = bytes.subarray(end);
      if (end > 0) return bytes.subarray(0, end);
    }
    return NO_BYTES;
  }

  /** All the whole records that are new, as text. */
  texts(): string[] {
    let text = "";
    for (let bytes = this.read(); bytes.length > 0; bytes = this.read()) text += decodeUtf8(bytes);
    return text === "" ? [] : text.slice(0, -1).split(this.#terminator);
  }

  close(): void {
    this.#file.close();
  }
}
