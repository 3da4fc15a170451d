import { withRun } from "../format/with-run.ts";
import { isLoopback } from "../model/address.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { NetworkError } from "../model/failure.ts";
import type { Network } from "../model/network.ts";
import type { ProgramOptions } from "../model/processes.ts";
import type { ReplayReport } from "../model/report.ts";
import { type Run, stdioPieces, streamOf, valuePieces } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { Replayer, type ReplayerOptions } from "../modes/replayer.ts";
import { Verdict, type VerdictOptions } from "../modes/verdict.ts";
import { Upstream } from "../proxy/upstream.ts";
import { showsDebugger, startsDebugger } from "./debugger.ts";
import { listedHosts } from "./exemptions.ts";
import { launch, type RunOptions, wantsValues } from "./launch.ts";
import { type LiveOptions, liveUpstream } from "./live-upstream.ts";
import { resendSignals } from "./resend-signals.ts";
import { withStoredEnvironment } from "./stored-environment.ts";
import { gatherTrust, NO_TRUST } from "./trust.ts";
import { readRecordedValues } from "./values/recorded-values.ts";
import { ValueNotes } from "./values/value-notes.ts";
import { ValueSession } from "./values/value-session.ts";

export interface ReplayOptions extends RunOptions, LiveOptions, ReplayerOptions, VerdictOptions {
  /** By default, the recorded command. */
  readonly command?: readonly string[];
  /** Hosts, as `HOST` or `HOST:PORT`, that the program may really connect to, unless their calls are recorded. */
  readonly allow?: readonly string[];
  /** `recorded` feeds back what the recording has. `fallback` does too, but gives our own stdin if it has nothing. */
  readonly stdin?: "recorded" | "fallback" | "inherit";
  readonly echo?: ProgramOptions["echo"];
  /** Told before the recorded command is run. `directory` is set if that isn't the current one. */
  onStoredCommand?(command: readonly string[], directory: string | undefined): void;
}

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
  const allowed = listedHosts("allow", options.allow ?? []);
  if (!ownCommand) options.onStoredCommand?.(command, directory);
  const replayer = await Replayer.create(run, options);
  const { timeline } = replayer.progress;
  timeline.debugging = startsDebugger(command);
  const live = options.allow?.length ? liveUpstream(runtime, env, options) : undefined;
  const trust = live?.trust ?? (replayer.network.hasOwnServers ? gatherTrust(runtime, env, []) : NO_TRUST);
  const verdict = new Verdict(run, replayer, options);
  const { values: conditions, startedAt } = run.start;
  const recorded = readRecordedValues(valuePieces(run.events));
  const valueNotes = new ValueNotes();
  const onLines = (lines: Uint8Array): void => valueNotes.add(lines);
  const valueSession =
    conditions && wantsValues(options) ? new ValueSession({ conditions, startedAt, recorded, onLines }) : undefined;
  const { ending, timedOut } = await launch(runtime, {
    ...options,
    mode: "replay",
    upstream: live?.upstream ?? offlineUpstream(runtime, trust.all),
    trust,
    untouched: (endpoint) => allowed(endpoint) && !replayer.connections.hasCallsTo(endpoint),
    valueSession,
    proxied: run.start.proxied ?? false,
    responder: replayer,
    program: {
      command,
      directory,
      env,
      stdin: stdinFor(run, options.stdin ?? "recorded"),
      echo: options.echo ?? "nowhere",
      onStdio(stream, bytes): void {
        timeline.debugging ||= showsDebugger(bytes);
        verdict.addOutput(stream, bytes);
      },
    },
    onProgram(program): void {
      verdict.begin(program.terminals);
      const onDue = (signal: string): void => {
        if (timeline.debugging) warn(`the recorded run got ${signal} here; it is held back for the debugger`);
        else verdict.note(`the program was sent ${signal}, as it was when recorded`);
      };
      void resendSignals(run, program, timeline, () => verdict.printed, onDue);
      void program.ended.then(() => timeline.stop());
    },
  });
  if (timedOut) verdict.note("the program was ended by --timeout");
  for (const note of valueNotes.sentences()) verdict.note(note);
  if (recorded.drewEntropy) {
    verdict.hint(
      "the run drew key material that wasn't kept; if the difference comes from that, record with --keep-entropy",
    );
  }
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

/** All the network that a replay's proxy is given: loopback, for the run's own servers. */
function offlineUpstream({ network }: Runtime, roots: string): Upstream {
  const connect: Network["connect"] = (endpoint, signal) =>
    isLoopback(endpoint.host)
      ? network.connect(endpoint, signal)
      : Promise.reject(new NetworkError("unreachable", "replay never dials out"));
  return new Upstream({ network: { connect, lookup: async () => [] }, resolve: [], parentFor: () => undefined, roots });
}
