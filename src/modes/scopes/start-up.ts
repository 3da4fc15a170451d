import { requestLine } from "../../model/report.ts";
import { nameOf } from "../../protocols/protocols.ts";
import type { CapturedCall } from "./captured-call.ts";

/** Every kept file gets a copy, so these bound what each costs. */
export const START_UP_BYTES = 8 * 1024 * 1024;
const VALUE_BYTES = 256 * 1024;
const MOST_CALLS = 1000;
/** A program may poll for hours before its first request comes. */
const MOST_REPEATS = 4;

/** What a program, or one of its workers, did before its first request or job. */
export class StartUp {
  readonly values: Uint8Array[] = [];
  /** Set once a first request or job has begun. */
  isOver = false;
  /** The first call that there was no room for. */
  lacks: string | undefined;
  readonly #calls = new Set<CapturedCall>();
  readonly #repeats = new Map<string, number>();
  #size = 0;
  #valueSize = 0;

  get calls(): CapturedCall[] {
    for (const call of this.#calls) if (!call.isWhole) this.#leaveOut(call);
    return [...this.#calls];
  }

  begin(call: CapturedCall): void {
    if (this.#calls.size < MOST_CALLS) this.#calls.add(call);
    else this.#leaveOut(call);
  }

  end(call: CapturedCall): void {
    if (!this.#calls.has(call)) return;
    const repeats = this.#repeats.get(call.key) ?? 0;
    if (!call.isWhole || this.#size + call.size > START_UP_BYTES) this.#leaveOut(call);
    else if (repeats === MOST_REPEATS) this.#calls.delete(call);
    else {
      this.#repeats.set(call.key, repeats + 1);
      this.#size += call.size;
    }
  }

  addValues(lines: Uint8Array): void {
    this.#valueSize += lines.length;
    if (!this.isOver && this.#valueSize <= VALUE_BYTES) this.values.push(lines);
  }

  #leaveOut(call: CapturedCall): void {
    this.#calls.delete(call);
    this.lacks ??= requestLine(nameOf(call.call()));
  }
}
