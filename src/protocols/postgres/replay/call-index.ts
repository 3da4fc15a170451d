import type { IHasher } from "hash-wasm";
import { CallQueue } from "../../../match/call-queue.ts";
import type { ByteCall, Call } from "../../../model/run.ts";
import { kindOf } from "../head.ts";
import { requestOf } from "../request.ts";
import { type Asked, hasGaps, type RequestReader, withGapsOf } from "./request-reader.ts";

/** A longer key is kept as its digest. */
const LONGEST_KEY = 512;

/** Recorded calls by their requests. With `inContext`, a request includes its transaction's beginning and its settings. */
export class CallIndex {
  readonly #reader: RequestReader;
  readonly #hasher: IHasher;
  readonly #inContext: boolean;
  readonly #keys = new Map<ByteCall, string>();
  readonly #byKey = new Map<string, CallQueue<ByteCall>>();
  /** One call for each key that has a gap. */
  readonly #withGaps: ByteCall[] = [];

  constructor(
    calls: readonly ByteCall[],
    used: ReadonlySet<Call>,
    reader: RequestReader,
    hasher: IHasher,
    inContext: boolean,
  ) {
    this.#reader = reader;
    this.#hasher = hasher;
    this.#inContext = inContext;
    for (const call of calls) {
      const asked = readCall(reader, call);
      const key = this.#keyFor(asked);
      const queue = this.#byKey.get(key) ?? new CallQueue<ByteCall>(used);
      if (queue.calls.push(call) === 1 && hasGaps(asked)) this.#withGaps.push(call);
      this.#byKey.set(key, queue);
      this.#keys.set(call, key);
    }
  }

  keyOf(call: ByteCall): string | undefined {
    return this.#keys.get(call);
  }

  /** The queues of the calls that have this request. There is more than one only where gaps hide what differs. */
  queuesFor(live: Asked): CallQueue<ByteCall>[] {
    const keys = new Set([this.#keyFor(live)]);
    for (const call of this.#withGaps) {
      if (kindOf(call.request) !== kindOf(live.head)) continue;
      const key = this.#keyFor(withGapsOf(readCall(this.#reader, call), live));
      if (key === this.#keys.get(call)) keys.add(key);
    }
    return [...keys].flatMap((key) => this.#byKey.get(key) ?? []);
  }

  #keyFor(asked: Asked): string {
    const key = this.#reader.key(asked, this.#inContext);
    return key.length > LONGEST_KEY ? this.#hasher.init().update(key).digest() : key;
  }
}

export function readCall(reader: RequestReader, call: ByteCall): Asked {
  return reader.read(call.request, requestOf(call));
}
