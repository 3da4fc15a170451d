import { commonPrefixLength } from "../model/bytes.ts";
import { type CallEvent, opensCall } from "../model/events.ts";
import type { Channel, Part } from "../model/exchange.ts";
import type { DivergenceFacts } from "../model/report.ts";
import { type Call, type StoredBytes, sideOf } from "../model/run.ts";
import type { Script } from "../protocols/answering.ts";
import type { ProgramInput } from "../protocols/program-input.ts";
import { nameOf } from "../protocols/protocols.ts";
import type { Timeline } from "./timeline.ts";

type Event = CallEvent<StoredBytes>;

/**
 * Lets a fork take over a call that has begun. It is asked about each event, with its recorded time and whether any of the
 * answer has been sent. Once it says yes, the rest of the call is the fork's.
 */
export type Cut = (time: number, isAnswered: boolean) => boolean;

export interface Playback {
  readonly call: Call;
  readonly script: Script;
  readonly input: ProgramInput;
  readonly program: Pick<Channel, "write">;
  /** Its clock is the player's too. */
  readonly timeline: Timeline;
  readonly recordedPace: boolean;
  readonly cut?: Cut | undefined;
  /** Told the recorded time of each step: before a part of the answer is sent, and once the program has taken its own. */
  onStep?(time: number): void;
}

/**
 * Acts the server's part in one recorded call, and holds the program to its own. The player decides when each step
 * comes, for every protocol alike. What a step looks like is the script's business.
 */
export class Player {
  readonly #playback: Playback;
  #bodyMatched: boolean;
  #requestOffset = 0;
  #isAnswered = false;
  #unsent: Part[] = [];
  /** The program's latest step, from which recorded gaps are measured. */
  #anchor: { readonly recorded: number; readonly real: number };

  constructor(playback: Playback) {
    this.#playback = playback;
    this.#bodyMatched = playback.script.matchedWhole;
    this.#anchor = { recorded: playback.call.request.time, real: playback.timeline.clock.now() };
  }

  /** Stops at the first divergence, and returns it. */
  async play(): Promise<DivergenceFacts | undefined> {
    const { call, script, input, program, timeline } = this.#playback;
    if (script.runInstead) {
      // It takes its own time, so no other call waits for it.
      timeline.end(call);
      return script.runInstead();
    }
    for (const [index, event] of call.events.entries()) {
      if (opensCall(event)) continue;
      if (this.#isCutAt(event)) return undefined;
      if (sideOf(event) === "response") {
        await this.#send(event, index);
        if (!script.isOverAfter?.(event)) continue;
        // What is left unplayed may lie past a fork point, from which the call is still to go on.
        this.#isCutAt(call.events.at(-1) ?? event);
        return undefined;
      }
      const inTime = (step: Promise<void>): Promise<boolean> =>
        timeline.allowFor(event.time - this.#anchor.recorded, step);
      const divergence = await (script.check?.(event, inTime) ?? this.#expect(event));
      if (divergence) return this.#isCutAt(event) ? undefined : divergence;
      this.#playback.onStep?.(event.time);
      timeline.pass(event);
      this.#anchor = { recorded: event.time, real: timeline.clock.now() };
    }
    const last = script.afterwards?.();
    if (last?.length) await program.write(last);
    return call.finished || input.gone ? undefined : { kind: "no-answer", call: nameOf(call), cause: "unfinished" };
  }

  #isCutAt({ time }: Event): boolean {
    return this.#unsent.length === 0 && (this.#playback.cut?.(time, this.#isAnswered) ?? false);
  }

  async #send(event: Event, index: number): Promise<void> {
    const { call, script, program, timeline, recordedPace } = this.#playback;
    if (this.#unsent.length === 0) {
      const { recorded, real } = this.#anchor;
      if (recordedPace) await timeline.sleep(event.time - recorded - (timeline.clock.now() - real));
      await timeline.turn(call, event, script.isPooled);
    }
    this.#playback.onStep?.(event.time);
    const parts = script.partsFor(event, index);
    // Awaiting what is already there would let another call's answer in between parts that belong together.
    this.#unsent.push(...(Array.isArray(parts) ? parts : await parts));
    timeline.pass(event);
    const following = call.events[index + 1];
    // What arrived together is sent together.
    if (following?.time === event.time && sideOf(following) === "response") return;
    this.#isAnswered = true;
    await program.write(this.#unsent.splice(0));
  }

  async #expect(event: Event): Promise<DivergenceFacts | undefined> {
    const { call, input, timeline } = this.#playback;
    if (event.kind === "failure") {
      const left = await timeline.allowFor(event.time - call.request.time, input.drain());
      return left ? undefined : { kind: "no-answer", call: nameOf(call), cause: "gave-up" };
    }
    if (this.#bodyMatched) {
      this.#bodyMatched = event.kind !== "end";
      return undefined;
    }
    const same =
      event.kind === "data"
        ? await this.#receive(event.bytes.read())
        : event.kind === "end" && (await input.next())?.kind !== "data";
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
