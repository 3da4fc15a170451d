// Reads a command of the form `env [OPTION]… [NAME=VALUE]… PROGRAM …`.
import { fileNameOf } from "./paths.ts";
import type { Environment } from "./processes.ts";

export interface EnvCommand {
  /** Where the program's name is among the words. It is 0 for a command that doesn't start with `env`. */
  readonly programAt: number;
  /** What `env` does to each variable that it names. Undefined stands for one that it unsets. */
  readonly changes: ReadonlyMap<string, string | undefined>;
  /** It was given `-i`. */
  readonly empties: boolean;
}

const PLAIN: EnvCommand = { programAt: 0, changes: new Map(), empties: false };

/** An `env` with no program, or with an option that isn't known here, is taken to be the program itself. */
export function readEnvCommand(command: readonly string[]): EnvCommand {
  if (fileNameOf(command[0] ?? "") !== "env") return PLAIN;
  const changes = new Map<string, string | undefined>();
  let empties = false;
  let at = 1;
  for (let word = command[at]; word?.startsWith("-"); word = command[at]) {
    at++;
    if (word === "--") break;
    if (["-i", "-", "--ignore-environment"].includes(word)) empties = true;
    else if (word === "-u" || word === "--unset") changes.set(command[at++] ?? "", undefined);
    else if (/^-u|^--unset=/.test(word)) changes.set(word.replace(/^-u|^--unset=/, ""), undefined);
    else return PLAIN;
  }
  for (; command[at]?.includes("="); at++) {
    const [name = "", value] = command[at]?.split(/=(.*)/s) ?? [];
    changes.set(name, value);
  }
  return at < command.length ? { programAt: at, changes, empties } : PLAIN;
}

/** The program that a command starts in the end, and the environment that it gets. */
export function behindEnv(
  command: readonly string[],
  env: Environment,
): { command: readonly string[]; env: Environment } {
  const { programAt, changes, empties } = readEnvCommand(command);
  if (programAt === 0) return { command, env };
  const changed: Record<string, string> = empties ? {} : { ...env };
  for (const [name, value] of changes) {
    if (value === undefined) delete changed[name];
    else changed[name] = value;
  }
  return behindEnv(command.slice(programAt), changed);
}
