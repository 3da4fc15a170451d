import { OptionError } from "../model/errors.ts";
import type { ProgramOptions } from "../model/processes.ts";
import { type Run, stdioPieces, streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { LiveOptions } from "../session/server-access.ts";
import type { RunOptions } from "./launch.ts";
import { withStoredEnvironment } from "./stored-environment.ts";

/** What replaying and forking have in common. */
export interface RerunOptions extends RunOptions, LiveOptions {
  /** By default, the recorded command. */
  readonly command?: readonly string[];
  /** Hosts, as `HOST` or `HOST:PORT`, that the program may really connect to, unless their calls are recorded. */
  readonly allow?: readonly string[];
  /** `recorded` feeds back what the recording has. `fallback` does too, but gives our own stdin if it has nothing. */
  readonly stdin?: "recorded" | "fallback" | "inherit";
  /** Never go to the recorded folder. */
  readonly staysHere?: boolean;
  /** Told before the recorded command is run. `directory` is set if that isn't the current one. */
  onStoredCommand?(command: readonly string[], directory: string | undefined): void;
}

export type Rerun = Omit<ProgramOptions, "echo" | "onStdio">;

/** How to start a recorded program again. */
export function rerunOf(runtime: Runtime, run: Run, options: RerunOptions): Rerun {
  const ownCommand = options.command?.length ? options.command : undefined;
  const command = ownCommand ?? run.start.command;
  if (command.length === 0)
    throw new OptionError(
      "command",
      "is needed",
      ({ toGive }) => `the recording has no command: give ${toGive("command")}`,
    );
  const directory = ownCommand || options.staysHere ? undefined : directoryFor(runtime, run);
  const warn = (message: string): void => options.onWarning?.(message);
  const env = withStoredEnvironment(runtime.processes.environment(), run.start.env, ownCommand !== undefined, warn);
  if (!ownCommand) options.onStoredCommand?.(command, directory);
  return { command, directory, env, stdin: stdinFor(run, options.stdin ?? "recorded") };
}

/** The current folder, so that the code in this checkout runs; the recorded one if the command's files are only there. */
function directoryFor({ files, processes }: Runtime, { start: { command, directory } }: Run): string | undefined {
  const relative = command.filter((word, index) => /^[^-/\0][^\0]*$/.test(word) && (index > 0 || word.includes("/")));
  if (relative.some((word) => files.kindOf(`${processes.directory()}/${word}`) === "file")) return undefined;
  return relative.some((word) => files.kindOf(`${directory}/${word}`) === "file") ? directory : undefined;
}

function stdinFor(run: Run, wanted: NonNullable<RerunOptions["stdin"]>): ProgramOptions["stdin"] {
  const pieces = stdioPieces(run, "stdin");
  if (wanted === "inherit") return "inherit";
  if (pieces.length > 0) return streamOf(pieces);
  return wanted === "fallback" ? "inherit" : "none";
}
