// What the commands that run a recorded program again have in common.

import type { FlagHelp } from "../api/options/option.ts";
import type { TerminalHandover } from "../api/terminal-handover.ts";
import { formatCommand } from "../model/layout.ts";
import type { Arguments } from "./arguments.ts";
import type { Context } from "./command.ts";
import { watchingFiles } from "./progress.ts";

export const STDIN_FLAG: FlagHelp = { "--stdin": "Give the program this stdin instead of the recorded one" };

/** Undefined leaves it to the recording. */
export function ownCommand({ program }: Arguments): readonly string[] | undefined {
  return program.length > 0 ? program : undefined;
}

export function describeStoredCommand(words: readonly string[], directory: string | undefined): string {
  return `running the recorded command${directory ? ` in ${directory}` : ""}: ${formatCommand(words)}`;
}

/** For a program that runs once, in the user's sight. */
export function inThisTerminal(args: Arguments, { terminal, print }: Context): TerminalHandover {
  return {
    echo: args.has("json") ? "stderr" : "stdout",
    stdin: args.has("stdin") ? "inherit" : terminal.stdinIsTerminal ? "fallback" : "recorded",
    onFiles: watchingFiles(print),
    onStoredCommand: (words, directory) => print.message(describeStoredCommand(words, directory)),
  };
}
