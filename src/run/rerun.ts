import { OptionError } from "../model/errors.ts";
import type { ProgramOptions } from "../model/processes.ts";
import { type Run, stdioPieces, streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { describeRunnersTest } from "../model/test-runner.ts";
import { withInterpreterHere } from "./missing-interpreter.ts";
import { recordedFolder } from "./recorded-folder.ts";
import type { RerunSettings } from "./settings.ts";
import { withStoredEnvironment } from "./stored-environment.ts";
import type { CopySettings, WorkspaceCopy } from "./workspace/workspace-copy.ts";

export type Rerun = Omit<ProgramOptions, "echo" | "onStdio">;

/** A recorded program that is ready to start again. */
export interface Prepared {
  readonly rerun: Rerun;
  /** For starting it, and for reading the files that it will see. */
  readonly inside: Runtime;
  /** Undefined if the recording has no workspace. */
  readonly copy: WorkspaceCopy | undefined;
}

/** Runs a task that starts the recorded program, in a fresh copy of its workspace if it has one. */
export async function withRerun<T>(
  runtime: Runtime,
  run: Run,
  settings: CopySettings,
  task: (prepared: Prepared) => Promise<T>,
): Promise<T> {
  const plain = rerunOf(runtime, run, settings);
  const hasWorkspace = run.start.requires?.includes("workspace");
  for (const option of hasWorkspace ? [] : (["asRecorded", "keepWorkspace"] as const)) {
    if (settings[option]) throw new OptionError(option, "needs a recording that was made with a workspace");
  }
  const copy = hasWorkspace
    ? await (await import("./workspace/workspace-copy.ts")).openCopy(runtime, run, plain, settings)
    : undefined;
  try {
    const [given, inside] = [copy?.program ?? plain, copy?.runtime ?? runtime];
    const rerun = settings.command ? given : withInterpreterHere(inside, given, settings.onWarning);
    const { command, directory } = rerun;
    const here = runtime.processes.directory();
    const shown = settings.staysHere ? (directory ?? here) : copy && directory === here ? undefined : directory;
    if (!settings.command) settings.onStoredCommand?.(command, shown);
    return await task({ rerun, inside, copy });
  } finally {
    copy?.close();
  }
}

function rerunOf(runtime: Runtime, run: Run, settings: RerunSettings): Rerun {
  const ownCommand = settings.command;
  const command = ownCommand ?? run.start.command;
  const { scope } = run.start;
  if (command.length === 0 && scope?.kind === "test")
    throw new OptionError("command", "is needed", () => describeRunnersTest(scope.name));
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
  return { command, directory, env, stdin: stdinFor(run, settings.stdin ?? "recorded") };
}

function stdinFor(run: Run, wanted: NonNullable<RerunSettings["stdin"]>): ProgramOptions["stdin"] {
  const pieces = stdioPieces(run, "stdin");
  if (wanted === "inherit") return "inherit";
  if (pieces.length > 0) return streamOf(pieces);
  return wanted === "fallback" ? "inherit" : "none";
}
