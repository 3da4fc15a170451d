import type { Given, OptionTable } from "../api/options/option.ts";
import { flagsOf, oppositeOf } from "./flags.ts";

/** By long name: whether a switch is on, or each text that a flag was given. */
export type FlagValues = ReadonlyMap<string, boolean | readonly string[]>;

/** A parsed command line. Values stay text until they are read as a job's options. */
export class Arguments {
  readonly files: readonly string[];
  /** The program's command line. */
  readonly program: readonly string[];
  readonly #values: FlagValues;
  readonly #typed: FlagValues;

  constructor(files: readonly string[], program: readonly string[], values: FlagValues, typed = values) {
    this.#typed = typed;
    this.files = files;
    this.program = program;
    this.#values = values;
  }

  /** For a command that takes exactly one. */
  get file(): string {
    return this.files[0] ?? "";
  }

  /** For a command that looks in the current folder if it is given none. */
  get paths(): readonly string[] | undefined {
    return this.files.length > 0 ? this.files : undefined;
  }

  /** With defaults from elsewhere. Values from both are kept, the command line's last, so it wins where only one counts. */
  over(defaults: FlagValues): Arguments {
    const merged = new Map([...defaults].filter(([name]) => !this.has(oppositeOf(name))));
    for (const [name, value] of this.#values) {
      const earlier = defaults.get(name);
      merged.set(name, typeof value === "object" && typeof earlier === "object" ? [...earlier, ...value] : value);
    }
    return new Arguments(this.files, this.program, merged, this.#typed);
  }

  /** The same flags and program, for one of a batch's files. */
  forFile(file: string): Arguments {
    return new Arguments([file], this.program, this.#values);
  }

  has(name: string): boolean {
    return this.#values.get(name) === true;
  }

  /** Whether the flag is on the command line itself. */
  typed(name: string): boolean {
    return this.#typed.has(name);
  }

  list(name: string): readonly string[] {
    const values = this.#values.get(name);
    return typeof values === "object" ? values : [];
  }

  text(name: string): string | undefined {
    return this.list(name).at(-1);
  }

  /** A job's options as its flags give them, apart from those that the command sets itself. */
  options<Table extends OptionTable>(table: Table, own: Given<Table>): Given<Table>;
  options<Table extends OptionTable>(table: Table): Partial<Given<Table>>;
  options(table: OptionTable, own: object = {}): object {
    const given: Record<string, unknown> = { ...own };
    for (const { name, value, repeatable, option = "" } of flagsOf(table)) {
      if (option in own) continue;
      const read = (text: string): unknown => table[option]?.fromText?.(text, option) ?? text;
      const last = this.text(name);
      // Where a switch and its `--no-` are both given, the one that is declared later wins.
      if (!value && this.has(name)) given[option] = !name.startsWith("no-");
      else if (last !== undefined) given[option] = repeatable ? this.list(name).map(read) : read(last);
    }
    return given;
  }
}
