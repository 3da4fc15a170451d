import { concatBytes } from "../model/bytes.ts";
import type { Codecs, Hasher } from "../model/codecs.ts";
import { messageOf } from "../model/errors.ts";
import type { RunEvent } from "../model/events.ts";
import { opensCall } from "../model/events.ts";
import type { AppendFile } from "../model/files.ts";
import type { Summary } from "../model/summary.ts";
import { MAX_BLOCK_SIZE } from "./blocks/block.ts";
import { BlockEncoder } from "./blocks/block-encoder.ts";
import { eventFields, hasField } from "./event-fields.ts";
import { encodeBriefFrame, encodeFrame, type Frame } from "./frame.ts";
import { HEADER } from "./header.ts";
import { encodeSeal, idOf } from "./seal.ts";
import { summaryFrame } from "./summary-frame.ts";

const FLUSH_SIZE = 256 * 1024;
/** A frame with this much is written at once, so that a download needs no new memory for each. */
const BULK_BYTES = 32 * 1024;
const SMALL_FILE_BYTES = 128 * 1024;

/** No method throws. After a failure, everything is dropped and the file reads as an unfinished run. */
export interface InstanceWriter {
  readonly failure: Error | undefined;
  /** How many bytes have been handed to the file. */
  readonly size: number;
  readonly frames: number;
  /** Keeps no reference to the event or its bytes. */
  append(event: RunEvent): void;
  /** Hands what was appended to the operating system, in one write. */
  flush(): void;
  /** Closes the file and returns its id, or undefined if writing failed. Later events are dropped. */
  seal(summary?: Summary): string | undefined;
}

/** `isOneOfMany`: for thousands of small files, many of them open at once. Such a one searches for repeats only once it is large. */
export function createInstanceWriter(file: AppendFile, codecs: Codecs, isOneOfMany = false): InstanceWriter {
  return new FrameWriter(file, new BlockEncoder(codecs, isOneOfMany ? SMALL_FILE_BYTES : 0), codecs.sha256());
}

class FrameWriter implements InstanceWriter {
  failure: Error | undefined;
  frames = 0;
  readonly #file: AppendFile;
  readonly #blocks: BlockEncoder;
  readonly #hasher: Hasher;
  #pending: Uint8Array[] = [HEADER];
  /** Where the next frame goes. */
  #offset = HEADER.length;
  #written = 0;
  #closed = false;
  #id: string | undefined;

  constructor(file: AppendFile, blocks: BlockEncoder, hasher: Hasher) {
    this.#file = file;
    this.#blocks = blocks;
    this.#hasher = hasher;
  }

  get size(): number {
    return this.#written;
  }

  append(event: RunEvent): void {
    this.#attempt(() => {
      const fields = eventFields(event.kind, event);
      if (typeof fields === "string") throw new TypeError(`a ${event.kind} event has an invalid ${fields}`);
      fields.time = Math.round(event.time * 1000) / 1000;
      // Last, so that a frame whose end a crash replaced with zeros can't pass for a whole one.
      const frame = Object.assign(fields, { kind: event.kind });
      if (opensCall(event)) this.#blocks.beginCall();
      if ("bytes" in event) this.#addBlocks(frame, event.bytes);
      else this.#add(frame);
    });
  }

  flush(): void {
    this.#attempt(() => this.#write());
  }

  seal(summary?: Summary): string | undefined {
    if (this.#closed) return this.#id;
    this.#attempt(() => {
      if (summary) this.#add(summaryFrame(summary));
      this.#write();
      this.#id = idOf(this.#hasher);
      const seal = encodeSeal(this.#offset, this.#id);
      this.#written += seal.length;
      this.#file.append(seal);
    });
    this.#closed = true;
    try {
      this.#file.close();
    } catch (error) {
      this.#fail(error);
    }
    return this.#id;
  }

  #addBlocks(frame: Frame & Pick<RunEvent, "kind">, bytes: Uint8Array): void {
    let start = 0;
    do {
      const end = start + MAX_BLOCK_SIZE;
      const block = this.#blocks.encode(bytes.subarray(start, end), this.#offset);
      const split = end < bytes.length && hasField(frame.kind, "rest");
      const mark = split ? { rest: bytes.length - end + Number(frame.rest ?? 0) } : undefined;
      const piece = mark ? { ...mark, ...frame, bytes: block, ...mark } : Object.assign(frame, { bytes: block });
      this.#add(piece, block instanceof Uint8Array && block.length >= BULK_BYTES);
      start = end;
    } while (start < bytes.length);
  }

  #add(frame: Frame, isBulk = false): void {
    const bytes = isBulk ? encodeBriefFrame(frame) : encodeFrame(frame);
    this.frames++;
    this.#pending.push(bytes);
    this.#offset += bytes.length;
    if (isBulk || this.#offset - this.#written >= FLUSH_SIZE) this.#write();
  }

  #write(): void {
    if (this.#pending.length === 0) return;
    const bytes = concatBytes(this.#pending);
    this.#pending = [];
    this.#written = this.#offset;
    this.#file.append(bytes);
    this.#hasher.update(bytes);
  }

  #attempt(action: () => void): void {
    if (this.failure || this.#closed) return;
    try {
      action();
    } catch (error) {
      // If it was an event that failed, those before it can still be kept. A failed write leaves nothing pending.
      if (this.#pending.length > 0) this.flush();
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.failure ??= error instanceof Error ? error : new Error(messageOf(error));
    this.#id = undefined;
  }
}
