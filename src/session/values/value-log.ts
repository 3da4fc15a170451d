import type { Files, TemporaryFolder } from "../../model/files.ts";
import { RecordReader } from "../../model/record-reader.ts";

const POLL_MS = 250;

/** The file that shims append their values and notes to, read in whole lines as it grows. */
export class ValueLog {
  readonly path: string;
  readonly #file: RecordReader;
  readonly #onLines: (lines: Uint8Array) => void;
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #folder: TemporaryFolder;
  #onFull: (() => void) | undefined;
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
    this.#file = new RecordReader(files.follow(this.path, { whenLarge: keepsOnlyStart ? "empty" : undefined }), "\n");
    this.#onLines = onLines;
    this.#folder = folder;
    this.#onFull = onFull;
    this.#timer = setInterval(() => this.#poll(), POLL_MS);
  }

  drain(): void {
    if (this.#torn) return;
    for (let lines = this.#file.read(); lines.length > 0; lines = this.#file.read()) this.#onLines(lines);
    this.#torn = this.#file.isMidRecord && this.#noticeFull();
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
