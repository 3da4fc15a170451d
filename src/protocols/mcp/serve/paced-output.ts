import type { Clock } from "../../../model/clock.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { deferred } from "../../../model/waiting.ts";

/**
 * The TypeScript SDK (1.32) loses a report of progress that it reads in one piece with its request's answer. Whether it
 * does is a race, so the two are kept this far apart, while recording and on replay alike.
 */
const AFTER_PROGRESS_MS = 50;

/** All that a server's process gives the program, in the order in which it is written here. */
export class PacedOutput {
  readonly #program: Channel;
  readonly #clock: Clock;
  /** Set while something is being held back. */
  #held: Promise<void> | undefined;

  constructor(program: Channel, clock: Clock) {
    this.#program = program;
    this.#clock = clock;
  }

  write(parts: readonly Part[]): Promise<void> {
    return this.#held ? this.#held.then(() => this.#program.write(parts)) : this.#program.write(parts);
  }

  /** For a report of progress that has just been written. The result holds back all further output, if it is too soon. */
  noteProgress(): () => void {
    const written = (this.#held ?? Promise.resolve()).then(() => this.#clock.now());
    return () => {
      const held = Promise.all([written, this.#held]).then(async ([time]) => {
        const left = time + AFTER_PROGRESS_MS - this.#clock.now();
        if (left > 0) await this.#clock.within(left, deferred().promise);
      });
      this.#held = held;
      void held.then(() => {
        if (this.#held === held) this.#held = undefined;
      });
    };
  }
}
