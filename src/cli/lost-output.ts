import type { Ending } from "../model/events.ts";
import { printable } from "../model/printable.ts";
import type { OutputLoss, Terminal } from "../model/terminal.ts";
import type { Printer } from "./printer.ts";

/** A program that runs on for this long after a loss may run for days, so its user isn't left to wait for the end. */
const EARLY_WARNING_MS = 2000;

/** Watches for output that can't be written, as on a full disk, and says so once however many writes fail. */
export class LostOutput {
  readonly #terminal: Terminal;
  readonly #print: Printer;
  /** The first loss of each stream and writer. */
  readonly #losses: OutputLoss[] = [];
  #earlyWarning: ReturnType<typeof setTimeout> | undefined;
  #instance: string | undefined;

  constructor(terminal: Terminal, print: Printer) {
    this.#terminal = terminal;
    this.#print = print;
    terminal.onOutputLoss((loss) => this.#add(loss));
  }

  /** Call once this instance is known to hold all that the program wrote. */
  isKeptIn(instance: string): void {
    this.#instance = instance;
  }

  /**
   * Call when nothing more will be printed. Reports any loss, and resolves to whether it fails the command.
   * `programEnding` is given where we end as a program did. That status then fails only for the program's own output, and
   * only if it would have been a success.
   */
  async report(programEnding?: Ending): Promise<boolean> {
    await this.#terminal.written();
    clearTimeout(this.#earlyWarning);
    const losses = this.#losses.filter(({ ofProgram }) => ofProgram || !programEnding);
    if (losses.length === 0) return false;
    const kept = this.#instance && losses.some(({ ofProgram }) => ofProgram) ? `; ${this.#instance} has all of it` : "";
    await this.#say(losses.map(describeLoss).join("; ") + kept);
    return !programEnding || programEnding.code === 0;
  }

  #add(loss: OutputLoss): void {
    if (this.#losses.some(({ stream, ofProgram }) => stream === loss.stream && ofProgram === loss.ofProgram)) return;
    this.#losses.push(loss);
    if (!loss.ofProgram) return;
    const warning = `warning: can't write the program's output to ${loss.stream}: ${loss.cause}; the program carries on`;
    this.#earlyWarning ??= setTimeout(() => void this.#say(warning), EARLY_WARNING_MS);
  }

  /** If stderr is what fails, a terminal on stdout can show the message. In a file or a pipe it would pass for data. */
  async #say(message: string): Promise<void> {
    const { stdout } = this.#terminal;
    this.#print.message(message);
    await this.#terminal.written();
    const isUnseen = this.#losses.some(({ stream, ofProgram }) => stream === "stderr" && !ofProgram);
    if (isUnseen && stdout.isTerminal) await stdout.write(`codeinstances: ${printable(message)}\n`);
  }
}

function describeLoss({ stream, ofProgram, cause }: OutputLoss): string {
  return ofProgram
    ? `some of the program's output was lost on its way to ${stream}: ${cause}`
    : `can't write to ${stream}, so the output is incomplete: ${cause}`;
}
