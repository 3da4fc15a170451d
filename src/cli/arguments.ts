import { CodeInstancesError } from "../model/errors.ts";
import { parseDate, parseDuration } from "./times.ts";

export type FlagValues = ReadonlyMap<string, boolean | readonly string[]>;

/** A parsed command line. Values stay text until a command asks for them as something else. */
export class Arguments {
  readonly files: readonly string[];
  /** The program's command line. */
  readonly program: readonly string[];
  readonly #values: FlagValues;

  constructor(files: readonly string[], program: readonly string[], values: FlagValues) {
    this.files = files;
    this.program = program;
    this.#values = values;
  }

  /** For a command that takes exactly one. */
  get file(): string {
    return this.files[0] ?? "";
  }

  /** With defaults from elsewhere. Values from both are kept, the command line's last, so it wins where only one counts. */
  over(defaults: FlagValues): Arguments {
    const merged = new Map(defaults);
    for (const [name, value] of this.#values) {
      const earlier = defaults.get(name);
      merged.set(name, typeof value === "object" && typeof earlier === "object" ? [...earlier, ...value] : value);
    }
    return new Arguments(this.files, this.program, merged);
  }

  /** The same flags and program, for one of a batch's files. */
  forFile(file: string): Arguments {
    return new Arguments([file], this.program, this.#values);
  }

  has(name: string): boolean {
    return this.#values.get(name) === true;
  }

  list(name: string): readonly string[] {
    const values = this.#values.get(name);
    return typeof values === "object" ? values : [];
  }

  text(name: string): string | undefined {
    return this.list(name).at(-1);
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(name);
    const choice = choices.find((candidate) => candidate === text?.toLowerCase());
    if (text !== undefined && choice === undefined) throw badValue(name, choices.join(" or "), text);
    return choice;
  }

  /** A whole number from 1. */
  count(name: string): number | undefined {
    const text = this.text(name);
    if (text !== undefined && !/^0*[1-9]\d*$/.test(text)) throw badValue(name, "a whole number from 1", text);
    return text === undefined ? undefined : Number(text);
  }

  /** In milliseconds. A bare number is seconds. */
  duration(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const duration = parseDuration(text);
    if (duration === undefined) throw badValue(name, "a duration such as 30s, 5m or 1h30m", text);
    return duration;
  }

  /** Milliseconds since the Unix epoch, from a date or from how long ago. */
  moment(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const ago = /[a-z]/i.test(text) ? parseDuration(text) : undefined;
    const moment = ago === undefined ? parseDate(text) : Date.now() - ago;
    if (moment === undefined)
      throw badValue(name, "how long ago, such as 12h, or a date such as 2026-03-01T22:00", text);
    return moment;
  }
}

export function badValue(name: string, wanted: string, text: string): CodeInstancesError {
  return new CodeInstancesError("usage", `--${name} takes ${wanted}, not "${text}"`);
}
