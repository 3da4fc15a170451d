import { OptionError } from "../model/errors.ts";
import type { ProgramOptions } from "../model/processes.ts";
import { type Run, stdioPieces, streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { RerunSettings } from "./settings.ts";
import { withStoredEnvironment } from "./stored-environment.ts";

export type Rerun = Omit<ProgramOptions, "echo" | "onStdio">;

/** How to start a recorded program again. */
export function rerunOf(runtime: Runtime, run: Run, settings: RerunSettings): Rerun {
  const ownCommand = settings.command;
  const command = ownCommand ?? run.start.command;
  if (command.length === 0)
    throw new OptionError(
      "command",
      "is needed",
      ({ toGive }) => `the recording has no command: give ${toGive("command")}`,
    );
  const directory = ownCommand || settings.staysHere ? undefined : directoryFor(runtime, run);
  const env = withStoredEnvironment(
    runtime.processes.environment(),
    run.start.env,
    ownCommand !== undefined,
    settings.onWarning,
  );
  if (!ownCommand) settings.onStoredCommand?.(command, directory);
  return { command, directory, env, stdin: stdinFor(run, settings.stdin ?? "recorded") };
}

/** The current folder, so that the code in this checkout runs; the recorded one if the command's files are only there. */
function directoryFor({ files, processes }: Runtime, { start: { command, directory } }: Run): string | undefined {
  const relative = command.filter((word, index) => /^[^-/\0][^\0]*$/.test(word) && (index > 0 || word.includes("/")));
  if (relative.some((word) => files.kindOf(`${processes.directory()}/${word}`) === "file")) return undefined;
  return relative.some((word) => files.kindOf(`${directory}/${word}`) === "file") ? directory : undefined;
}

function stdinFor(run: Run, wanted: NonNullable<RerunSettings["stdin"]>): ProgramOptions["stdin"] {
  const pieces = stdioPieces(run, "stdin");
  if (wanted === "inherit") return "inherit";
  if (pieces.length > 0) return streamOf(pieces);
  return wanted === "fallback" ? "inherit" : "none";
}
