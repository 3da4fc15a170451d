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
  readonly #folder: TemporaryFolder;
  #onFull: (() => void) | undefined;
  #partLine = NO_BYTES;
  /** A write was cut short. What follows would be joined to it, and would take the place of the values that were lost. */
  #torn = false;

  constructor(
    files: Files,
    folder: TemporaryFolder,
    onLines: (lines: Uint8Array) => void,
    onFull: () => void,
    keepsOnlyStart = false,
  ) {
    this.path = folder.write("values.jsonl", "");
    this.#file = files.follow(this.path, { whenLarge: keepsOnlyStart ? "empty" : undefined });
    this.#onLines = onLines;
    this.#folder = folder;
    this.#onFull = onFull;
    this.#timer = setInterval(() => this.#poll(), POLL_MS);
  }

  drain(): void {
    if (this.#torn) return;
    for (let added = this.#file.read(); added.length > 0; added = this.#file.read()) {
      const bytes = concatBytes([this.#partLine, added]);
      const end = bytes.lastIndexOf(LINE_FEED) + 1;
      this.#partLine = bytes.subarray(end);
      if (end > 0) this.#onLines(bytes.subarray(0, end));
    }
    this.#torn = this.#partLine.length > 0 && this.#noticeFull();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#poll();
    this.#file.close();
  }

  #poll(): void {
    this.drain();
    this.#noticeFull();
  }

  /** A shim that can't write has no way to say so. */
  #noticeFull(): boolean {
    if (!this.#folder.isFull()) return false;
    this.#onFull?.();
    this.#onFull = undefined;
    return true;
  }
}
