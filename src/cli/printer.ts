import { type Line, printable, printableJson, type Styled } from "../model/printable.ts";
import type { Environment } from "../model/processes.ts";
import type { OutputStream, Terminal } from "../model/terminal.ts";

const LINES_AT_ONCE = 1000;

const STYLES: Readonly<Record<Styled["style"], number>> = { removed: 31, added: 32, strong: 1, faint: 2 };

/** All that the CLI prints goes through here, so that no text from a run reaches the terminal unescaped. */
export class Printer {
  readonly #terminal: Terminal;
  readonly #colour: boolean;
  readonly #redraws: boolean;
  #statusShown = false;

  constructor(terminal: Terminal, environment: Environment) {
    this.#terminal = terminal;
    this.#colour = !environment.NO_COLOR && environment.TERM !== "dumb";
    this.#redraws = environment.TERM !== "dumb";
  }

  /** A short line on a terminal's stderr, which the next thing printed replaces. Empty text only clears it. */
  async status(text: string): Promise<void> {
    const { stderr } = this.#terminal;
    if (!(text || this.#statusShown) || !this.#redraws || !stderr.isTerminal) return;
    this.#statusShown = text !== "";
    await stderr.write(`\r\x1b[K${printable(text)}`);
  }

  /** What was asked for, on stdout. Resolves to false if the reader has gone or the lines are lost. */
  async result(lines: Iterable<Line>): Promise<boolean> {
    const batch: Line[] = [];
    for (const line of lines) {
      if (batch.push(line) === LINES_AT_ONCE && !(await this.#write(this.#terminal.stdout, batch.splice(0))))
        return false;
    }
    return this.#write(this.#terminal.stdout, batch);
  }

  /** Exactly these bytes into a pipe or a file. A terminal gets them as text that it can only display. */
  async bytes(pieces: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
    const { stdout } = this.#terminal;
    const decoder = new TextDecoder();
    for await (const piece of pieces) {
      const shown = stdout.isTerminal
        ? decoder.decode(piece, { stream: true }).split(/\r?\n/).map(printable).join("\n")
        : piece;
      if (!(await stdout.write(shown))) return;
    }
    if (stdout.isTerminal) await stdout.write("\n");
  }

  async json(value: unknown): Promise<void> {
    await this.status("");
    await this.#terminal.stdout.write(`${printableJson(value)}\n`);
  }

  /** An object whose last member is a list too long to hold at once. */
  async jsonWithList(head: Record<string, unknown>, name: string, items: Iterable<unknown>): Promise<void> {
    const { stdout } = this.#terminal;
    let pending = printableJson({ ...head, [name]: [] }).replace(/\]\n\}$/, "");
    let separator = "\n";
    for (const item of items) {
      pending += `${separator}    ${printableJson(item).replaceAll("\n", "\n    ")}`;
      separator = ",\n";
      if (pending.length < 65_536) continue;
      if (!(await stdout.write(pending))) return;
      pending = "";
    }
    await stdout.write(`${pending}\n  ]\n}\n`);
  }

  /** A message of our own, on stderr. It starts on a new line, wherever the program's output stopped. */
  message(first: string, ...more: readonly Line[]): void {
    const { stderr } = this.#terminal;
    void this.#write(stderr, [...(stderr.isMidLine ? [""] : []), `codeinstances: ${first}`, ...more]);
  }

  /** Bound, so that it can be a job's `onWarning`. */
  readonly warning = (text: string): void => this.message(`warning: ${text}`);

  #write(stream: OutputStream, lines: readonly Line[]): Promise<boolean> {
    void this.status("");
    const colour = this.#colour && stream.isTerminal;
    return stream.write(lines.map((line) => `${rendered(line, colour)}\n`).join(""));
  }
}

function rendered(line: Line, colour: boolean): string {
  if (typeof line === "string") return printable(line);
  return line
    .map((piece) => {
      if (typeof piece === "string") return printable(piece);
      return colour ? `\x1b[${STYLES[piece.style]}m${printable(piece.text)}\x1b[0m` : printable(piece.text);
    })
    .join("");
}
