import type { CallQueue } from "../../../match/call-queue.ts";
import { type ByteCall, durationOf } from "../../../model/run.ts";
import type { FinderSettings } from "../../answering.ts";
import { headerText } from "../head.ts";
import { haveSameRows } from "./histories.ts";

/**
 * Where two tasks ask the same statement at once and get other answers, nothing on the wire says which task is which.
 * Each may get the other's answer on replay, and then diverge though the program is unchanged. This gives a hint of that.
 */
export class Twins {
  #onHint: FinderSettings["onHint"];

  constructor({ onHint }: FinderSettings) {
    this.#onHint = onHint;
  }

  /** `call` has just been given out, from one of these queues. */
  take(call: ByteCall, queues: readonly CallQueue<ByteCall>[]): void {
    const twin = this.#onHint && queues.map(({ next }) => next).find((next) => next && areTwins(call, next));
    if (!twin) return;
    this.#onHint?.(
      `calls ${call.seq} and ${twin.seq} asked the same at once and got other answers, so two tasks may now have each other's; if so, make each task's statement its own, as with a comment`,
    );
    this.#onHint = undefined;
  }
}

function areTwins(one: ByteCall, other: ByteCall): boolean {
  const endOf = (call: ByteCall): number => call.request.time + durationOf(call);
  const overlap = other.request.time <= endOf(one) && one.request.time <= endOf(other);
  const isApart = headerText(one.request, "connection") !== headerText(other.request, "connection");
  return overlap && isApart && !haveSameRows(one, other);
}
