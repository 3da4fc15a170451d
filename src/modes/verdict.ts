import { describeDivergence } from "../match/describe-divergence.ts";
import { OutputComparison } from "../match/output-comparison.ts";
import type { Ending, StdioStream } from "../model/events.ts";
import type { Divergence, ReplayReport } from "../model/report.ts";
import { type Run, stdioPieces } from "../model/run.ts";
import type { Redactor } from "../redact/redactor.ts";
import { ComparableOutput } from "./comparable-output.ts";
import type { Replayer } from "./replayer.ts";

export interface VerdictOptions {
  /** A different stdout or exit status is only a note. */
  readonly ignoreOutput?: boolean;
  /** A different stderr isn't even a note. */
  readonly ignoreStderr?: boolean;
  /** There is no output or ending to compare. */
  readonly trafficOnly?: boolean;
}

/** Gathers all that a replay did, and judges it against the recording. */
export class Verdict {
  readonly #run: Run;
  readonly #replayer: Replayer;
  readonly #options: VerdictOptions;
  readonly #outputs = new Map<StdioStream, OutputComparison>();
  readonly #redacted = new Map<StdioStream, ComparableOutput>();
  readonly #notes: string[] = [];
  readonly #hints: string[] = [];
  #terminalChanged = false;

  constructor(run: Run, replayer: Replayer, options: VerdictOptions, redactor: Redactor) {
    const isRedacted = run.start.secrets !== undefined && !run.start.keptSecrets;
    for (const stream of ["stdout", "stderr"] as const) {
      this.#redacted.set(stream, new ComparableOutput(stdioPieces(run, stream), isRedacted ? redactor : undefined));
    }
    this.#run = run;
    this.#replayer = replayer;
    this.#options = options;
    if (run.id === undefined) this.note("the recording is unfinished: its recorder stopped before the run had ended");
    if (run.start.trafficOnly && !options.trafficOnly) {
      this.note("the recording holds only traffic, so there is no output or ending to compare");
    }
    for (const stream of run.start.truncated ?? []) this.note(`only the beginning of ${stream} was kept and compared`);
    for (const caveat of run.start.caveats ?? []) this.note(caveat);
  }

  /** How many bytes of stdout there have been. */
  get printed(): number {
    return this.#redacted.get("stdout")?.size ?? 0;
  }

  begin(terminals: readonly StdioStream[]): void {
    if (this.#options.trafficOnly) return;
    for (const stream of ["stdout", "stderr"] as const) {
      const recordedIsPrefix = this.#run.exit === undefined || Boolean(this.#run.start.truncated?.includes(stream));
      const ignoreStyling = terminals.includes(stream) !== this.#run.start.terminals.includes(stream);
      if (stream === "stdout") this.#terminalChanged = ignoreStyling;
      this.#outputs.set(
        stream,
        new OutputComparison(stdioPieces(this.#run, stream), { ignoreStyling, recordedIsPrefix }),
      );
    }
  }

  addOutput(stream: StdioStream, bytes: Uint8Array): void {
    this.#outputs.get(stream)?.add(this.#redacted.get(stream)?.push(bytes) ?? bytes);
  }

  note(text: string): void {
    this.#notes.push(text);
  }

  /** A note that is given only if the replay diverges. */
  hint(text: string): void {
    this.#hints.push(text);
  }

  report(ending: Ending): ReplayReport {
    const { progress } = this.#replayer;
    this.#replayer.finish();
    for (const [stream, output] of this.#redacted) this.#outputs.get(stream)?.add(output.end());
    const divergences = [...progress.divergences];
    if (progress.timeline.lostOrder && divergences.length === 0) {
      this.note("calls that overlapped when recorded didn't this time, so they may have finished in another order");
    }
    for (const divergence of this.#outputDivergences(ending)) {
      if (this.#options.ignoreOutput) this.note(divergence.message);
      else divergences.push(divergence);
    }
    const stderr = this.#options.ignoreStderr ? undefined : this.#outputs.get("stderr")?.difference();
    if (stderr) this.note(`stderr differs at line ${stderr.line}`);
    return {
      matched: divergences.length === 0,
      complete: this.#run.id !== undefined,
      calls: { recorded: progress.calls.length, followed: progress.followed },
      divergences,
      notes: [...this.#notes, ...progress.notes, ...(divergences.length > 0 ? this.#hints : [])],
      ending,
    };
  }

  *#outputDivergences(actual: Ending): Generator<Divergence> {
    const { exit } = this.#run;
    if (exit && !this.#options.trafficOnly && (exit.code !== actual.code || exit.signal !== actual.signal)) {
      yield describeDivergence({ kind: "exit", recorded: { code: exit.code, signal: exit.signal }, actual });
    }
    const stdout = this.#outputs.get("stdout")?.difference();
    if (!stdout) return;
    yield describeDivergence({ kind: "stdout", ...stdout });
    if (this.#terminalChanged)
      this.note("stdout was a terminal in only one of the two runs, which some programs notice");
  }
}
