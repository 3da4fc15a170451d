import type { IHasher } from "hash-wasm";
import type { ByteCall, Call } from "../../../model/run.ts";
import { SERVER } from "../../../wire/postgres/messages.ts";
import { kindOf } from "../head.ts";
import { answerMessages, hasFailed, outcomeOf, SKIPPED } from "../outcome.ts";
import { requestOf } from "../request.ts";
import { CallIndex, readCall } from "./call-index.ts";
import type { Asked, RequestReader } from "./request-reader.ts";

/** Of the recorded answers to one request, no more than this many are tried. */
const MOST_TRIED = 32;

/**
 * The calls whose requests are routine. One that succeeded answers any number of requests. One that failed is an
 * ordinary call, since the program acted on that, and is given out once, when its time has come.
 */
export class RoutineCalls {
  readonly #reader: RequestReader;
  readonly #used: ReadonlySet<Call>;
  readonly #succeeded: CallIndex;
  readonly #failed: CallIndex;
  /** For each call that failed, the expected call before it. */
  readonly #before = new Map<ByteCall, ByteCall | undefined>();

  /** `expected` are all the calls that a replay waits for, in order. */
  constructor(
    routine: readonly ByteCall[],
    expected: readonly ByteCall[],
    used: ReadonlySet<Call>,
    reader: RequestReader,
    hasher: IHasher,
  ) {
    const isAnswered = (call: ByteCall): boolean =>
      call.finished && !call.failure && outcomeOf(call).tag !== SKIPPED.tag;
    const failed = new Set(routine.filter(hasFailed));
    this.#reader = reader;
    this.#used = used;
    this.#succeeded = new CallIndex(
      routine.filter((call) => !failed.has(call) && isAnswered(call)),
      used,
      reader,
      hasher,
      false,
    );
    this.#failed = new CallIndex([...failed], used, reader, hasher, false);
    for (const [index, call] of expected.entries()) if (failed.has(call)) this.#before.set(call, expected[index - 1]);
  }

  /** The failure that this request is to meet. With `isOnlyAnswer`, there is no other way of answering it. */
  failureFor(live: Asked, isOnlyAnswer: boolean): ByteCall | undefined {
    for (const call of this.#failed.queuesFor(live).flatMap((queue) => [...queue.unused()])) {
      const [before, recorded] = [this.#before.get(call), readCall(this.#reader, call)];
      // A statement that was bound may have failed for its values.
      const isSame = !recorded.request.binding || valuesOf(this.#reader, recorded) === valuesOf(this.#reader, live);
      if (isSame && (isOnlyAnswer || !before || this.#used.has(before))) return call;
    }
    return undefined;
  }

  /** The answer of about the time that the replay has come to, since a table may have been altered in between. */
  successFor(live: Asked, nextSeq: number): ByteCall | undefined {
    const calls = this.#succeeded.queuesFor(live)[0]?.calls ?? [];
    const end = Math.max(countBefore(calls, nextSeq), 1);
    const nearby = [
      ...calls.slice(Math.max(end - MOST_TRIED, 0), end).reverse(),
      ...calls.slice(end, end + MOST_TRIED),
    ];
    const context = this.#reader.key(live);
    let fallback: ByteCall | undefined;
    for (const call of nearby) {
      if (!serves(call, live)) continue;
      if (this.#reader.key(readCall(this.#reader, call)) === context) return call;
      fallback ??= call;
    }
    return fallback;
  }
}

function valuesOf(reader: RequestReader, asked: Asked): string {
  return JSON.stringify([...reader.content(asked)].filter(([name]) => name.startsWith("$")));
}

function countBefore(calls: readonly ByteCall[], seq: number): number {
  let [low, high] = [0, calls.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((calls[middle]?.seq ?? 0) < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Whether a recorded `prepare` call has the descriptions that the request asks for, and for the same types. */
function serves(call: ByteCall, { head, request }: Asked): boolean {
  if (kindOf(head) !== "prepare") return true;
  const recorded = requestOf(call).types ?? [];
  if (request.types?.some((type, index) => type !== 0 && recorded[index] && type !== recorded[index])) return false;
  const types = new Set(Array.from(answerMessages(call), ({ type }) => type));
  const hasColumns = types.has(SERVER.rowDescription) || types.has(SERVER.noData);
  return hasColumns && (request.binding !== undefined || types.has(SERVER.parameterDescription));
}
