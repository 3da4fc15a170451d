import type { CallQueue } from "../../../match/call-queue.ts";
import { UseOrder } from "../../../match/use-order.ts";
import { type ByteCall, durationOf } from "../../../model/run.ts";
import { type Deferred, deferred } from "../../../model/waiting.ts";
import { shortened } from "../../../model/wording.ts";
import type { FinderSettings } from "../../answering.ts";
import { commandName, keysOf, mayWrite, subscriptionOf } from "../command-table.ts";
import { factsOf } from "../head.ts";
import type { Question } from "../question.ts";
import { spellWord } from "../spelling.ts";

/** How long a command that came early waits for the one that it has overtaken. */
const PATIENCE_MS = 2000;
/** How many of the calls that a command has overtaken are searched for its key. */
const MOST_SEARCHED = 100;
/** How many of one command's keys are looked at. */
const MOST_KEYS = 100;

interface Use {
  /** Undefined for the database as a whole, which a flush writes and every command with a key reads. */
  readonly key: string | undefined;
  /** The key, with its server and database. */
  readonly id: string;
  readonly isWrite: boolean;
}

/** A command that came early, and whose reply was kept waiting. */
interface Held {
  readonly early: ByteCall;
  readonly overtaken: ByteCall;
  readonly come: Deferred<void>;
  /** Set if the wait ran out. */
  answeredAt?: number;
}

/**
 * Judges a write and another command on its key that have changed places. Threads do that by chance, and then the
 * overtaken command still comes while the early one is kept waiting, so they get a note. If it comes only once the
 * early one has been answered, the program itself has changed its order, and a real server would answer otherwise.
 */
export class KeyOrder {
  readonly #calls: CallQueue<ByteCall>;
  readonly #questionOf: (call: ByteCall) => Question;
  readonly #settings: FinderSettings;
  readonly #notes: UseOrder;
  readonly #recordedUses = new Map<ByteCall, Use[]>();
  #places: ReadonlyMap<ByteCall, number> | undefined;
  #held: Held | undefined;
  #holds: boolean;

  /** `calls` are all that aren't routine. */
  constructor(calls: CallQueue<ByteCall>, questionOf: (call: ByteCall) => Question, settings: FinderSettings) {
    this.#calls = calls;
    this.#questionOf = questionOf;
    this.#settings = settings;
    this.#notes = new UseOrder((note) => settings.onNote?.(note));
    this.#holds = settings.onSwapped !== undefined;
  }

  /** After a miss or a wait in vain, an overtaken command may never come. */
  stopHolding(): void {
    this.#holds = false;
  }

  /** Gives what the call's reply must wait for, if anything. */
  take(call: ByteCall, question: Question): Promise<void> | undefined {
    const [uses, held, { clock, onSwapped }] = [usesOf(call, question), this.#held, this.#settings];
    if (held?.overtaken === call) {
      this.#held = undefined;
      held.come.resolve();
      // One that comes much later may have been waiting for a timer, and not for that answer.
      if (held.answeredAt !== undefined && clock.now() - held.answeredAt < PATIENCE_MS)
        return void onSwapped?.(held.early, call);
    }
    for (const { key, id, isWrite } of uses)
      this.#notes.take(call, id, isWrite, () =>
        key === undefined ? "the database" : `the key ${shortened(spellWord(key), 60)}`,
      );
    const overtaken = this.#holds && !this.#held ? this.#overtakenBy(call, uses) : undefined;
    return overtaken && this.#hold({ early: call, overtaken, come: deferred() });
  }

  async #hold(held: Held): Promise<void> {
    const { clock } = this.#settings;
    this.#held = held;
    if (await clock.within(PATIENCE_MS, held.come.promise)) return;
    held.answeredAt = clock.now();
    this.stopHolding();
  }

  #overtakenBy(call: ByteCall, uses: readonly Use[]): ByteCall | undefined {
    const clashes = (other: Use): boolean =>
      uses.some(({ id, isWrite }) => id === other.id && (isWrite || other.isWrite));
    let searched = 0;
    for (const earlier of this.#calls.unused()) {
      if (earlier.seq > call.seq || searched++ === MOST_SEARCHED) break;
      const others = this.#recordedUses.get(earlier) ?? usesOf(earlier, this.#questionOf(earlier));
      this.#recordedUses.set(earlier, others);
      if (others.some(clashes)) return this.#tookTurns(earlier, call) ? earlier : undefined;
    }
    return undefined;
  }

  /** Whether no two calls overlapped from `first` to `last`, or with those two. If any did, a full pool may be to blame. */
  #tookTurns(first: ByteCall, last: ByteCall): boolean {
    const { calls } = this.#calls;
    this.#places ??= new Map(calls.map((call, at) => [call, at]));
    const [start = 0, end = 0] = [this.#places.get(first), this.#places.get(last)];
    for (let at = Math.max(start - 1, 0); at <= end; at++) {
      const [one, next] = [calls[at], calls[at + 1]];
      if (one && next && overlap(one, next)) return false;
    }
    return true;
  }
}

/** A subscription stays open, and a transaction is sent at once, in a program that does one thing at a time too. */
function overlap(one: ByteCall, next: ByteCall): boolean {
  const { command, isQueued } = factsOf(one.request);
  const isOneTask = isQueued || command === "MULTI" || subscriptionOf(command) !== undefined;
  return !isOneTask && one.request.time + durationOf(one) > next.request.time;
}

function usesOf({ request }: ByteCall, { commands }: Question): Use[] {
  const { database, isQueued } = factsOf(request);
  // A queued command runs with its transaction's `EXEC`, whose question holds it again.
  return (isQueued ? [] : commands).flatMap((words) => {
    const [name, id] = [commandName(words), `${request.endpoint} ${database}`];
    if (name === "FLUSHDB" || name === "FLUSHALL") return [{ key: undefined, id, isWrite: true }];
    const [keys, isWrite] = [name === "WATCH" ? [] : keysOf(words).slice(0, MOST_KEYS), mayWrite(name)];
    const uses: Use[] = keys.map((key) => ({ key, id: `${id} ${key}`, isWrite }));
    return keys.length > 0 ? [...uses, { key: undefined, id, isWrite: false }] : [];
  });
}
