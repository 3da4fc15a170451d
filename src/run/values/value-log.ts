import { concatBytes, NO_BYTES } from "../../model/bytes.ts";
import type { Files, GrowingFile, TemporaryFolder } from "../../model/files.ts";

const POLL_MS = 250;
const LINE_FEED = 10;

/** The file that shims append their values and notes to, read in whole lines as it grows. */
export class ValueLog {
  readonly path: string;
  readonly #file: GrowingFile;
  readonly #onLines: (lines: Uint8Array) => void;
  readonly #timer: ReturnType<typeof setInterval>;
  #partLine = NO_BYTES;

  constructor(files: Files, folder: TemporaryFolder, onLines: (lines: Uint8Array) => void) {
    this.path = folder.write("values.jsonl", "");
    this.#file = files.follow(this.path);
    this.#onLines = onLines;
    this.#timer = setInterval(() => this.drain(), POLL_MS);
  }

  drain(): void {
    for (let added = this.#file.read(); added.length > 0; added = this.#file.read()) {
      const bytes = concatBytes([this.#partLine, added]);
      const end = bytes.lastIndexOf(LINE_FEED) + 1;
      this.#partLine = bytes.subarray(end);
      if (end > 0) this.#onLines(bytes.subarray(0, end));
    }
  }

  close(): void {
    clearInterval(this.#timer);
    this.drain();
    this.#file.close();
  }
}
