import { assembleCall } from "../../model/assemble-call.ts";
import { decodeLatin1 } from "../../model/bytes.ts";
import { type CallEvent, opensCall } from "../../model/events.ts";
import { type Call, endpointOf, readWhole, requestPieces, withStoredBytes } from "../../model/run.ts";
import type { CallRole } from "../../model/scope.ts";
import { descriptionOf, fullNameOf } from "../../protocols/protocols.ts";

/** Roughly what a frame takes beside its bytes. */
const FRAME_BYTES = 100;

/** A call's redacted events in memory, so that the files of later requests and jobs can have it too. */
export class CapturedCall {
  size = 0;
  readonly #limit: number;
  /** When its own log began, on the clock that all logs share. */
  readonly #origin: number;
  readonly #events: CallEvent[] = [];
  #key: string | undefined;

  constructor(origin: number, limit: number) {
    this.#origin = origin;
    this.#limit = limit;
  }

  /** False once it has outgrown its limit. Only its first event is then left. */
  get isWhole(): boolean {
    return this.size <= this.#limit;
  }

  /** No HTTP call is routine, so this saves assembling one to ask its protocol. */
  get mayBeRoutine(): boolean {
    return this.#events[0]?.kind === "open";
  }

  get endpoint(): string | undefined {
    return endpointOf(this.call().request);
  }

  /** The same for two calls that ask the same. Ask once the request is whole. */
  get key(): string {
    if (this.#key !== undefined) return this.#key;
    const call = this.call();
    const question = descriptionOf(call).question?.(call) ?? decodeLatin1(readWhole(requestPieces(call)));
    this.#key = `${endpointOf(call.request)} ${fullNameOf(call)} ${question}`;
    return this.#key;
  }

  add(event: CallEvent): void {
    this.size += FRAME_BYTES + ("bytes" in event ? event.bytes.length : 0);
    if (!this.isWhole) this.#events.length = 1;
    // A piece may be a view of a much larger buffer, which would then stay in memory too.
    else this.#events.push("bytes" in event ? { ...event, bytes: new Uint8Array(event.bytes) } : event);
  }

  call(): Call {
    return assembleCall(this.#events.map(withStoredBytes));
  }

  /** Its events for a log that began at `origin`. */
  eventsAs(call: number, role: CallRole, origin: number): CallEvent[] {
    return this.#events.map((event) => ({
      ...event,
      call,
      time: event.time + this.#origin - origin,
      ...(opensCall(event) && { role }),
    }));
  }
}
