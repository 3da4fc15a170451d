import type { Scope } from "../../model/scope.ts";
import type { LineOf } from "./journal-line.ts";

type Listener = LineOf<"listening">;

const MOST_LISTENERS = 16;

/** The ports and Unix sockets on which a program serves, such as one for its users and one for metrics. */
export class Listeners {
  readonly #all: Listener[] = [];

  add(listener: Listener): void {
    if (this.#all.length < MOST_LISTENERS && !this.#all.some(({ at }) => at === listener.at)) this.#all.push(listener);
  }

  /** While recording: what the program asked for beside the listener at which a request arrived. */
  beside(listener: string | undefined): string[] {
    const own = this.#all.find(({ at }) => at === listener);
    return own ? this.#all.map(({ asked }) => asked).filter((asked) => asked !== own.asked) : [];
  }

  /** On replay: the one that had the recorded request. */
  recorded({ listener }: Scope): Listener | undefined {
    return this.#all.find(({ asked }) => asked === listener);
  }

  /** On replay: one that may have taken its place, as when the port comes from a variable. */
  substitute({ otherListeners = [] }: Scope): Listener | undefined {
    return this.#all.find(({ asked }) => !otherListeners.includes(asked));
  }
}
