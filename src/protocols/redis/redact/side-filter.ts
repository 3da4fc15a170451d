import { concatBytes, encodeLatin1, NO_BYTES } from "../../../model/bytes.ts";
import type { DataEvent } from "../../../model/events.ts";
import type { OnUnchecked, Piece } from "../../../redact/body-filter.ts";
import type { Direction, Redactor } from "../../../redact/redactor.ts";
import { applyRules, type Rule } from "../../../redact/rule.ts";
import { TextFilter } from "../../../redact/text-filter.ts";
import { chunkedHead, LAST_CHUNK } from "../../../wire/redis/chunked-strings.ts";
import { RespScanner, type RespVisitor } from "../../../wire/redis/scanner.ts";
import { encodeBlob } from "../../../wire/redis/values.ts";

/** A longer string isn't held until it is whole. It is searched as it comes, and kept in chunks. */
const LONGEST_HELD = 256 * 1024;

/** The commonest replies, which need no search. */
const WHOLE_AND_HARMLESS = /^(?:\+OK|\+QUEUED|:-?\d+|\$-1|_)\r\n$/;

/** Told of each value of one side, in order. It replaces the strings that are secret because of where they stand. */
export interface Places {
  aggregate(count: number): void;
  string(text: string, type: string): string;
  other(): void;
}

interface Blob {
  readonly type: string;
  readonly size: number | undefined;
  text: string;
  /** Set for one that is kept in chunks. */
  readonly filter: TextFilter<Piece> | undefined;
}

/** Redacts each string that one side sends by itself, and writes its size anew. */
export class SideFilter implements RespVisitor {
  readonly #redactor: Redactor;
  readonly #rules: readonly Rule[];
  readonly #places: Places;
  readonly #onUnchecked: OnUnchecked;
  readonly #scanner = new RespScanner();
  #blob: Blob | undefined;
  #latest: DataEvent | undefined;
  /** No rule finds anything in the event, so its strings needn't be searched one by one. */
  #isClean = false;
  /** The next string may have begun in an earlier event, and a secret with it. */
  #mayBeJoined = false;
  /** The output: whole events, then the pieces of the next one, then text that is to follow those. */
  #events: Uint8Array[] = [];
  #pieces: Uint8Array[] = [];
  #text = "";

  constructor(redactor: Redactor, direction: Direction, places: Places, onUnchecked: OnUnchecked) {
    this.#redactor = redactor;
    this.#rules = redactor.rules([], direction);
    this.#places = places;
    this.#onUnchecked = onUnchecked;
  }

  push(event: DataEvent): DataEvent[] {
    const text = this.#redactor.codecs.latin1(event.bytes);
    if (!this.#latest && WHOLE_AND_HARMLESS.test(text)) return [event];
    this.#mayBeJoined = this.#latest !== undefined;
    this.#latest = event;
    this.#redactor.secrets.catchUp();
    this.#isClean = !this.#blob?.filter && applyRules(this.#rules, text) === text;
    this.#scanner.scanAll(text, this);
    if (this.#text !== text || this.#pieces.length > 0 || this.#events.length > 0) return this.#output();
    this.#text = "";
    return [event];
  }

  /** What is still held of a string that will never be whole. */
  end(): DataEvent[] {
    const blob = this.#blob;
    this.#blob = undefined;
    if (blob?.filter) this.#addChunks(blob.filter.end());
    else if (blob) {
      this.#mayBeJoined = true;
      const safe = this.#redact(blob.text, blob.type);
      this.#text += `${blob.type}${safe.length + (blob.size ?? 0) - blob.text.length}\r\n${safe}`;
    }
    return this.#output();
  }

  line(type: string, text: string, count: number | undefined): void {
    const isString = type === "+" || type === "-";
    if (count !== undefined) this.#places.aggregate(count);
    else if (!isString) this.#places.other();
    this.#text += `${type}${isString ? this.#redact(text, type) : text}\r\n`;
  }

  open(type: string, size: number | undefined): void {
    const isHeld = size !== undefined && size <= LONGEST_HELD;
    const filter = isHeld ? undefined : new TextFilter<Piece>(this.#rules, this.#onUnchecked, this.#redactor);
    this.#blob = { type, size, text: "", filter };
    if (isHeld) return;
    this.#places.string("", type);
    // In an event of its own, so that a replay can tell without reading every byte.
    this.#endEvent();
    this.#events.push(encodeLatin1(chunkedHead(type)));
  }

  content(text: string, at: number): void {
    const blob = this.#blob;
    if (blob?.filter)
      this.#addChunks(blob.filter.push({ bytes: (this.#latest?.bytes ?? NO_BYTES).subarray(at, at + text.length) }));
    else if (blob) blob.text += text;
  }

  close(): void {
    const blob = this.#blob;
    this.#blob = undefined;
    if (blob?.filter) this.#addChunks(blob.filter.end());
    if (blob) this.#text += blob.filter ? LAST_CHUNK : encodeBlob(this.#redact(blob.text, blob.type), blob.type);
  }

  #redact(text: string, type: string): string {
    const { learned } = this.#redactor.secrets;
    const placed = this.#places.string(text, type);
    // A password that has just come to light may stand elsewhere in the event.
    this.#isClean &&= learned === this.#redactor.secrets.learned;
    const isClean = this.#isClean && !this.#mayBeJoined;
    this.#mayBeJoined = false;
    return isClean ? placed : applyRules(this.#rules, placed, this.#redactor.tally);
  }

  #addChunks(chunks: readonly Piece[]): void {
    for (const { bytes } of chunks) {
      if (bytes.length === 0) continue;
      this.#pieces.push(encodeLatin1(`${this.#text};${bytes.length}\r\n`), bytes);
      this.#text = "\r\n";
    }
  }

  #endEvent(): void {
    const bytes = concatBytes([...this.#pieces.splice(0), encodeLatin1(this.#text)]);
    this.#text = "";
    if (bytes.length > 0) this.#events.push(bytes);
  }

  #output(): DataEvent[] {
    const latest = this.#latest;
    this.#endEvent();
    return this.#events.splice(0).flatMap((bytes) => (latest ? [{ ...latest, bytes, rest: undefined }] : []));
  }
}
