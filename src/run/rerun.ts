import { OptionError } from "../model/errors.ts";
import type { ProgramOptions } from "../model/processes.ts";
import { type Run, stdioPieces, streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { recordedFolder } from "./recorded-folder.ts";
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
  const directory = ownCommand || settings.staysHere ? undefined : recordedFolder(runtime, run.start);
  const env = withStoredEnvironment(
    runtime.processes.environment(),
    run.start.env,
    ownCommand !== undefined,
    settings.onWarning,
  );
  if (!ownCommand) settings.onStoredCommand?.(command, settings.staysHere ? runtime.processes.directory() : directory);
  return { command, directory, env, stdin: stdinFor(run, settings.stdin ?? "recorded") };
}

function stdinFor(run: Run, wanted: NonNullable<RerunSettings["stdin"]>): ProgramOptions["stdin"] {
  const pieces = stdioPieces(run, "stdin");
  if (wanted === "inherit") return "inherit";
  if (pieces.length > 0) return streamOf(pieces);
  return wanted === "fallback" ? "inherit" : "none";
}
