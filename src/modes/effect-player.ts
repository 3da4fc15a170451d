import { type Effect, effectsOf, FILE_CLOCK_LAG_MS } from "../model/effects.ts";
import type { Call, Run } from "../model/run.ts";
import type { EffectMaker } from "./effect-maker.ts";
import type { Timeline } from "./timeline.ts";

/** A change that came at about the time of the next step is made early only if the program is this slow to take that step. */
const PATIENCE_MS = 1000;

/**
 * Decides when a replay makes again what recorded calls changed in the workspace: before the first step of any call that
 * came after the change. A program may also wait for a file and make no call, so a change that came between two steps is
 * made once as much time has passed as did then.
 */
export class EffectPlayer {
  readonly maker: EffectMaker;
  readonly #timeline: Pick<Timeline, "sleep">;
  readonly #recorded = new Map<number, Effect[]>();
  /** The times of all the steps of all calls, in order. */
  readonly #steps: number[];
  /** Those of the calls that have begun, earliest first. */
  #due: Effect[] = [];
  #reached = -Infinity;

  constructor(run: Run, maker: EffectMaker, timeline: Pick<Timeline, "sleep">) {
    this.maker = maker;
    this.#timeline = timeline;
    for (const effect of effectsOf(run))
      if (!this.#recorded.get(effect.seq)?.push(effect)) this.#recorded.set(effect.seq, [effect]);
    const calls = this.#recorded.size > 0 ? run.calls : [];
    this.#steps = calls.flatMap(({ events }) => events.map(({ time }) => time)).sort((one, other) => one - other);
  }

  begin({ seq, request }: Call): void {
    const own = this.#recorded.get(seq);
    this.#recorded.delete(seq);
    if (own) this.#due = [...this.#due, ...own].sort((one, other) => one.time - other.time);
    this.reach(request.time);
  }

  /** Told the recorded time of each step that the replay takes. */
  reach(time: number): void {
    if ((this.#due[0]?.time ?? Infinity) <= time) this.#make((effect) => effect.time <= time);
    this.#reached = time;
    if (this.#due.length > 0) void this.#waitForNext(time);
  }

  /** Makes the rest of a call's changes. */
  end(call: Call): void {
    if (this.#due.length > 0) this.#make(({ seq }) => seq === call.seq);
  }

  /** Call once the program has ended. */
  finish(): void {
    this.#make(() => true);
    this.stop();
  }

  /** Nothing is changed after this. */
  stop(): void {
    this.#recorded.clear();
    this.#due = [];
  }

  async #waitForNext(step: number): Promise<void> {
    const nextStep = this.#stepAfter(step);
    const waiting = this.#due.filter(({ time, uncertain }) => time <= nextStep + FILE_CLOCK_LAG_MS && !uncertain);
    let waited = step;
    for (const time of new Set(waiting.map((effect) => effect.time))) {
      const isInDoubt = time >= nextStep && waited < nextStep;
      await this.#timeline.sleep(time - waited + (isInDoubt ? PATIENCE_MS : 0));
      if (this.#reached !== step) return;
      waited = time;
      // Today's program may be slower, and still have to write what the command is to find.
      const now = this.#due.filter((effect) => effect.time === time && !effect.uncertain);
      if (!now.every((effect) => this.maker.isAsFound(effect))) return;
      this.#make((effect) => effect.time === time && !effect.uncertain);
    }
  }

  #stepAfter(time: number): number {
    let [low, high] = [0, this.#steps.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#steps[middle] ?? 0) > time) high = middle;
      else low = middle + 1;
    }
    return this.#steps[low] ?? Infinity;
  }

  #make(isDue: (effect: Effect) => boolean): void {
    const effects = this.#due.filter(isDue);
    this.#due = this.#due.filter((effect) => !isDue(effect));
    // One moment after another, because each is compared with what the one before it left.
    for (let from = 0, to = 1; from < effects.length; to++) {
      if (effects[to]?.time === effects[from]?.time && effects[to]?.seq === effects[from]?.seq) continue;
      this.maker.make(effects.slice(from, to));
      from = to;
    }
  }
}
