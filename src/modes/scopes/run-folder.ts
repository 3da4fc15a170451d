import { findSeal } from "../../format/seal.ts";
import { readSummary } from "../../format/summary-frame.ts";
import { randomHex } from "../../model/bytes.ts";
import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import type { Files } from "../../model/files.ts";
import { pathInside } from "../../model/paths.ts";
import { Queue } from "../../model/queue.ts";
import type { Scope } from "../../model/scope.ts";
import { looksRandom } from "../../redact/value-kinds.ts";

/** Only files that are named like this are ever removed. One that a user has renamed is theirs. */
const OUR_NAME = /^\d{4}-\d\d-\d\dT\d{6}-(?:[A-Za-z\d-]+-)?[\da-f]{4}\.instance$/;
const LONGEST_LABEL = 60;
/** Any token is longer. */
const LONGEST_ID = 8;
/** Such as `orders`, `getUser`, `HTML` or `v2`. */
const WORD = /^(?:[A-Za-z][a-z]{0,14}(?:[A-Z][a-z]{2,14}){0,4}|[A-Z]{0,8})\d{0,4}$/;
/** A failed run that is smaller than this has a summary which says so. */
const ALWAYS_SUMMARIZED_BYTES = 256 * 1024;

interface Kept {
  readonly path: string;
  readonly size: number;
}

/** The folder in which each request or job gets its file. */
export class RunFolder {
  /** How many files have made room for newer ones. */
  removed = 0;
  readonly #files: Files;
  readonly #path: string;
  readonly #maxSize: number | undefined;
  readonly #onWarning: (message: string) => void;
  /** Oldest first, and filled only where the size is bounded. */
  readonly #good = new Queue<Kept>();
  readonly #failed = new Queue<Kept>();
  #size = 0;
  /** Counting keeps this recorder's names apart, and the random start those of several. */
  #number = Number.parseInt(randomHex(2), 16);

  /** Throws if no file can be made there. */
  constructor(files: Files, path: string, maxSize: number | undefined, onWarning: (message: string) => void) {
    this.#files = files;
    this.#path = path;
    this.#maxSize = maxSize;
    this.#onWarning = onWarning;
    if (files.kindOf(path) === "file")
      throw new CodeInstancesError("file", `${path} is a file, but each request or job needs its own: name a folder`);
    files.create(pathInside(path, `.${randomHex(8)}`)).discard();
    for (const name of maxSize === undefined ? [] : files.list(path)) if (OUR_NAME.test(name)) this.#adopt(name);
  }

  /** Such as `2026-12-25T031502-POST-ask-7f3a.instance`, in UTC. The scope's name must be redacted. */
  newPath({ kind, name }: Scope, startedAt: number): string {
    const time = new Date(startedAt).toISOString().slice(0, 19).replaceAll(":", "");
    // A path may hold a token that nothing has shown to be one, and names turn up in logs and listings.
    const label = kind === "request" ? name.split("/").filter(isPlainSegment).join("/") : name;
    const words = label.slice(0, LONGEST_LABEL).match(/[A-Za-z\d]+/g) ?? [];
    const number = (this.#number++ % 0x10000).toString(16).padStart(4, "0");
    return pathInside(this.#path, `${[time, ...words, number].join("-")}.instance`);
  }

  /** For a file that is complete. Older ones make room for it, and good ones go before any that failed. */
  add(path: string, size: number, hasFailed: boolean): void {
    if (this.#maxSize === undefined) return;
    this.#count({ path, size }, hasFailed);
    while (this.#size > this.#maxSize) {
      const oldest = this.#good.shift() ?? this.#failed.shift();
      if (!oldest) return;
      this.#size -= oldest.size;
      try {
        this.#files.remove(oldest.path);
        this.removed++;
      } catch (error) {
        this.#onWarning(messageOf(error));
      }
    }
  }

  #count(kept: Kept, hasFailed: boolean): void {
    (hasFailed ? this.#failed : this.#good).push(kept);
    this.#size += kept.size;
  }

  /** Reads only a file's end, since there may be very many and the program is waiting to start. */
  #adopt(name: string): void {
    const path = pathInside(this.#path, name);
    try {
      const source = this.#files.open(path);
      try {
        const seal = findSeal(source);
        const summary = seal && readSummary(source, seal.offset);
        const isGood = summary ? summary.exit?.code === 0 : seal && source.size < ALWAYS_SUMMARIZED_BYTES;
        this.#count({ path, size: source.size }, !isGood);
      } finally {
        source.close();
      }
    } catch (error) {
      this.#onWarning(messageOf(error));
    }
  }
}

function isPlainSegment(segment: string): boolean {
  const isWords = segment.split(/[^A-Za-z\d]/).every((word) => WORD.test(word));
  return segment.length <= LONGEST_ID || (isWords && !looksRandom(segment));
}
