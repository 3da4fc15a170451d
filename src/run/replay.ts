import { withRun } from "../format/with-run.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { NetworkError } from "../model/failure.ts";
import type { ProgramOptions } from "../model/processes.ts";
import type { ReplayReport } from "../model/report.ts";
import { type Run, stdioPieces, streamOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { Replayer, type ReplayerOptions } from "../modes/replayer.ts";
import { Verdict, type VerdictOptions } from "../modes/verdict.ts";
import { Upstream } from "../proxy/upstream.ts";
import { launch, type RunOptions } from "./launch.ts";
import { resendSignals } from "./resend-signals.ts";
import { withStoredEnvironment } from "./stored-environment.ts";
import { NO_TRUST } from "./trust.ts";

export interface ReplayOptions extends RunOptions, ReplayerOptions, VerdictOptions {
  /** By default, the recorded command. */
  readonly command?: readonly string[];
  /** `recorded` feeds back what the recording has. `fallback` does too, but gives our own stdin if it has nothing. */
  readonly stdin?: "recorded" | "fallback" | "inherit";
  readonly echo?: ProgramOptions["echo"];
  /** Told before the recorded command is run. `directory` is set if that isn't the current one. */
  onStoredCommand?(command: readonly string[], directory: string | undefined): void;
}

/** Replay has no way out: this is all the network that its proxy is given. */
const OFFLINE = new Upstream({
  network: { connect: () => Promise.reject(new NetworkError("unreachable", "replay never dials out")) },
  resolve: [],
  parentFor: () => undefined,
  roots: "",
});

export function replay(runtime: Runtime, path: string, options: ReplayOptions): Promise<ReplayReport> {
  return withRun(runtime, path, (run) => replayRun(runtime, run, options));
}

async function replayRun(runtime: Runtime, run: Run, options: ReplayOptions): Promise<ReplayReport> {
  const ownCommand = options.command?.length ? options.command : undefined;
  const command = ownCommand ?? run.start.command;
  if (command.length === 0) throw new CodeInstancesError("usage", "the recording has no command: give one after --");
  const directory = ownCommand ? undefined : directoryFor(runtime, run);
  const warn = (message: string): void => options.onWarning?.(message);
  const env = withStoredEnvironment(runtime.processes.environment(), run.start.env, ownCommand !== undefined, warn);
  if (!ownCommand) options.onStoredCommand?.(command, directory);
  const replayer = await Replayer.create(run, options);
  const verdict = new Verdict(run, replayer, options);
  const { ending, timedOut } = await launch(runtime, {
    ...options,
    mode: "replay",
    upstream: OFFLINE,
    trust: NO_TRUST,
    responder: replayer,
    program: {
      command,
      directory,
      env,
      stdin: stdinFor(run, options.stdin ?? "recorded"),
      echo: options.echo ?? "nowhere",
      onStdio: (stream, bytes) => verdict.addOutput(stream, bytes),
    },
    onProgram(program): void {
      verdict.begin(program.terminals);
      const onSent = (signal: string): void => verdict.note(`the program was sent ${signal}, as it was when recorded`);
      void resendSignals(run, program, replayer.timeline, () => verdict.printed, onSent);
      void program.ended.then(() => replayer.timeline.stop());
    },
  });
  if (timedOut) verdict.note("the program was ended by --timeout");
  return verdict.report(ending);
}

/** The current folder, so that the code in this checkout runs; the recorded one if the command's files are only there. */
function directoryFor({ files }: Runtime, { start: { command, directory } }: Run): string | undefined {
  const relative = command.filter((word, index) => /^[^-/\0][^\0]*$/.test(word) && (index > 0 || word.includes("/")));
  if (relative.some((word) => files.kindOf(word) === "file")) return undefined;
  return relative.some((word) => files.kindOf(`${directory}/${word}`) === "file") ? directory : undefined;
}

function stdinFor(run: Run, wanted: NonNullable<ReplayOptions["stdin"]>): ProgramOptions["stdin"] {
  const pieces = stdioPieces(run, "stdin");
  if (wanted === "inherit") return "inherit";
  if (pieces.length > 0) return streamOf(pieces);
  return wanted === "fallback" ? "inherit" : "none";
}
