// The types that the options of several jobs share.
import * as v from "valibot";
import { wrongText } from "../../model/errors.ts";
import { pathOf } from "../../runtime/path-of.ts";
import { type OptionType, resolveArgument } from "./option.ts";
import { parseDate, parseDuration } from "./times.ts";

/** A path, or a `file:` URL. */
export type Path = string | URL;

export const BOOLEAN: OptionType<boolean> = { wanted: "true or false", schema: v.boolean() };

export const TEXT: OptionType<string> = { wanted: "a string", schema: v.string() };

export const TEXTS: OptionType<readonly string[]> = listOf("strings", TEXT);

export const PATH: OptionType<Path, string> = {
  wanted: "a path or a file: URL",
  schema: v.pipe(
    v.union([
      v.pipe(v.string(), v.nonEmpty()),
      v.pipe(
        v.instance(URL),
        v.check((url) => url.protocol === "file:"),
      ),
    ]),
    v.transform((path) => (typeof path === "string" ? path : pathOf(path))),
  ),
  fromText: readWith("a file name", (text) => text || undefined),
};

export const PATTERN: OptionType<string | RegExp> = {
  wanted: "a string or a regular expression",
  schema: v.union([v.string(), v.instance(RegExp)]),
};

export const COUNT: OptionType<number> = {
  wanted: "a whole number from 1",
  // Unlike `v.integer`, this lets Infinity stand for no limit.
  schema: v.pipe(
    v.number(),
    v.check((count) => count >= 1 && count === Math.floor(count)),
  ),
  fromText: readWith("a whole number from 1", (text) => (/^0*[1-9]\d*$/.test(text) ? Number(text) : undefined)),
  toText: String,
};

export const DURATION: OptionType<number> = {
  wanted: "a number of milliseconds above 0",
  schema: v.pipe(v.number(), v.gtValue(0)),
  fromText: readWith("a duration such as 30s, 5m or 1h30m", parseDuration),
  toText: (milliseconds: number) => (milliseconds % 60_000 ? `${milliseconds / 1000}s` : `${milliseconds / 60_000}m`),
};

/** Resolves to milliseconds since the Unix epoch. */
export const MOMENT: OptionType<Date | number, number> = {
  wanted: "a valid Date, or milliseconds since 1970",
  schema: v.pipe(v.union([v.date(), v.number()]), v.transform<Date | number, number>(Number)),
  fromText: readWith("how long ago, such as 12h, or a date such as 2026-03-01T22:00", (text) => {
    const ago = /[a-z]/i.test(text) ? parseDuration(text) : undefined;
    return ago === undefined ? parseDate(text) : Date.now() - ago;
  }),
};

export function callback<Args extends unknown[], Result = void>(): OptionType<(...args: Args) => Result> {
  return { wanted: "a function", schema: v.custom((value) => typeof value === "function") };
}

export function oneOf<const Choice extends string>(choices: readonly Choice[]): OptionType<Choice> {
  return {
    wanted: choices.map((choice) => `"${choice}"`).join(" or "),
    schema: v.picklist(choices),
    fromText: readWith(choices.join(" or "), (text) => choices.find((choice) => choice === text.toLowerCase())),
    toText: String,
  };
}

export function listOf<G, V>(items: string, item: OptionType<G, V>): OptionType<readonly G[], readonly V[]> {
  // valibot types an array as mutable, but only reads it.
  const list = v.array(item.schema) as v.GenericSchema<readonly G[], readonly V[]>;
  return { wanted: `an array of ${items}`, schema: list, isList: true, fromText: item.fromText };
}

/** The same type, resolved further. `parse` may throw an `OptionError` that says more than `wanted` does. */
export function parsedWith<G, V, Parsed>(type: OptionType<G, V>, parse: (value: V) => Parsed): OptionType<G, Parsed> {
  return { ...type, types: undefined, schema: v.pipe(type.schema, v.transform(parse)) };
}

/** A `fromText` for a reader that gives undefined for a wrong text. */
export function readWith(wanted: string, read: (text: string) => unknown): (text: string, option: string) => unknown {
  return (text, option) => {
    const value = read(text);
    if (value === undefined) throw wrongText(option, wanted, text);
    return value;
  };
}

export function instancePath(file: Path): string {
  return resolveArgument("the instance", PATH, file);
}
