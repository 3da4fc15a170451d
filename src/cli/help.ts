import { table } from "../model/layout.ts";
import type { Command } from "./command.ts";
import { flagsOf } from "./parse.ts";

export function overview(commands: readonly Command[]): string[] {
  return [
    "codeinstances: a flight recorder for AI agents",
    "",
    "Usage: codeinstances <command> [options]",
    "",
    ...table(commands.map(({ name, summary }) => ["", name, summary])),
    "",
    "Run codeinstances <command> --help for its options and an example.",
  ];
}

export function commandHelp(command: Command): string[] {
  const { name, usage, summary, examples } = command;
  const rows = flagsOf(command).map(({ name: long, short, value, repeatable, help }) => [
    "",
    `${short ? `-${short}, ` : ""}--${long}${value ? ` ${value}` : ""}`,
    `${help}${repeatable ? " (repeatable)" : ""}`,
  ]);
  return [
    summary,
    "",
    `Usage: codeinstances ${name} ${usage}`.trimEnd(),
    "",
    ...table(rows),
    "",
    examples.length === 1 ? "Example:" : "Examples:",
    ...examples.map((example) => `  codeinstances ${example}`),
  ];
}
