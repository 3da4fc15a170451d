import process from "node:process";
import type { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { CommandEnding, CommandStart } from "../model/commands.ts";
import { messageOf } from "../model/errors.ts";
import { deferred, within } from "../model/waiting.ts";
import { errorCode } from "../runtime/error-code.ts";
import { type Frame, textFrame } from "../wire/command-frames.ts";
import type { Output } from "./caller-output.ts";
import { type CommandOutput, type Plumbing, type StartedCommand, startCommand } from "./start-command.ts";
import { startWatchdog } from "./watchdog.ts";

/** An output that stays open for this long after the command's end is held by a process in the background. */
const LINGERING_MS = 100;
/** An output that ends this long before the command does was closed on purpose. */
const CLOSED_EARLY_MS = 100;

/** The real command, as the stand-in's child. */
export class RealCommand {
  /** Resolves once it has exited, and all its own output has been given to `emit`. */
  readonly ended: Promise<CommandEnding>;
  readonly exited = deferred<CommandEnding>();
  /** The outputs that processes in the background still hold. */
  readonly lingering = new Map<Output, number | Readable>();
  readonly #watchdog = process.platform === "win32" ? undefined : startWatchdog();
  readonly #started: Promise<StartedCommand | undefined>;
  readonly #emit: (frame: Frame) => Promise<void>;
  #isRunning = true;
  #leftInput = false;
  #writing = 0;

  constructor(start: CommandStart, plumbing: Plumbing, emit: (frame: Frame) => Promise<void>) {
    this.#emit = emit;
    const fail = async (error: unknown): Promise<undefined> => {
      await emit(textFrame("stderr", `codeinstances: can't start ${start.program}: ${messageOf(error)}\n`));
      this.exited.resolve({ code: errorCode(error) === "ENOENT" ? 127 : 126, signal: null });
      return undefined;
    };
    this.#started = startCommand(start, plumbing).then((started) => {
      const { child } = started;
      child.on("error", fail).on("exit", (code, signal) => this.exited.resolve({ code, signal }));
      if (child.pid !== undefined) this.#watchdog?.watch(child.pid);
      return started;
    }, fail);
    this.ended = this.#follow();
  }

  /** Takes `stdin`, `eof` and `stop`. */
  async take({ kind, bytes }: Frame): Promise<void> {
    const input = (await this.#started)?.input;
    if (kind === "stop") await this.signal("SIGKILL");
    else if (kind === "eof") input?.close();
    else if (kind === "stdin" && input) {
      this.#writing++;
      if (!(await input.write(bytes))) this.#leftInput = true;
      this.#writing--;
    }
  }

  /** Whether a signal that we have just had went to our whole process group, or comes too late to be passed on. */
  async hasHadOrEnded(signal: string): Promise<boolean> {
    return (await this.#watchdog?.hasHad(signal)) || !this.#isRunning;
  }

  async signal(name: string): Promise<void> {
    const pid = (await this.#started)?.child.pid;
    try {
      if (this.#isRunning && pid !== undefined) process.kill(pid, name);
    } catch {
      // It has just ended.
    }
  }

  /** Nobody reads this output any more, which the command learns as it would have: by SIGPIPE. */
  async breakOutput(name: Output): Promise<void> {
    for (const output of (await this.#started)?.outputs ?? []) if (output.name === name) output.source.close();
  }

  async #follow(): Promise<CommandEnding> {
    const { outputs = [], child } = (await this.#started) ?? {};
    const passing = outputs.map((output) => this.#pass(output));
    for (const { terminal } of outputs) if (terminal) process.on("SIGWINCH", () => terminal.resize(child?.pid ?? 0));
    const ending = await this.exited.promise;
    this.#isRunning = false;
    this.#watchdog?.dismiss();
    for (const { terminal } of outputs) terminal?.release();
    await Promise.all(passing);
    const leftInput = this.#leftInput || this.#writing > 0 || undefined;
    return { ...ending, leftInput, outlived: this.lingering.size > 0 || undefined };
  }

  async #pass({ name, source, terminal, reopen }: CommandOutput): Promise<void> {
    let wake = (): void => {};
    void this.exited.promise.then(() => wake());
    for (let patience = LINGERING_MS; ; ) {
      const reading = source.read();
      if (this.#isRunning) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          void reading.then(() => resolve());
        });
      }
      if (!this.#isRunning && !terminal) {
        const began = performance.now();
        const isQuiet = !(await within(patience, reading)) && (await staysPending(reading));
        patience -= performance.now() - began;
        const pipe = isQuiet || patience < -LINGERING_MS * 10 ? reopen() : null;
        if (pipe !== null) this.lingering.set(name, pipe);
        if (typeof pipe === "number") source.close();
        else if (pipe) return;
      }
      const bytes = await reading;
      if (!bytes) break;
      await this.#emit({ kind: name, bytes });
      if (this.lingering.has(name)) return;
    }
    if (!(await within(CLOSED_EARLY_MS, this.exited.promise))) await this.#emit(textFrame("closed", name));
  }
}

/** On a busy machine a timer can fire before the event loop has looked at the pipe again. */
async function staysPending(reading: Promise<unknown>): Promise<boolean> {
  const turns = setImmediate().then(() => setImmediate(true));
  return Promise.race([reading.then(() => false), turns]);
}
