// cli.ts runs this before the dependencies are installed, so it imports none.
import { messageOf } from "../model/errors.ts";
import { requirePermissions, TO_READ_RUNS, TO_START_PROGRAMS } from "../runtime/deno-permissions.ts";
import { terminal } from "../runtime/terminal.ts";
import { Printer } from "./printer.ts";

const PROGRAM_COMMANDS = ["record", "replay", "fork", "test", "shrink", "runner"];

export function startsPrograms([command = "", ...words]: readonly string[]): boolean {
  const asksForHelp = /^(?:--help|-h)$/.test(words[0] ?? "");
  const servesReplays = command === "mcp" && words.some((word) => /^--?allow-run$/.test(word));
  return (PROGRAM_COMMANDS.includes(command) || servesReplays) && !asksForHelp;
}

/** Exits with one line if Deno withholds a permission that the command needs, or if `prepare` then fails. */
export async function preflight(prepare?: () => void): Promise<void> {
  const { args } = terminal;
  try {
    requirePermissions("this command", startsPrograms(args) ? TO_START_PROGRAMS : TO_READ_RUNS);
    prepare?.();
  } catch (error) {
    new Printer(terminal, {}).message(messageOf(error));
    await terminal.exit({ code: 2, signal: null });
  }
}
