import type { Clock } from "../model/clock.ts";
import type { CallEvent } from "../model/events.ts";
import { type Call, type Run, type StoredBytes, sideOf } from "../model/run.ts";
import { type Deferred, deferred } from "../model/waiting.ts";
import { PendingPositions } from "./pending-positions.ts";

type Event = CallEvent<StoredBytes>;

/** How long an answer waits for the program, beyond the time that it took when recorded. */
const PATIENCE_MS = 2000;
const LONGEST_WAIT_MS = 10_000;
/** How much longer than twice the recorded time the program may take over a step of its own. */
const GRACE_MS = 10_000;
/** How long a lasting call waits for other calls once the program is closing it. MCP's SDKs kill a server after two seconds. */
const CLOSING_MS = 1000;
/** While this many events pass in each wait, the program is sending a long pipeline, and hasn't left anything out yet. */
const FLOWING_EVENTS = 1000;
/**
 * Once a pool has handed its connections to other tasks, many answers wait for a call that needs their own connection.
 * So after one wait has run out, a pooled call has only this much patience.
 */
const POOLED_PATIENCE_MS = 10;
/** Answers sent back to back can be noticed in either order. They are kept apart as recorded, up to this much. */
const SEPARATION_MS = 40;

/**
 * Keeps calls that overlapped in their recorded order. An event of a call waits for everything that happened in other
 * calls since that call began. The recording itself shows that unchanged code can get there; changed code may not,
 * so every wait is bounded.
 */
export class Timeline {
  /** Set once a wait has run out. */
  lostOrder = false;
  /** Someone is holding the program in a debugger, so how long it takes says nothing. */
  debugging = false;
  readonly clock: Clock;
  readonly #run: Run;
  readonly #events: Run["events"];
  readonly #positions = new Map<object, number>();
  readonly #pending: PendingPositions;
  #passedCount = 0;
  readonly #waiters = new Map<number, Deferred<void>>();
  /** For each call under way, the position before which it has nothing left to wait for. */
  readonly #cursors = new Map<number, number>();
  readonly #untimed = new Set<number>();
  readonly #stopped = deferred();
  readonly #diverged = deferred();
  /** For each call that may prove to be a lasting one. If it has, gives the time at which the program begins to close it. */
  readonly #lasting = new Map<number, () => Promise<number> | undefined>();
  #patient = true;
  #lastAnswer: { readonly event: Event; readonly position: number; readonly sentAt: number } | undefined;

  constructor(run: Run, clock: Clock) {
    this.clock = clock;
    this.#run = run;
    this.#events = inOrderOfHappening(run);
    this.#pending = new PendingPositions(run.events.length);
    for (const [position, event] of this.#events.entries()) {
      this.#positions.set(event, position);
      if (!("call" in event)) this.#pending.pass(position);
    }
  }

  begin(call: Call): void {
    this.#cursors.set(call.seq, this.#positionOf(call.request));
    this.pass(call.request);
  }

  /** For a call that has begun, and that may go on for as long as the program likes. */
  letLast(call: Call, closing: () => Promise<unknown> | undefined): void {
    let closedAt: Promise<number> | undefined;
    this.#lasting.set(call.seq, () => (closedAt ??= closing()?.then(() => this.clock.now())));
  }

  end(call: Call): void {
    this.#lasting.delete(call.seq);
    this.#cursors.delete(call.seq);
    for (const event of call.events) this.#release(this.#positionOf(event));
  }

  /** For a call that may come at any time, and more than once: it waits for no other, and none waits for it. */
  leaveOut(call: Call): void {
    this.#untimed.add(call.seq);
    this.end(call);
  }

  pass(event: Event): void {
    if (this.#untimed.has(event.call)) return;
    const position = this.#positionOf(event);
    if (sideOf(event) === "response") this.#lastAnswer = { event, position, sentAt: this.clock.now() };
    this.#release(position);
  }

  /** After a divergence, the calls that the recording expects are not worth waiting for. */
  stopExpecting(): void {
    this.#patient = false;
    this.#diverged.resolve();
  }

  /** Resolves when it is time to send this event of a call that has begun. */
  async turn(call: Call, event: Event, isPooled = false): Promise<void> {
    if (this.#untimed.has(call.seq)) return;
    const [from, to] = [this.#cursors.get(call.seq) ?? 0, this.#positionOf(event)];
    this.#cursors.set(call.seq, to);
    if (this.#pending.before(to) >= from) {
      const clear = this.#allPassed(from, to, call);
      const closing = this.#lasting.get(call.seq)?.();
      if (closing) await this.#whileLasting(call, event, clear, closing);
      const isPatient = this.#patient && !closing;
      const extra = (): number => (isPooled && this.lostOrder ? POOLED_PATIENCE_MS : PATIENCE_MS);
      const patience = isPatient ? Math.min(extra() + event.time - call.request.time, LONGEST_WAIT_MS) : 0;
      if (!(await this.#waitWhileFlowing(patience, clear))) {
        this.lostOrder = true;
        // First give up on the program alone, so that the answers held back with this one still go in order.
        this.#giveUp(from, to, (other) => sideOf(other) === "request" || !this.#cursors.has(other.call));
        if (!(await this.#waitWhileFlowing(extra(), clear))) this.#giveUp(from, to, () => true);
      }
    }
    const last = this.#lastAnswer;
    if (
      !last ||
      event.kind === "message" ||
      (event.kind === "data" && event !== lastDataOf(call)) ||
      last.position < this.#positionOf(call.request)
    )
      return;
    if (last.event.call === call.seq && event.kind !== "failure") return;
    await this.sleep(Math.min(event.time - last.event.time, SEPARATION_MS) - (this.clock.now() - last.sentAt));
  }

  async #waitWhileFlowing(patience: number, clear: Promise<void>): Promise<boolean> {
    for (;;) {
      const before = this.#passedCount;
      if (await this.clock.within(patience, clear)) return true;
      if (patience === 0 || this.#passedCount - before < FLOWING_EVENTS) return false;
    }
  }

  /**
   * A lasting call spans whole stretches of the run, so its next event may be far off, and must not come early: it may be
   * a server's crash. But a program that closes the call has gone past whatever it left out.
   */
  async #whileLasting(call: Call, event: Event, clear: Promise<void>, closing: Promise<number>): Promise<void> {
    const closed = call.events.findLast((other) => other.kind === "end" && other.side === "request") ?? event;
    const leaving = Math.min(CLOSING_MS + Math.max(0, event.time - closed.time), LONGEST_WAIT_MS);
    const over = deferred();
    const upTo = (milliseconds: number): Promise<boolean> => this.clock.within(milliseconds, over.promise);
    const limits = [
      closing.then((time) => upTo(time + leaving - this.clock.now())),
      this.#diverged.promise.then(() => upTo(PATIENCE_MS)),
    ];
    await this.allowFor(
      event.time - call.request.time,
      Promise.race([clear, ...limits]).then(() => {}),
    );
    over.resolve();
  }

  /** Resolves when the calls' events between these positions in the run have passed. */
  allPassed(from: number, to: number): Promise<void> {
    const placeOf = (position: number): number => this.#positions.get(this.#run.events[position] ?? {}) ?? position;
    return this.#allPassed(placeOf(from), placeOf(to));
  }

  async #allPassed(from: number, to: number, own?: Call): Promise<void> {
    for (let position = this.#pending.before(to); position >= from; position = this.#pending.before(position)) {
      const event = this.#events[position];
      if (event && "call" in event && event.call === own?.seq) continue;
      const waiter = this.#waiters.get(position) ?? deferred();
      this.#waiters.set(position, waiter);
      await waiter.promise;
    }
  }

  /** Whether the program takes a step in good time, given how long that took when recorded. */
  async allowFor(recordedMs: number, step: Promise<void>): Promise<boolean> {
    if (await this.clock.within(2 * recordedMs + GRACE_MS, step)) return true;
    if (this.debugging) await step;
    return this.debugging;
  }

  /** Cut short when the replay stops, so that no timer outlives it. */
  async sleep(milliseconds: number): Promise<void> {
    if (milliseconds >= 1) await this.clock.within(milliseconds, this.#stopped.promise);
  }

  stop(): void {
    this.#stopped.resolve();
    this.#pending.passAll();
    for (const waiter of this.#waiters.values()) waiter.resolve();
  }

  #giveUp(from: number, to: number, isLost: (event: Event) => boolean): void {
    const lost: number[] = [];
    for (let position = this.#pending.before(to); position >= from; position = this.#pending.before(position)) {
      const event = this.#events[position];
      if (event && "call" in event && isLost(event)) lost.push(position);
    }
    for (const position of lost.reverse()) this.#release(position);
  }

  #release(position: number): void {
    this.#pending.pass(position);
    this.#passedCount++;
    this.#waiters.get(position)?.resolve();
    this.#waiters.delete(position);
  }

  #positionOf(event: Event): number {
    return this.#positions.get(event) ?? 0;
  }
}

/** A body of known length is whole with its last byte, before any `end` is sent. */
function lastDataOf(call: Call): Event | undefined {
  return call.events.findLast((event) => event.kind === "data");
}

/** Data that was held back to be checked for secrets is late in the file, but has the time at which it travelled. */
function inOrderOfHappening({ events }: Run): Run["events"] {
  const lastInCall = new Map<number, number>();
  let latest = 0;
  const timed = events.map((event) => {
    latest = Math.max(latest, event.time);
    const time = event.kind === "data" ? Math.max(event.time, lastInCall.get(event.call) ?? 0) : latest;
    if ("call" in event) lastInCall.set(event.call, time);
    return { event, time };
  });
  return timed.sort((a, b) => a.time - b.time).map(({ event }) => event);
}
