import type { FlagHelp, OptionTable } from "../api/options/option.ts";
import type { Spelling } from "../model/errors.ts";

export interface Flag {
  /** As cac takes it, such as `-o, --output <FILE>`. */
  readonly declaration: string;
  /** The long name, without its leading dashes. */
  readonly name: string;
  readonly short: string | undefined;
  /** What the help calls its value. A flag without one is a switch. */
  readonly value: string | undefined;
  readonly help: string;
  /** The library's option that it sets. Absent from a flag that only the command line has. */
  readonly option?: string;
  readonly repeatable?: boolean;
  readonly default?: string | undefined;
}

export const JSON_FLAG: FlagHelp = { "--json": "Print JSON" };

/** The flags of a job's options, and then the command's own. */
export function flagsOf(options: OptionTable, own: FlagHelp = {}): Flag[] {
  const declared = Object.entries(options).flatMap(([option, { flags, isList, toText, default: value }]) => {
    const shown = value === undefined ? undefined : toText?.(value as never);
    return Object.entries(flags).map((flag) => ({ ...readFlag(flag), option, repeatable: isList, default: shown }));
  });
  return [...declared, ...Object.entries(own).map(readFlag)];
}

function readFlag([declaration, help]: [string, string]): Flag {
  const [, short, name = "", value] = /^(?:-(\w), )?--([\w-]+)(?: <(.+)>)?$/.exec(declaration) ?? [];
  return { declaration, name, short, value, help };
}

/** `no-gate` for `gate`, and `gate` for `no-gate`. */
export function oppositeOf(name: string): string {
  return name.startsWith("no-") ? name.slice("no-".length) : `no-${name}`;
}

/** Names each option by the flag that sets it. */
export function asFlags(flags: readonly Flag[]): Spelling {
  const flagFor = (option: string): Flag | undefined => flags.find((flag) => (flag.option ?? flag.name) === option);
  return {
    name(option): string {
      const flag = flagFor(option);
      return flag ? `--${flag.name}` : option;
    },
    toGive(option): string {
      const flag = flagFor(option);
      if (!flag) return option === "command" ? "one after --" : option;
      return `${flag.short ? `-${flag.short}` : `--${flag.name}`}${flag.value ? ` ${flag.value}` : ""}`;
    },
  };
}
