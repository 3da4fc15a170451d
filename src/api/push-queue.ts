import { messageOf } from "../model/errors.ts";
import type { PushedRun } from "../model/stored-runs.ts";
import { deferred, within } from "../model/waiting.ts";
import { counted } from "../model/wording.ts";
import { runtime } from "../runtime/runtime.ts";
import type { Recipients } from "../store/encryption.ts";
import type { Store } from "../store/store.ts";
import { Stores } from "../store/stores.ts";
import { FILES_A_ROUND, pushFiles, recipientsIn } from "./push-files.ts";

/** Runs that end within this time of each other share a page of the catalog. */
const GATHERING_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
/** How long the recorder waits for the store once its program has ended. */
const PATIENCE_MS = 10_000;

export interface PushTally {
  readonly pushed: number;
  readonly last: PushedRun | undefined;
  /** The files that are still only on this machine, and why. */
  readonly waiting: readonly string[];
  readonly cause: string;
}

/**
 * Pushes a recorder's files in the background, while its program runs. The queue holds only their names. A failure of the
 * store is never thrown: the files wait, and are tried again.
 */
export class PushQueue {
  readonly #store: Store;
  readonly #recipients: Recipients | undefined;
  readonly #onWarning: (message: string) => void;
  readonly #stop: AbortController;
  readonly #waiting = new Set<string>();
  readonly #ending = deferred();
  #hasEnded = false;
  #sending: Promise<void> | undefined;
  #failure: string | undefined;
  /** How many files `--max-size` removed while they waited. */
  #gone = 0;
  #pushed = 0;
  #last: PushedRun | undefined;

  private constructor(
    store: Store,
    recipients: Recipients | undefined,
    stop: AbortController,
    onWarning: (message: string) => void,
  ) {
    this.#store = store;
    this.#recipients = recipients;
    this.#stop = stop;
    this.#onWarning = onWarning;
  }

  /** Checks the address and the keys, and asks nothing of the store. */
  static async open(
    address: string,
    encryptTo: readonly string[],
    onWarning: (message: string) => void,
  ): Promise<PushQueue> {
    const stop = new AbortController();
    const store = await new Stores(runtime, { signal: stop.signal }).at(address);
    return new PushQueue(store, await recipientsIn(encryptTo), stop, onWarning);
  }

  add(file: string): void {
    this.#waiting.add(file);
    this.#sending ??= this.#sendAll();
  }

  /** Waits a while for the store, or until `impatience` is aborted. */
  async finish(impatience: AbortSignal): Promise<PushTally> {
    this.#hasEnded = true;
    this.#ending.resolve();
    const interruption = deferred();
    impatience.addEventListener("abort", () => interruption.resolve());
    const isInTime = await within(PATIENCE_MS, Promise.race([this.#sending, interruption.promise]));
    const cause = impatience.aborted
      ? "the wait for the store was interrupted"
      : (isInTime && this.#failure) || `the store took more than ${PATIENCE_MS / 1000} s`;
    this.#stop.abort();
    if (this.#gone > 0) this.#onWarning(`${counted(this.#gone, "run")} had to make room before being pushed`);
    return { pushed: this.#pushed, last: this.#last, waiting: [...this.#waiting], cause };
  }

  async #sendAll(): Promise<void> {
    for (let pause = GATHERING_MS; this.#waiting.size > 0; ) {
      if (this.#failure || this.#waiting.size < FILES_A_ROUND) await within(pause, this.#ending.promise);
      try {
        await this.#sendRound();
        [pause, this.#failure] = [GATHERING_MS, undefined];
      } catch (error) {
        if (!this.#failure && !this.#hasEnded)
          this.#onWarning(`${messageOf(error)}; runs wait on disk, and are tried again`);
        [pause, this.#failure] = [Math.min(2 * pause, LONGEST_PAUSE_MS), messageOf(error)];
        if (this.#hasEnded) break;
      }
    }
    this.#sending = undefined;
  }

  #sendRound(): Promise<void> {
    const files: string[] = [];
    for (const file of this.#waiting) if (files.push(file) === FILES_A_ROUND) break;
    return pushFiles(this.#store, files, {
      recipients: this.#recipients,
      areNew: true,
      signal: this.#stop.signal,
      onWarning: this.#onWarning,
      onError: ({ file, error }) => {
        this.#waiting.delete(file);
        if (runtime.files.kindOf(file)) this.#onWarning(`${file} wasn't pushed: ${error.message}`);
        else this.#gone++;
      },
      onPushed: (run) => {
        this.#waiting.delete(run.file);
        [this.#pushed, this.#last] = [this.#pushed + 1, run];
      },
    });
  }
}
