import { concatBytes, decodeUtf8, NO_BYTES } from "../../../model/bytes.ts";
import type { Change } from "../../../model/change.ts";
import type { Clock } from "../../../model/clock.ts";
import type { CallEvent } from "../../../model/events.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import type { DivergenceFacts, RecordedCallName } from "../../../model/report.ts";
import { type ByteCall, type StoredBytes, sideOf } from "../../../model/run.ts";
import type { InTime, Script } from "../../answering.ts";
import { nameOfCommand } from "../description.ts";
import { memberChanges } from "../reading.ts";
import { endingIn, partsOf, storedFrames } from "../steps.ts";
import { type LiveInput, REST_MS, STRETCH_BYTES, type Stretch } from "./live-input.ts";
import { inputIn, isInput, RecordedInput } from "./recorded-input.ts";

type Event = CallEvent<StoredBytes>;
type Checked = Promise<DivergenceFacts | undefined>;

/** A recorded call, and the command that it has been given to. */
export interface Playing {
  readonly call: ByteCall;
  readonly live: LiveInput;
  readonly clock: Clock;
  breakOff(why: string): Part[];
}

/** Gives a command's output back, each piece only after the input and the signals that came before it. */
export class CommandScript implements Script {
  readonly matchedWhole = true;
  readonly breakOff: Playing["breakOff"];
  readonly #playing: Playing;
  readonly #program: Pick<Channel, "write">;
  readonly #recorded: RecordedInput;
  readonly #forgive: ((changes: Change[]) => void) | undefined;
  readonly #following: ReadonlyMap<Event, Event | undefined>;
  /** Output that redaction held back, and that the file therefore has after input which it came before. */
  readonly #late: Set<Event>;
  readonly #sentEarly = new Set<Event>();
  /** Recorded input that hasn't been compared yet. */
  #expected: Uint8Array = NO_BYTES;
  #offset = 0;

  /** With `forgive`, other input is told to that, and answered all the same. */
  constructor(playing: Playing, program: Pick<Channel, "write">, forgive?: (changes: Change[]) => void) {
    const { events } = playing.call;
    this.breakOff = playing.breakOff;
    this.#playing = playing;
    this.#program = program;
    this.#recorded = new RecordedInput(playing.call);
    this.#forgive = forgive;
    this.#following = new Map(events.map((event, index) => [event, events[index + 1]]));
    let latestInput = 0;
    this.#late = new Set(
      events.filter((event) => {
        if (sideOf(event) === "request") latestInput = Math.max(latestInput, event.time);
        return event.kind === "data" && event.side === "response" && event.time < latestInput;
      }),
    );
  }

  partsFor(event: Event): Part[] {
    this.#late.delete(event);
    if (event.kind === "end" || event.kind === "failure") return [event];
    if (this.#sentEarly.has(event)) return [];
    // A file may come from anyone, and must not be able to give the stand-in orders.
    return storedFrames(event).flatMap((frame) =>
      ["stdout", "stderr", "closed"].includes(frame.kind) || endingIn(frame) ? partsOf(frame) : [],
    );
  }

  async check(event: Event, inTime: InTime): Checked {
    if (event.time > this.#recorded.endedAt) return event.kind === "end" ? this.#expectNoMore(inTime) : undefined;
    await this.#sendLateOutput(event);
    if (event.kind === "failure") return this.#expectKill(inTime);
    const signal = storedFrames(event).find(({ kind }) => kind === "signal");
    if (signal) return this.#expectSignal(decodeUtf8(signal.bytes), inTime);
    this.#expected = concatBytes([this.#expected, ...inputIn(event)]);
    const next = this.#following.get(event);
    const goesOn = event.kind === "data" && next && next.time <= this.#recorded.endedAt && isInput(next);
    if (goesOn && this.#expected.length < STRETCH_BYTES) return undefined;
    return this.#expect({ bytes: this.#expected, next: this.#recorded.after(event) }, inTime);
  }

  async #sendLateOutput({ time }: Event): Promise<void> {
    for (const event of this.#late) {
      if (event.time >= time) break;
      const parts = this.partsFor(event);
      this.#sentEarly.add(event);
      await this.#program.write(parts);
    }
  }

  async #expect(stretch: Stretch, inTime: InTime): Checked {
    const { live, clock } = this.#playing;
    for (let isPatient = true; isPatient; ) {
      await live.catchUp();
      const judgement = live.judge(stretch);
      if (typeof judgement === "object") {
        this.#expected = stretch.bytes.subarray(judgement.recorded);
        this.#offset += judgement.live;
        live.drop(judgement.live);
        return undefined;
      }
      if (judgement === "differs") break;
      const more = live.source.more();
      isPatient = await (judgement === "unsent" ? inTime(more) : clock.within(REST_MS, more));
    }
    const changes = live.changesFrom(stretch.bytes);
    return this.#differs(changes.length > 0 ? changes : changeIn("end of stdin", "closed", "left open"));
  }

  async #expectSignal(signal: string, inTime: InTime): Checked {
    const { call, live } = this.#playing;
    await live.catchUp();
    while (live.signals.length === 0 && !live.source.gone && (await inTime(live.source.more()))) {
      await live.catchUp();
      if (!this.#recorded.isComplete && live.bytes.length > 8 * STRETCH_BYTES) live.drop(live.bytes.length);
    }
    const sent = live.signals.shift() ?? "none";
    // A stand-in that is killed right after a signal may not live to report it.
    const isOvertaken = sent === "none" && live.source.gone && call.failure !== undefined;
    return sent === signal || isOvertaken ? undefined : this.#differs(changeIn("signal", signal, sent));
  }

  /** The recorded command was killed, or was still running when the program ended. */
  async #expectKill(inTime: InTime): Checked {
    const { live } = this.#playing;
    do {
      await live.catchUp();
      const changes = this.#recorded.isComplete ? live.changesFrom(this.#expected) : [];
      const divergence = changes.length > 0 ? this.#differs(changes) : undefined;
      if (divergence || live.source.gone) return divergence;
      live.drop(live.bytes.length);
    } while (await inTime(live.source.more()));
    return { kind: "no-answer", call: this.#name, cause: "gave-up" };
  }

  /** The command has its ending by now, but input that it didn't get when recorded still makes this another run. */
  async #expectNoMore(inTime: InTime): Checked {
    const { live } = this.#playing;
    if (!this.#recorded.isComplete) return undefined;
    await live.catchUp();
    while (!live.isOver && live.bytes.length < STRETCH_BYTES && (await inTime(live.source.more())))
      await live.catchUp();
    const changes = live.changesFrom(this.#expected);
    return changes.length > 0 ? this.#differs(changes) : undefined;
  }

  get #name(): RecordedCallName {
    const { seq, request } = this.#playing.call;
    return { seq, ...nameOfCommand(request) };
  }

  #differs(changes: Change[]): DivergenceFacts | undefined {
    const { live } = this.#playing;
    if (!this.#forgive) return { kind: "changed-stream", call: this.#name, offset: this.#offset, changes };
    this.#forgive(changes);
    this.#expected = NO_BYTES;
    live.drop(live.bytes.length);
    return undefined;
  }
}

export function changeIn(what: string, recorded: string, live: string): Change[] {
  return memberChanges(recorded, live).map((change) => ({ ...change, path: what }));
}
