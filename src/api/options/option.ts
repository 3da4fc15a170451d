// Each job declares its options in one table. The table gives the job's TypeScript type, checks what a caller passed,
// fills in the defaults, and tells the command line which flags there are.
import * as v from "valibot";
import { OptionError } from "../../model/errors.ts";

/** What an option's value must be. A caller writes a `Given`, and the job works with a `Value`. */
export interface OptionType<Given, Value = Given> {
  /** The words that follow "must be". */
  readonly wanted: string;
  /** @internal */
  readonly schema: v.GenericSchema<Given, Value>;
  /** Whether its flag may be repeated, each time for one item. */
  readonly isList?: boolean;
  /** Reads a flag's text, or throws an `OptionError`. Without it, the text is the value. */
  readonly fromText?: (text: string, option: string) => unknown;
  /** Writes a default for the help. */
  readonly toText?: (value: never) => string;
  /** Never set: it carries the types into the published declarations, which leave out `schema`. */
  readonly types?: { readonly given: Given; readonly value: Value };
}

/** Flags as cac spells them, such as `-o, --output <FILE>`, each with its line of help. */
export type FlagHelp = Readonly<Record<string, string>>;

export interface Option<Given, Value, IsRequired extends boolean> extends OptionType<Given, Value> {
  readonly isRequired: IsRequired;
  readonly default?: Given;
  readonly flags: FlagHelp;
}

export type OptionTable = Readonly<Record<string, Option<unknown, unknown, boolean>>>;

type Types<Declared extends OptionTable[string]> = NonNullable<Declared["types"]>;

/** The options as a caller writes them. */
export type Given<Table extends OptionTable> = {
  readonly [Name in keyof Table as Table[Name]["isRequired"] extends true ? Name : never]: Types<Table[Name]>["given"];
} & {
  readonly [Name in keyof Table as Table[Name]["isRequired"] extends true ? never : Name]?:
    | Types<Table[Name]>["given"]
    | undefined;
};

/** The options once they are checked, and have their defaults. */
export type Resolved<Table extends OptionTable> = { readonly [Name in keyof Table]: Types<Table[Name]>["value"] };

export function required<G, V>(type: OptionType<G, V>, flags: FlagHelp = {}): Option<G, V, true> {
  return { ...type, isRequired: true, flags };
}

export function optional<G, V>(
  type: OptionType<G, V>,
  flags: FlagHelp = {},
): Option<G | undefined, V | undefined, false> {
  return { ...type, schema: v.optional(type.schema), isRequired: false, flags };
}

export function defaulted<G, V>(
  type: OptionType<G, V>,
  value: NoInfer<G> & {},
  flags: FlagHelp = {},
): Option<G | undefined, V, false> {
  return { ...type, schema: v.optional(type.schema, () => value), isRequired: false, default: value, flags };
}

/** Types don't bind a JavaScript caller, and a misspelt option must not pass for a missing one. */
export function resolveOptions<Table extends OptionTable>(table: Table, given: Given<Table>): Resolved<Table> {
  if (!isRecord(given)) throw new OptionError("options", "must be an object", () => "the options must be an object");
  const entries = Object.fromEntries(Object.entries(table).map(([name, { schema }]) => [name, schema]));
  // An option that is undefined counts as missing, even one that this job doesn't have.
  const { issues, output } = v.safeParse(v.objectWithRest(entries, v.undefined()), given);
  if (!issues) return output as Resolved<Table>;
  const names = issues.map(({ path }) => String(path?.[0].key));
  const name = names.find((one) => !Object.hasOwn(table, one)) ?? names[0] ?? "";
  const declared = Object.hasOwn(table, name) ? table[name] : undefined;
  if (declared) throw wrongValue(name, declared, Reflect.get(given, name));
  const known = Object.keys(table).filter((one) => one !== "terminal");
  throw new OptionError(
    name,
    "is unknown",
    () => `unknown option ${JSON.stringify(name)}; there are ${known.sort().join(", ")}`,
  );
}

/** For a value that is passed before the options. */
export function resolveArgument<G, V>(name: string, type: OptionType<G, V>, given: G): V {
  const { issues, output } = v.safeParse(type.schema, given);
  if (issues) throw wrongValue(name, type, given);
  return output;
}

/** The value may be a secret, so it isn't shown. Empty text is named, since an unset variable is its usual cause. */
function wrongValue(name: string, { wanted }: OptionType<unknown>, given: unknown): OptionError {
  return new OptionError(name, `must be ${wanted}${[given].flat().includes("") ? ", not empty text" : ""}`);
}

export function isRecord(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(Symbol.iterator in value);
}
