import { type CAC, type Command as CacCommand, cac } from "cac";
import { CodeInstancesError } from "../model/errors.ts";
import { Arguments } from "./arguments.ts";
import type { Command } from "./command.ts";
import { type Flag, flagsOf } from "./flags.ts";

/**
 * cac turns `007` and `""` into numbers, and takes a value that starts with a dash for a flag. A word that starts with
 * this mark, which no real argument can hold, stays as it is.
 */
const TEXT_MARK = "\0";

const HELP = { "-h, --help": "Show this help" };
const NO_CONFIG = { "--no-config": "Don't read codeinstances.json" };

/** With those that every command has. */
function allFlags({ flags }: Command): Flag[] {
  return [...flags, ...flagsOf({}, flags.length > 0 ? { ...NO_CONFIG, ...HELP } : HELP)];
}

export function newParser(): CAC {
  return cac("codeinstances");
}

export function declare(parser: CAC, command: Command): CacCommand {
  const { name, files, usage, summary, examples } = command;
  // The library applies the defaults, after the project file has had its say.
  const declared = parser.command(`${name} ${files}`, summary).ignoreOptionDefaultValue().usage(`${name} ${usage}`);
  for (const { declaration, help, repeatable, default: shown } of allFlags(command)) {
    const option = declared.option(declaration, repeatable ? `${help} (repeatable)` : help).options.at(-1);
    // Set afterwards, or the help would say of `--no-shims` that its default is true.
    if (option) option.config.default = shown;
  }
  for (const example of examples) declared.example(`  codeinstances ${example}`);
  return declared;
}

export function parseArguments(command: Command, words: readonly string[]): Arguments {
  const [parser, flags] = [newParser(), allFlags(command)];
  const { args: wanted } = declare(parser, command);
  const { args, options } = parser.parse(["", "", command.name, ...respell(command, flags, words)], { run: false });
  const values = new Map<string, boolean | string[]>();
  for (const { name, value, repeatable } of flags) {
    const given: unknown[] = [options[cacName(name)] ?? []].flat();
    if (!value && given.includes(!name.startsWith("no-"))) values.set(name, true);
    if (!value || given.length === 0) continue;
    if (!repeatable && given.length > 1) throw usageError(command, `--${name} is given twice`);
    values.set(name, given.map(unmarked));
  }
  const rest: string[] = options["--"];
  const files = [...args.map(unmarked), ...(command.runsProgram ? [] : rest)];
  // cac's own checks would leave out the files after `--`, and print the marks.
  const fewest = values.has("help") ? 0 : wanted.filter(({ required }) => required).length;
  if (files.length < fewest)
    throw usageError(command, `${command.name} needs ${fewest === 1 ? "a file" : `${fewest} files`}`);
  if (files.length > wanted.length && !values.has("help") && !wanted.at(-1)?.variadic)
    throw usageError(command, `unexpected argument "${files[wanted.length]}"`);
  return new Arguments(files, command.runsProgram ? rest : [], values);
}

export function usageError(command: Command, problem: string): CodeInstancesError {
  return new CodeInstancesError("usage", `${problem} (see codeinstances ${command.name} --help)`);
}

/** Where cac keeps a flag's value: `--ignore-host` under `ignoreHost`, and `--no-shims` under `shims`. */
function cacName(name: string): string {
  return name.replace(/^no-/, "").replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

function unmarked(word: unknown): string {
  return String(word).slice(TEXT_MARK.length);
}

/** Writes the words as cac needs them: it would read `-env` as three flags, and `--keep-secrets FILE` as a value. */
function respell(command: Command, flags: readonly Flag[], words: readonly string[]): string[] {
  const [respelt, rest]: [string[], string[]] = [[], [...words]];
  for (let word = rest.shift(); word !== undefined && word !== "--"; word = rest.shift()) {
    const [, name, attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) {
      // Like `env` and `time`, a command with no files of its own takes the first plain word for the program.
      if (command.runsProgram && command.files === "") return [...respelt, "--", word, ...rest];
      respelt.push(TEXT_MARK + word);
      continue;
    }
    const flag = flags.find((candidate) => candidate.name === name || candidate.short === name);
    if (!flag) {
      const bundled = unbundled(word, flags);
      if (!bundled) throw usageError(command, `unknown option ${word.split("=")[0]}`);
      rest.unshift(...bundled);
    } else if (flag.value) {
      const value = attached ?? rest.shift();
      if (value === undefined || (value === "--" && !attached))
        throw usageError(command, `--${flag.name} needs a value`);
      respelt.push(`--${cacName(flag.name)}=${TEXT_MARK}${value}`);
    } else {
      if (attached !== undefined) throw usageError(command, `--${flag.name} takes no value`);
      respelt.push(`--${flag.name.startsWith("no-") ? flag.name : cacName(flag.name)}`);
    }
  }
  return [...respelt, "--", ...rest];
}

/** `-il` and `-m1`, as grep takes them. Only a number may be attached, or a misspelt `-ouput` would name a file. */
function unbundled(word: string, flags: readonly Flag[]): string[] | undefined {
  const [, letters = "", number] = /^-([a-z]+)(\d+)?$/i.exec(word) ?? [];
  const named = [...letters].map((letter) => flags.find(({ short }) => short === letter));
  const last = named.pop();
  if (!last || named.some((flag) => !flag || flag.value) || (number && !last.value)) return undefined;
  return [...[...letters].map((letter) => `-${letter}`), ...(number ? [number] : [])];
}
