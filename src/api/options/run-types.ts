// The types of the options that say how a run is made and judged.

import * as v from "valibot";
import { type IgnoreRule, parseIgnoreRule } from "../../match/ignore-rule.ts";
import { parseSkippable, type Skippable } from "../../match/skippable.ts";
import { OptionError, wrongText } from "../../model/errors.ts";
import { type HostPattern, listedHosts } from "../../model/host-pattern.ts";
import type { Header } from "../../model/http.ts";
import type { Environment } from "../../model/processes.ts";
import { parsePatterns } from "../../redact/patterns.ts";
import type { TerminalHandover } from "../terminal-handover.ts";
import { isRecord, type OptionType } from "./option.ts";
import { listOf, PATTERN, parsedWith, readWith, TEXTS } from "./types.ts";

export const SIGNAL: OptionType<AbortSignal> = {
  wanted: "an AbortSignal",
  // By its shape, since test runners give their sandboxes an AbortSignal class of their own.
  schema: v.custom((value) => isRecord(value) && "throwIfAborted" in value),
};

export function secretPatterns(option: string): OptionType<readonly (string | RegExp)[], readonly RegExp[]> {
  return parsedWith(listOf("strings and regular expressions", PATTERN), (sources) => parsePatterns(option, sources));
}

type GivenEnvironment = Readonly<Record<string, string | undefined>>;

export const ENVIRONMENT: OptionType<GivenEnvironment, Environment> = {
  wanted: "an object of names and values",
  schema: v.pipe(
    v.custom<GivenEnvironment>(isRecord),
    v.transform((env) =>
      Object.fromEntries(
        Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
      ),
    ),
  ),
};

const VARIABLE_NAME = /^[^=\s]+$/;
export const VARIABLE: OptionType<string> = {
  wanted: "a variable's name",
  schema: v.pipe(v.string(), v.regex(VARIABLE_NAME)),
  fromText(text, option) {
    if (VARIABLE_NAME.test(text)) return text;
    // What follows `=` may be a secret.
    throw wrongText(option, VARIABLE.wanted, text.replace(/=.*/s, "=…"));
  },
};

/** An empty command must not pass for a missing one, or a file's own command would run in its place. */
export const COMMAND: OptionType<readonly string[]> = {
  wanted: "an array of strings, with the program first",
  schema: v.pipe(TEXTS.schema, v.minLength(1)),
};

export const HANDOVER: OptionType<TerminalHandover> = {
  wanted: "left out",
  schema: v.custom((value) => isRecord(value) && "echo" in value),
};

/** Resolves to undefined if the list is empty. */
export function hosts(option: string): OptionType<readonly string[], HostPattern | undefined> {
  return parsedWith(TEXTS, (texts) => (texts.length > 0 ? listedHosts(option, texts) : undefined));
}

export const COMMAND_GLOBS: OptionType<readonly string[]> = listOf("globs", {
  wanted: "a glob for a command, such as git or 'npm test*'",
  schema: v.pipe(v.string(), v.regex(/\S/)),
});

export const IGNORE_RULES: OptionType<readonly string[], readonly IgnoreRule[]> = parsedWith(TEXTS, (texts) =>
  [...new Set(texts)].map(parseIgnoreRule),
);

/** Resolves to undefined if the list is empty. */
export const SKIPPABLE: OptionType<readonly string[], Skippable | undefined> = parsedWith(TEXTS, (texts) =>
  texts.length > 0 ? parseSkippable(texts) : undefined,
);

export const MEGABYTE = 1024 * 1024;

export const SIZE: OptionType<number> = {
  wanted: "a number of bytes",
  schema: v.pipe(v.number(), v.minValue(0)),
  fromText: readWith("a size such as 500KB or 100MB", (text) => {
    const [, number, unit = ""] = /^(\d+(?:\.\d+)?) ?([kmg]?)(?:i?b)?$/i.exec(text) ?? [];
    return number === undefined ? undefined : Number(number) * 1024 ** ["", "k", "m", "g"].indexOf(unit.toLowerCase());
  }),
  toText: (bytes: number) => `${bytes / MEGABYTE}MB`,
};

export const HEADERS: OptionType<readonly string[], readonly Header[]> = parsedWith(TEXTS, (texts) =>
  texts.map((text): Header => {
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~]*)$/.exec(text) ?? [];
    // The text may hold a credential, so it isn't shown.
    if (name === undefined || value === undefined)
      throw new OptionError("header", "must be NAME: VALUE, on one line and in ASCII");
    return [name, value.trim()];
  }),
);
