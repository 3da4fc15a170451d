import { closeSync, fstatSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { setTimeout } from "node:timers/promises";
import { writeOffThread } from "../runtime/process/sink.ts";

export type Output = "stdout" | "stderr";

const DESCRIPTORS = { stdout: 1, stderr: 2 } as const;

/** Whether stdout and stderr are one pipe, file or terminal, so that the order of their pieces shows. */
function areOutputsJoined(): boolean {
  const [one, other] = [fstatSync(1, { bigint: true }), fstatSync(2, { bigint: true })];
  return one.ino !== 0n && one.ino === other.ino && one.dev === other.dev;
}

/** Writes to the caller's stdout and stderr. A reader that stops taking one doesn't hold up the other. */
export class CallerOutput {
  /** How many bytes are waiting to be written. */
  waiting = 0;
  readonly isJoined = areOutputsJoined();
  /** Told that nobody reads an output any more. */
  onBroken: (output: Output) => void = () => {};
  readonly #last: Record<Output, Promise<void>> = { stdout: Promise.resolve(), stderr: Promise.resolve() };
  readonly #gone = new Set<Output>();

  write(output: Output, bytes: Uint8Array): void {
    this.waiting += bytes.length;
    this.#then(output, async () => {
      try {
        if (!this.#gone.has(output)) await writeOffThread(DESCRIPTORS[output], bytes);
      } catch {
        this.#gone.add(output);
        this.onBroken(output);
      }
      this.waiting -= bytes.length;
    });
  }

  /** For a command that closes an output and runs on. Deno has no way to do so, and there the output ends with us. */
  close(output: Output): void {
    for (const each of this.isJoined ? (["stdout", "stderr"] as const) : [output]) {
      this.#then(each, async () => {
        this.#gone.add(each);
        closeSync(DESCRIPTORS[each]);
        // This takes the number that has just become free, so that no later file or socket is taken for an output.
        openSync(devNull, "w");
      });
    }
  }

  /** Resolves when all that has been given for this output, or for both, is written. */
  async written(output?: Output): Promise<void> {
    await (output ? this.#last[this.#queueOf(output)] : Promise.all(Object.values(this.#last)));
  }

  /** Resolves once output has been waiting for this long, with none of it taken. */
  async stalled(milliseconds: number): Promise<void> {
    for (let before = 0; before === 0 || this.waiting !== before; await setTimeout(milliseconds)) before = this.waiting;
  }

  #then(output: Output, step: () => Promise<void>): void {
    const queue = this.#queueOf(output);
    this.#last[queue] = this.#last[queue].then(step).catch(() => {});
  }

  #queueOf(output: Output): Output {
    return this.isJoined ? "stdout" : output;
  }
}
