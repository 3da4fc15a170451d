import { nameOf } from "../match/describe-divergence.ts";
import { commonPrefixLength } from "../model/bytes.ts";
import type { CallEvent, FailureEvent } from "../model/events.ts";
import type { Channel, Part } from "../model/exchange.ts";
import type { DivergenceFacts } from "../model/report.ts";
import { type Call, type StoredBytes, sideOf } from "../model/run.ts";
import { within } from "../model/waiting.ts";
import type { ProgramInput } from "./program-input.ts";
import type { Timeline } from "./timeline.ts";

type Event = CallEvent<StoredBytes>;

export interface Playback {
  readonly call: Call;
  readonly input: ProgramInput;
  readonly program: Channel;
  readonly timeline: Timeline;
  readonly recordedPace: boolean;
  /** The request's body has been matched already. */
  readonly matchedWhole: boolean;
  /** "100 Continue" has been sent already. */
  readonly continued: boolean;
}

/** How much longer than recorded a program may take to give up before that is a divergence. */
const GIVE_UP_GRACE_MS = 10_000;

export function giveUpDeadline(call: Call, { time }: FailureEvent): number {
  return 2 * (time - call.request.time) + GIVE_UP_GRACE_MS;
}

/** Acts the server's part in one recorded call, and holds the program to its own. */
export class Player {
  /** Whether the final response has begun. */
  answered = false;
  readonly #playback: Playback;
  #bodyMatched: boolean;
  #requestOffset = 0;
  #unsent: Part[] = [];
  #chunkRest = 0;
  /** The program's latest step, from which recorded gaps are measured. */
  #anchor: { readonly recorded: number; readonly real: number };

  constructor(playback: Playback) {
    this.#playback = playback;
    this.#bodyMatched = playback.matchedWhole;
    this.#anchor = { recorded: playback.call.request.time, real: performance.now() };
  }

  /** Stops at the first divergence, and returns it. */
  async play(): Promise<DivergenceFacts | undefined> {
    const { call, input, timeline } = this.#playback;
    for (const [index, event] of call.events.entries()) {
      if (event.kind === "request") continue;
      if (sideOf(event) === "response") {
        await this.#send(event, index);
        continue;
      }
      const divergence = await this.#expect(event);
      if (divergence) return divergence;
      timeline.pass(event);
      this.#anchor = { recorded: event.time, real: performance.now() };
    }
    return call.finished || input.gone ? undefined : { kind: "no-answer", call: nameOf(call), cause: "unfinished" };
  }

  async #send(event: Event, index: number): Promise<void> {
    const { call, program, timeline, recordedPace, continued } = this.#playback;
    if (this.#unsent.length === 0) {
      if (recordedPace)
        await timeline.sleep(event.time - this.#anchor.recorded - (performance.now() - this.#anchor.real));
      await timeline.turn(call, event);
    }
    if (!(continued && event.kind === "response" && event.status === 100))
      this.#unsent.push(this.#partOf(event, index));
    timeline.pass(event);
    const following = call.events[index + 1];
    // What arrived together is sent together.
    if (following?.time === event.time && sideOf(following) === "response") return;
    await program.write(this.#unsent.splice(0));
  }

  #partOf(event: Event, index: number): Part {
    if (event.kind === "request") throw new TypeError("a request is not part of an answer");
    if (event.kind === "response") this.answered ||= event === this.#playback.call.response;
    if (event.kind !== "data") return event;
    if (this.#chunkRest === 0) this.#chunkRest = chunkSize(this.#playback.call, index);
    this.#chunkRest -= event.bytes.size;
    return { kind: "data", bytes: event.bytes.read(), rest: this.#chunkRest };
  }

  async #expect(event: Event): Promise<DivergenceFacts | undefined> {
    const { call, input } = this.#playback;
    if (event.kind === "failure") {
      const left = await within(giveUpDeadline(call, event), input.drain());
      return left ? undefined : { kind: "no-answer", call: nameOf(call), cause: "gave-up" };
    }
    if (this.#bodyMatched) {
      this.#bodyMatched = event.kind !== "end";
      return undefined;
    }
    const same =
      event.kind === "data" ? await this.#receive(event.bytes.read()) : (await input.next())?.kind !== "data";
    return same ? undefined : { kind: "changed-stream", call: nameOf(call), offset: this.#requestOffset };
  }

  /** Whether the program's next bytes are these. */
  async #receive(recorded: Uint8Array): Promise<boolean> {
    const { call, input } = this.#playback;
    for (let expected = recorded; expected.length > 0; ) {
      const part = await input.next();
      // How far an upload gets before it is broken off is a matter of timing.
      if (!part) return !call.events.some((event) => event.kind === "end" && event.side === "request");
      if (part.kind !== "data") return false;
      const same = commonPrefixLength(part.bytes, expected);
      this.#requestOffset += same;
      if (same < Math.min(part.bytes.length, expected.length)) return false;
      if (same < part.bytes.length) input.putBack({ kind: "data", bytes: part.bytes.subarray(same) });
      expected = expected.subarray(same);
    }
    return true;
  }
}

/** The size of the server's chunk that starts with this event. One that was cut short keeps the size it announced. */
function chunkSize(call: Call, start: number): number {
  let [size, rest] = [0, 0];
  for (let index = start; index < call.events.length; index++) {
    const event = call.events[index];
    if (event?.kind === "end" && event.side === "response") return size;
    if (event?.kind !== "data" || event.side !== "response") continue;
    size += event.bytes.size;
    rest = event.rest ?? 0;
    if (rest === 0) break;
  }
  return size + rest;
}
