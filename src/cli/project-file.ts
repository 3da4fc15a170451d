import { CodeInstancesError } from "../model/errors.ts";
import type { Files } from "../model/files.ts";
import { folderOf, pathFrom } from "../model/paths.ts";
import { byPlainName, type Member, plainName, readTypedObject } from "../run/typed-json.ts";
import type { FlagValues } from "./arguments.ts";
import type { Command } from "./command.ts";
import { type Flag, oppositeOf } from "./flags.ts";

type Setting = Pick<Member, "name" | "value">;

/** At the top of the file, these are for some commands only. Elsewhere they would leave runs out of a suite unseen. */
const ONLY_FOR: ReadonlyMap<string, readonly string[]> = new Map([
  ["since", ["ls"]],
  ["until", ["ls"]],
  ["label", ["record"]],
]);

/**
 * The flags that a project file gives one command. A key is a long flag, for every command that has it, or a command's
 * name with flags of its own. The whole file is checked, so that a mistake shows whichever command is run.
 */
export function projectFlags(files: Files, path: string, wanted: Command, commands: readonly Command[]): FlagValues {
  const settings = [...byPlainName(readTypedObject(files, path), path).values()].filter(
    ({ name }) => name !== "$schema",
  );
  const commandOf = ({ name, value }: Setting): Command | undefined =>
    isObject(value) ? commands.find((command) => command.name === plainName(name)) : undefined;
  const values = new Map<string, boolean | string[]>();
  const apply = (setting: Setting, owners: readonly Command[], prefix = ""): void => {
    const flags = owners.flatMap((owner) => owner.flags);
    const flag = flags.find(({ name }) => plainName(name) === plainName(setting.name));
    const key = `${path}: "${prefix}${setting.name}"`;
    if (!flag) throw new CodeInstancesError("usage", `${key} ${whyUnknown(setting, flags, prefix ? [] : commands)}`);
    const value = flagValue(flag, setting.value, key, folderOf(path));
    if (!prefix && ONLY_FOR.get(flag.name)?.includes(wanted.name) === false) return;
    if (!owners.includes(wanted) || !wanted.flags.some(({ name }) => name === flag.name)) return;
    // A command's own `"gate": true` wins over a `"no-gate": true` at the top.
    if (prefix && value === true) values.delete(oppositeOf(flag.name));
    values.set(flag.name, value);
  };
  for (const setting of settings) if (!commandOf(setting)) apply(setting, commands);
  for (const section of settings) {
    const command = commandOf(section);
    if (!command || !isObject(section.value)) continue;
    const own = Object.entries(section.value).map(([name, value]) => ({ name, value }));
    for (const setting of byPlainName(own, path).values()) apply(setting, [command], `${section.name}.`);
  }
  return values;
}

/** Flags that are written as in a project file, but stand elsewhere. `where` begins an error's message. */
export function flagsInObject(object: object, flags: readonly Flag[], where: string, folder: string): FlagValues {
  const settings = Object.entries(object).map(([name, value]) => ({ name, value }));
  return new Map(
    Array.from(byPlainName(settings, where), ([plain, setting]) => {
      const flag = flags.find(({ name }) => plainName(name) === plain);
      const key = `${where}: "${setting.name}"`;
      if (flag) return [flag.name, flagValue(flag, setting.value, key, folder)];
      const known = [...new Set(flags.map(({ name }) => name))].sort().join(", ");
      throw new CodeInstancesError("usage", `${key} is unknown; there are ${known}`);
    }),
  );
}

function flagValue(flag: Flag, value: unknown, key: string, folder: string): boolean | string[] {
  const wrong = (wanted: string): CodeInstancesError =>
    new CodeInstancesError("usage", `${key} takes ${wanted}, not ${JSON.stringify(value)}`);
  if (!flag.value) {
    if (typeof value !== "boolean") throw wrong("true or false");
    return value;
  }
  const items: unknown[] = Array.isArray(value) && flag.repeatable ? value : [value];
  const takesNumber = flag.value === "TIME" || flag.value === "N";
  if (!items.every((item) => typeof item === "string" || (takesNumber && typeof item === "number"))) {
    throw wrong(flag.repeatable ? "text or a list of texts" : "text");
  }
  const isPath = (text: string): boolean =>
    ["FILE", "FOLDER", "PATH", "ADDRESS"].includes(flag.value ?? "") && !text.includes("://");
  return items.map(String).map((text) => (isPath(text) ? pathFrom(folder, text) : text));
}

function whyUnknown({ name }: Setting, flags: readonly Flag[], commands: readonly Command[]): string {
  if (commands.some((command) => command.name === plainName(name))) return "takes an object of that command's flags";
  const letters = (text: string): string => [...new Set(plainName(text))].sort().join("");
  const similar = flags.find(
    (flag) => letters(flag.name) === letters(name) || plainName(name) === `${plainName(flag.name)}s`,
  );
  return `isn't a flag${similar ? `; did you mean "${similar.name}"?` : " (see codeinstances --help)"}`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
