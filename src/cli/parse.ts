import { type CAC, cac } from "cac";
import { CodeInstancesError } from "../model/errors.ts";
import { Arguments } from "./arguments.ts";
import type { Command, Flag } from "./command.ts";

/** cac turns `007` and `""` into numbers. A value that starts with this, which no argument can hold, stays text. */
const TEXT_MARK = "\0";

const HELP: Flag = { name: "help", short: "h", help: "Show this help" };
const NO_CONFIG: Flag = { name: "no-config", help: "Don't read codeinstances.json" };

export function flagsOf({ flags }: Command): Flag[] {
  return flags.length > 0 ? [...flags, NO_CONFIG, HELP] : [HELP];
}

export function parseArguments(command: Command, words: readonly string[]): Arguments {
  const flags = flagsOf(command);
  const { files, options, program } = sortWords(command, flags, words);
  const { options: parsed } = declare(flags).parse(["", "", ...options], { run: false });
  const values = new Map<string, boolean | string[]>();
  for (const flag of flags) {
    const given: unknown[] = [parsed[keyOf(flags, flag)] ?? []].flat();
    if (given.length === 0) continue;
    if (flag.value && !flag.repeatable && given.length > 1) throw usageError(command, `--${flag.name} is given twice`);
    values.set(flag.name, flag.value ? given.map((value) => String(value).slice(TEXT_MARK.length)) : true);
  }
  const [fewest, most] = command.files;
  if (!values.has("help")) {
    if (files.length < fewest)
      throw usageError(command, `${command.name} needs ${fewest === 1 ? "a file" : `${fewest} files`}`);
    if (files.length > most) throw usageError(command, `unexpected argument "${files[most]}"`);
  }
  return new Arguments(files, program, values);
}

export function usageError(command: Command, problem: string): CodeInstancesError {
  return new CodeInstancesError("usage", `${problem} (see codeinstances ${command.name} --help)`);
}

function declare(flags: readonly Flag[]): CAC {
  const cli = cac("codeinstances");
  for (const flag of flags) cli.option(`--${keyOf(flags, flag)}${flag.value ? " <value>" : ""}`, flag.help);
  return cli;
}

/** cac gives its own meaning to dashes and to `no-` in a name, so it knows each flag by a plain word. */
function keyOf(flags: readonly Flag[], flag: Flag): string {
  return `${flag.name.replaceAll("-", "")}${flags.indexOf(flag)}`;
}

/** Separates files and the program's command line, and spells each flag in the one way that cac can't misread. */
function sortWords(
  command: Command,
  flags: readonly Flag[],
  words: readonly string[],
): { files: string[]; options: string[]; program: string[] } {
  const [files, options, rest]: [string[], string[], string[]] = [[], [], [...words]];
  for (let word = rest[0]; word !== undefined; word = rest[0]) {
    const [, name, attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    // Like `env` and `time`, a command with no files of its own takes the first plain word for the program.
    if (name === undefined && command.runsProgram && command.files[1] === 0) break;
    rest.shift();
    if (word === "--") break;
    if (name === undefined) {
      files.push(word);
      continue;
    }
    const flag = flags.find((candidate) => candidate.name === name || candidate.short === name);
    const bundled = flag ? undefined : unbundled(word, flags);
    if (bundled) {
      rest.unshift(...bundled);
      continue;
    }
    if (!flag) throw usageError(command, `unknown option ${word.split("=")[0]}`);
    if (!flag.value && attached !== undefined) throw usageError(command, `--${flag.name} takes no value`);
    const value = flag.value ? (attached ?? rest.shift()) : "";
    if (value === undefined || (value === "--" && !attached)) throw usageError(command, `--${flag.name} needs a value`);
    options.push(`--${keyOf(flags, flag)}${flag.value ? `=${TEXT_MARK}${value}` : ""}`);
  }
  return command.runsProgram ? { files, options, program: rest } : { files: [...files, ...rest], options, program: [] };
}

/** `-il` and `-m1`, as grep takes them. Only a number may be attached, or a misspelt `-ouput` would name a file. */
function unbundled(word: string, flags: readonly Flag[]): string[] | undefined {
  const [, letters = "", number] = /^-([a-z]+)(\d+)?$/i.exec(word) ?? [];
  const named = [...letters].map((letter) => flags.find(({ short }) => short === letter));
  const last = named.pop();
  if (!last || named.some((flag) => !flag || flag.value) || (number && !last.value)) return undefined;
  return [...[...letters].map((letter) => `-${letter}`), ...(number ? [number] : [])];
}
