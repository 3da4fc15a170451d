import { type Call, durationOf } from "../model/run.ts";

const MOST_NOTES = 3;

/**
 * Threads may reach a key or a table in another order than when recorded, so that is no divergence. But it may as well be
 * a change to the program, after which a real server would have answered otherwise, so it gets a note.
 */
export class UseOrder {
  readonly #notes: SwapNotes;
  /** Of the calls that were given out for each thing, the one that was recorded last, and the write that was. */
  readonly #latest = new Map<string, { any: Call; write: Call | undefined }>();

  /** `verb` says what a write does to the thing. */
  constructor(onNote: (note: string) => void, verb = "writes") {
    this.#notes = new SwapNotes(onNote, verb);
  }

  /** `id` is the same for all calls that use one thing, and `name` says what that is, such as `the table notes`. */
  take(call: Call, id: string, isWrite: boolean, name: () => string): void {
    const latest = this.#latest.get(id) ?? { any: call, write: undefined };
    this.#latest.set(id, latest);
    const other = isWrite ? latest.any : latest.write;
    if (other && endedBefore(call, other)) this.#notes.add(call, other, id, name);
    if (call.seq > latest.any.seq) latest.any = call;
    if (isWrite && call.seq > (latest.write?.seq ?? 0)) latest.write = call;
  }
}

/** Words those notes: one for each thing, and only for the first few things. */
export class SwapNotes {
  readonly #onNote: (note: string) => void;
  readonly #verb: string;
  readonly #noted = new Set<string>();

  constructor(onNote: (note: string) => void, verb: string) {
    this.#onNote = onNote;
    this.#verb = verb;
  }

  add(earlier: Call, later: Call, id: string, name: () => string): void {
    if (this.#noted.size >= MOST_NOTES || this.#noted.has(id)) return;
    this.#noted.add(id);
    const swap = `calls ${earlier.seq} and ${later.seq} came in the other order`;
    this.#onNote(`${swap}, and one of them ${this.#verb} ${name()} that both use (--strict fails on that)`);
  }
}

/** Calls that overlapped when recorded have no order to keep. */
export function endedBefore(call: Call, other: Call): boolean {
  return call.request.time + durationOf(call) < other.request.time;
}
