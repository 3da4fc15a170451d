import type { Command } from "./command.ts";
import { declare, newParser } from "./parse.ts";

export function overview(commands: readonly Command[]): string[] {
  const parser = newParser();
  for (const { name, summary } of commands) parser.command(name, summary);
  parser.globalCommand.helpCallback = (sections) => [
    { body: "codeinstances: a flight recorder for AI agents" },
    ...sections.filter(({ title }) => title === "Usage" || title === "Commands"),
    { body: "Run codeinstances <command> --help for its options and an example." },
  ];
  return helpLines(parser);
}

export function commandHelp(command: Command): string[] {
  const parser = newParser();
  parser.globalCommand.helpCallback = ([_name, ...sections]) => [{ body: command.summary }, ...sections];
  return helpLines(declare(parser, command));
}

/** cac can only print its help, and does so on the console. All that we print goes through the `Printer` instead. */
function helpLines(subject: { outputHelp(): void }): string[] {
  const { info } = console;
  let printed = "";
  Object.assign(console, { info: (text: string) => (printed += text) });
  try {
    subject.outputHelp();
  } finally {
    Object.assign(console, { info });
  }
  return printed.split("\n").map((line) => line.trimEnd());
}
