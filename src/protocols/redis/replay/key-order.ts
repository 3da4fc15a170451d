import { type ByteCall, durationOf } from "../../../model/run.ts";
import { shortened } from "../../../model/wording.ts";
import { commandName, firstKey, mayWrite } from "../command-table.ts";
import { factsOf } from "../head.ts";
import type { Question } from "../question.ts";
import { spellWord } from "../spelling.ts";

const MOST_NOTES = 3;

/**
 * Threads may reach a key in another order than when recorded, so that is no divergence. But it may as well be a change
 * to the program, after which a real server would have answered otherwise, so it gets a note.
 */
export class KeyOrder {
  readonly #onNote: (note: string) => void;
  /** Of the calls that were given out for each key, the one that was recorded last, and the write that was. */
  readonly #latest = new Map<string, { any: ByteCall; write: ByteCall | undefined }>();
  readonly #noted = new Set<string>();

  constructor(onNote: (note: string) => void) {
    this.#onNote = onNote;
  }

  take(call: ByteCall, { commands }: Question): void {
    const { database, isQueued } = factsOf(call.request);
    // A queued command runs with its transaction's `EXEC`, whose question holds it again.
    for (const words of isQueued ? [] : commands) {
      const key = firstKey(words);
      if (key === undefined || commandName(words) === "WATCH") continue;
      const [id, isWrite] = [`${call.request.endpoint} ${database} ${key}`, mayWrite(commandName(words))];
      const latest = this.#latest.get(id) ?? { any: call, write: undefined };
      this.#latest.set(id, latest);
      const other = isWrite ? latest.any : latest.write;
      if (other && call.request.time + durationOf(call) < other.request.time) this.#note(id, key, call, other);
      if (call.seq > latest.any.seq) latest.any = call;
      if (isWrite && call.seq > (latest.write?.seq ?? 0)) latest.write = call;
    }
  }

  #note(id: string, key: string, earlier: ByteCall, later: ByteCall): void {
    if (this.#noted.size === MOST_NOTES || this.#noted.has(id)) return;
    this.#noted.add(id);
    const swap = `calls ${earlier.seq} and ${later.seq} came in the other order`;
    this.#onNote(
      `${swap}, and one of them writes the key ${shortened(spellWord(key), 60)} that both use (--strict fails on that)`,
    );
  }
}
