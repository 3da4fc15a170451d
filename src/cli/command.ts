import type { Ending } from "../model/events.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Terminal } from "../model/terminal.ts";
import type { Arguments } from "./arguments.ts";
import type { Printer } from "./printer.ts";

export interface Flag {
  /** The long name, without dashes. */
  readonly name: string;
  readonly short?: string;
  /** What the help calls its value. A flag without one is a switch. */
  readonly value?: string;
  readonly repeatable?: boolean;
  readonly help: string;
}

export interface Context {
  readonly runtime: Runtime;
  readonly terminal: Terminal;
  readonly print: Printer;
}

export interface Command {
  readonly name: string;
  /** What follows the name in the usage line. */
  readonly usage: string;
  readonly summary: string;
  readonly examples: readonly string[];
  readonly flags: readonly Flag[];
  /** The fewest and most files that it takes. */
  readonly files: readonly [number, number];
  /** Whether a program's command line may follow. */
  readonly runsProgram?: boolean;
  /** Resolves to an exit code, or to how this process should end. */
  run(args: Arguments, context: Context): Promise<number | Ending>;
}
