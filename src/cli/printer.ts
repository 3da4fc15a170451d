import type { Terminal } from "../model/terminal.ts";

/** Control characters, and the marks that reorder or break a line of text. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** One line of text that a terminal can only display. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character));
}

export function printableJson(value: unknown, indent = 2): string {
  return JSON.stringify(value, null, indent).replace(UNPRINTABLE, (found) =>
    found === "\n" ? found : unicodeEscape(found),
  );
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** All that the CLI prints goes through here, so that no text from a run reaches the terminal unescaped. */
export class Printer {
  readonly #terminal: Terminal;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** What was asked for, on stdout. */
  async result(lines: readonly string[]): Promise<void> {
    await this.#terminal.stdout.write(joined(lines));
  }

  async json(value: unknown): Promise<void> {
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

  /** A message of our own, on stderr. */
  message(first: string, ...more: readonly string[]): void {
    void this.#terminal.stderr.write(joined([`codeinstances: ${first}`, ...more]));
  }

  warning(text: string): void {
    this.message(`warning: ${text}`);
  }
}

function joined(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
