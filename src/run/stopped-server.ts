// SIGTERM is how a server is meant to end, but it is also how a hung agent is got rid of. What tells them apart is what
// the program was waiting for: a server waits for clients, and not for an answer.
import { parseEndpoint } from "../model/address.ts";
import type { Ending } from "../model/events.ts";
import type { Program, SocketOwners } from "../model/processes.ts";
import { within } from "../model/waiting.ts";
import type { Recorder } from "../modes/recorder.ts";

/** How a shell or the JVM reports SIGTERM. */
const TERMINATED_STATUS = 143;
const [FIRST_LOOK_MS, LONGEST_PAUSE_MS] = [1000, 60_000];
/** A signal to the whole process group may end the program, and so its calls, just before it reaches us. */
const SIGNAL_LAG_MS = 250;

/** Follows a program that is being recorded, to say in the end whether it was a server that was stopped. */
export class ServerWatch {
  readonly #owners: SocketOwners | undefined;
  readonly #log: { readonly recorder: Recorder; now(): number };
  #pid: number | undefined;
  #isListening = false;
  /** When the first SIGTERM came, in the log's time. */
  #signalled: number | undefined;

  constructor(owners: SocketOwners | undefined, log: { readonly recorder: Recorder; now(): number }) {
    this.#owners = owners;
    this.#log = log;
  }

  /** Looks now and then, since a signal that doesn't pass through us leaves no time to look. */
  async follow({ pid, ended }: Program): Promise<void> {
    this.#pid = pid;
    for (let pause = FIRST_LOOK_MS; !(await within(pause, ended)); pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      if (this.#signalled !== undefined) return;
      this.#look();
    }
  }

  /** Call it before the program gets the signal. */
  onSignal(name: string): void {
    if (name !== "SIGTERM" || this.#signalled !== undefined) return;
    this.#signalled = this.#log.now();
    if (!this.#isListening) this.#look();
  }

  get sawSignal(): boolean {
    return this.#signalled !== undefined;
  }

  wasStopped({ code, signal }: Ending): boolean {
    if (!this.#isListening || (signal !== "SIGTERM" && code !== TERMINATED_STATUS)) return false;
    return !this.#log.recorder.lackedAnswerSince((this.#signalled ?? this.#log.now()) - SIGNAL_LAG_MS);
  }

  #look(): void {
    try {
      this.#isListening = this.#listensForOthers();
    } catch {
      // We are out of descriptors for the moment, so what the last look found still stands.
    }
  }

  /** A port that the run has called itself belongs to one of its helpers, such as a browser. */
  #listensForOthers(): boolean {
    if (this.#pid === undefined || !this.#owners) return false;
    const { ports, hasUnixSocket } = this.#owners.listening(this.#pid);
    const called = [...this.#log.recorder.unrecorded.values()].flatMap(({ endpoint, reason }) =>
      reason === "own" ? [parseEndpoint(endpoint)?.port] : [],
    );
    return hasUnixSocket || ports.some((port) => !called.includes(port));
  }
}
