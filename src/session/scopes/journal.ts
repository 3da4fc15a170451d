import { concatBytes, decodeUtf8 } from "../../model/bytes.ts";
import { messageOf } from "../../model/errors.ts";
import type { Files, GrowingFile, TemporaryFolder } from "../../model/files.ts";
import type { Scope } from "../../model/scope.ts";
import { type JournalReader, parseJournalLine } from "../../modes/scopes/journal-line.ts";

/** See "Requests and jobs" in docs/shim-protocol.md. */
export interface ScopeSettings {
  readonly journal: string;
  readonly untouched: readonly string[];
  readonly replayed?: Pick<Scope, "kind" | "listener" | "client"> | undefined;
}

const POLL_MS = 20;
/** The journal holds requests with their credentials, and a server runs for months. So no part of it stays for long. */
const ROTATION_MS = 2000;
const FULL_DISK_LOSS = "so requests and jobs are being lost, and their files may lack parts; make room, or set TMPDIR";
const LINE_FEED = 10;

/** The file to which shims append what a program's requests and jobs do. */
export class Journal {
  readonly #reader: JournalReader;
  readonly #settings: Omit<ScopeSettings, "journal">;
  #current: Part | undefined;
  /** The part before. A shim that had just opened it may still write there. */
  #previous: Part | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(reader: JournalReader, settings: Omit<ScopeSettings, "journal">) {
    this.#reader = reader;
    this.#settings = settings;
  }

  open(files: Files, folder: TemporaryFolder): ScopeSettings {
    const journal = folder.write("journal", "");
    let rotatedAt = performance.now();
    this.#current = new Part(files.follow(journal));
    this.#timer = setInterval(() => {
      this.drain();
      this.#reader.tick();
      if (performance.now() - rotatedAt < ROTATION_MS) return;
      rotatedAt = performance.now();
      // A shim that can't write has no way to say so.
      if (folder.isFull()) this.#reader.onWarning(`the disk of ${folder.path} is full, ${FULL_DISK_LOSS}`);
      this.#rotate(files, folder, journal);
    }, POLL_MS);
    return { ...this.#settings, journal };
  }

  /** Hands on all that has been written. */
  drain(): void {
    // A process writes to the earlier part first. Read in this order, its later line is never seen without its earlier.
    const later = this.#current?.lines() ?? [];
    for (const line of this.#previous?.lines() ?? []) this.#take(line);
    for (const line of later) this.#take(line);
  }

  close(): void {
    clearInterval(this.#timer);
    this.drain();
    for (const part of [this.#previous, this.#current]) part?.file.close();
    this.#previous = this.#current = undefined;
  }

  #take(text: string): void {
    try {
      const line = parseJournalLine(text);
      if (line) this.#reader.take(line);
    } catch (error) {
      // The error's message could quote the line, with a credential in it.
      const cause = error instanceof Error ? error.name : "unknown";
      this.#reader.onWarning(`part of a request or job couldn't be read (${cause}); is the disk of TMPDIR full?`);
    }
  }

  #rotate(files: Files, folder: TemporaryFolder, journal: string): void {
    this.#previous?.file.close();
    this.#previous = undefined;
    if (!this.#current?.isUsed) return;
    let next: GrowingFile | undefined;
    try {
      const path = folder.write("next-journal", "");
      next = files.follow(path);
      files.rename(path, journal);
      [this.#previous, this.#current] = [this.#current, new Part(next)];
    } catch (error) {
      next?.close();
      if (!folder.isFull()) this.#reader.onWarning(messageOf(error));
    }
  }
}

class Part {
  readonly file: GrowingFile;
  isUsed = false;
  #unfinished: Uint8Array[] = [];

  constructor(file: GrowingFile) {
    this.file = file;
  }

  lines(): string[] {
    let lines: string[] = [];
    for (let added = this.file.read(); added.length > 0; added = this.file.read()) {
      this.isUsed = true;
      const end = added.lastIndexOf(LINE_FEED);
      if (end >= 0) {
        const whole = concatBytes([...this.#unfinished.splice(0), added.subarray(0, end)]);
        lines = lines.concat(decodeUtf8(whole).split("\n"));
      }
      if (end < added.length - 1) this.#unfinished.push(added.subarray(end + 1));
    }
    return lines;
  }
}
