import { fstatSync, readFileSync, readSync } from "node:fs";
import process from "node:process";
import { setImmediate } from "node:timers/promises";
import { isatty } from "node:tty";
import type { AskedCommand, InputKind } from "../model/commands.ts";
import { within } from "../model/waiting.ts";
import { errorCode } from "../runtime/error-code.ts";
import { identityOf } from "../runtime/process/identity.ts";
import { nodeSource, type Source } from "../runtime/process/source.ts";
import { type Frame, textFrame } from "../wire/command-frames.ts";

const PIECE_BYTES = 64 * 1024;
const OPENING_BYTES = 256 * 1024;
/** An inherited file is kept once for each command, most of which never look at it. */
const LARGEST_INHERITED_BYTES = 1024 * 1024;
/** Bun and Deno read a pipe on another thread. */
const QUIET_MS = process.versions.bun || process.versions.deno ? 5 : 0;

/** The standard input that the caller gave the command. */
export class CallerInput {
  /** The real command gets our descriptor itself. Otherwise we read that, and it gets a pipe. */
  readonly isShared: boolean;
  /** Identifies an inherited input that we leave unread, unless it has nothing to give. */
  readonly unreadInput: string | undefined;
  readonly #unread: InputKind | undefined;
  readonly #source: Source | undefined;
  readonly #startOffset: number | undefined;
  #next: Promise<Uint8Array | undefined> | undefined;
  hasEnded = false;

  constructor({ inheritsInput, ask }: AskedCommand, recorderInput: string | undefined) {
    const stat = fstatSync(0);
    this.#startOffset = stat.isFile() ? offsetOfInput() : undefined;
    const isStream = !stat.isFile() && !stat.isCharacterDevice() && !stat.isDirectory();
    const identity = identityOf(0);
    // A file can be read without moving it on. The run's own is in the recording already, and a pipe on replay.
    const isKeptFile = stat.isFile() && identity !== recorderInput && stat.size <= LARGEST_INHERITED_BYTES;
    if (inheritsInput && (!isKeptFile || ask !== undefined)) {
      // Reading its caller's input would take it from the caller, even for a command that never looks at it.
      this.#unread = "inherited";
      this.unreadInput = isStream || stat.isFile() || isatty(0) ? identity : undefined;
    } else if (ask !== undefined || !(isStream || stat.isFile())) this.#unread = isatty(0) ? "terminal" : "none";
    else this.#source = isStream ? nodeSource(process.stdin) : fileSource(this.#startOffset ?? 0);
    this.isShared = !this.#source || !isStream;
  }

  /** What is waiting as the command starts. */
  async opening(): Promise<{ kind: InputKind; frames: Frame[] }> {
    const frames: Frame[] = [];
    for (let size = 0; !this.hasEnded && size < OPENING_BYTES && (await this.#isReady()); ) {
      const frame = await this.read();
      size += frame.bytes.length;
      frames.push(frame);
    }
    return { kind: this.#unread ?? (frames.length > 0 ? "given" : "later"), frames };
  }

  /** The last frame is `eof`. */
  async read(): Promise<Frame> {
    const bytes = await (this.#next ?? this.#source?.read());
    this.#next = undefined;
    this.hasEnded = !bytes;
    return bytes ? { kind: "stdin", bytes } : textFrame("eof");
  }

  /** How far the real command has moved a shared file on. Only Linux tells. */
  consumed(): number | undefined {
    return this.#startOffset === undefined ? undefined : (offsetOfInput() ?? 0) - this.#startOffset || undefined;
  }

  /** Takes from a shared input what the recorded command took, so that its next reader finds the same. */
  skip(count: number): void {
    const buffer = new Uint8Array(PIECE_BYTES);
    for (let left = this.isShared ? count : 0, read = 1; left > 0 && read > 0; ) {
      try {
        read = readSync(0, buffer, 0, Math.min(left, buffer.length), null);
        left -= read;
      } catch (error) {
        if (errorCode(error) !== "EAGAIN") return;
      }
    }
  }

  async #isReady(): Promise<boolean> {
    if (!this.#source || this.isShared) return true;
    this.#next ??= this.#source.read();
    const quiet = (async (): Promise<boolean> => {
      if (QUIET_MS > 0) await within(QUIET_MS, new Promise(() => {}));
      // Each turn of the event loop looks at the pipe once.
      for (let turn = 0; turn < 3; turn++) await setImmediate();
      return false;
    })();
    return Promise.race([this.#next.then(() => true), quiet]);
  }
}

/** Leaves the file's own position to the real command. */
function fileSource(offset: number): Source {
  let position = offset;
  // A command may append to the file that it reads.
  const { size } = fstatSync(0);
  return {
    async read(): Promise<Uint8Array | undefined> {
      const buffer = new Uint8Array(PIECE_BYTES);
      try {
        const count = position < size ? readSync(0, buffer, 0, buffer.length, position) : 0;
        position += count;
        return count > 0 ? buffer.subarray(0, count) : undefined;
      } catch {
        // The file was opened for writing only.
        return undefined;
      }
    },
    close(): void {},
  };
}

function offsetOfInput(): number | undefined {
  try {
    return Number(/^pos:\s*(\d+)/.exec(readFileSync("/proc/self/fdinfo/0", "latin1"))?.[1] ?? 0);
  } catch {
    return undefined;
  }
}
