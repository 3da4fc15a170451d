import type { Ending } from "../model/events.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Terminal } from "../model/terminal.ts";
import type { Arguments } from "./arguments.ts";
import type { Flag } from "./flags.ts";
import type { LostOutput } from "./lost-output.ts";
import type { Printer } from "./printer.ts";

export interface Context {
  readonly runtime: Runtime;
  readonly terminal: Terminal;
  readonly print: Printer;
  readonly lostOutput: LostOutput;
}

export interface Command {
  readonly name: string;
  /** The files that it takes, as cac reads them: `<FILE>` is needed, `[FILE]` isn't, and `[...FILE]` is any number. */
  readonly files: string;
  /** What follows the name in the usage line. */
  readonly usage: string;
  readonly summary: string;
  readonly examples: readonly string[];
  readonly flags: readonly Flag[];
  /** Whether a program's command line may follow. */
  readonly runsProgram?: boolean;
  /** Resolves to an exit code, or to how this process should end. */
  run(args: Arguments, context: Context): Promise<number | Ending>;
}
