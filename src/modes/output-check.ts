import { agentRules, describeAgentRules } from "../match/agent-rules.ts";
import { describeDivergence } from "../match/describe-divergence.ts";
import { describeIdleRule, type IgnoreRule } from "../match/ignore-rule.ts";
import { OutputComparison } from "../match/output-comparison.ts";
import { type Ending, endingIn, type StdioStream } from "../model/events.ts";
import type { Divergence } from "../model/report.ts";
import { hasProgram, type Run, stdioPieces } from "../model/run.ts";
import type { Redactor } from "../redact/redactor.ts";
import { ComparableOutput } from "./comparable-output.ts";
import { wasRedacted } from "./run-secrets.ts";

export interface OutputSettings {
  /** Only the `output:` rules among them count here. */
  readonly ignore?: readonly IgnoreRule[];
  /** A different stdout or exit status is only a note. */
  readonly ignoreOutput?: boolean;
  /** A different stdout is only a note. */
  readonly ignoreStdout?: boolean;
  /** A different stderr isn't even a note. */
  readonly ignoreStderr?: boolean;
}

/** The types of the exceptions that ended the recorded run and this one. */
export interface ChangedException {
  readonly recorded: string;
  readonly actual: string;
}

export interface OutputFindings {
  readonly divergences: readonly Divergence[];
  readonly notes: readonly string[];
  /** What couldn't be compared because the recording lacks it, as sentences. */
  readonly gaps: readonly string[];
  /** The program failed as the recorded run didn't, which explains any call that it never made. */
  readonly crashed?: boolean;
}

/** Compares what a replayed program prints, and how it ends, with the recording. */
export class OutputCheck {
  readonly #run: Run;
  readonly #options: OutputSettings;
  readonly #outputs = new Map<StdioStream, OutputComparison>();
  readonly #redacted = new Map<StdioStream, ComparableOutput>();
  readonly #rules: readonly IgnoreRule[];
  #terminalChanged = false;

  constructor(run: Run, options: OutputSettings, redactor: Redactor) {
    const isRedacted = wasRedacted(run.start);
    for (const stream of ["stdout", "stderr"] as const) {
      this.#redacted.set(stream, new ComparableOutput(stdioPieces(run, stream), isRedacted ? redactor : undefined));
    }
    this.#run = run;
    this.#options = options;
    this.#rules = [...agentRules(run.start.command), ...(options.ignore ?? [])].filter(({ inOutput }) => inOutput);
  }

  /** How many bytes of stdout there have been. */
  get printed(): number {
    return this.#redacted.get("stdout")?.size ?? 0;
  }

  /** `terminals` are the streams that the program sees as a terminal this time. */
  begin(terminals: readonly StdioStream[]): void {
    const { start, exit } = this.#run;
    for (const stream of ["stdout", "stderr"] as const) {
      const recordedIsPrefix = exit === undefined || Boolean(start.truncated?.includes(stream));
      const ignoreStyling = terminals.includes(stream) !== start.terminals.includes(stream);
      if (stream === "stdout") this.#terminalChanged = ignoreStyling;
      const recorded = this.#redacted.get(stream)?.recorded() ?? [];
      this.#outputs.set(
        stream,
        new OutputComparison(recorded, { ignoreStyling, recordedIsPrefix, rules: this.#rules }),
      );
    }
  }

  add(stream: StdioStream, bytes: Uint8Array): void {
    this.#outputs.get(stream)?.add(this.#redacted.get(stream)?.push(bytes) ?? bytes);
  }

  finish(actual: Ending, exceptions?: ChangedException): OutputFindings {
    const { start, exit } = this.#run;
    const { ignoreOutput, ignoreStdout, ignoreStderr } = this.#options;
    for (const [stream, output] of this.#redacted) this.#outputs.get(stream)?.add(output.end());
    const found: Divergence[] = [];
    if (exit && (exit.code !== actual.code || exit.signal !== actual.signal || exit.outcome !== actual.outcome)) {
      found.push(describeDivergence({ kind: "exit", recorded: endingIn(exit), actual }));
    } else if (exit && exceptions)
      found.push(describeDivergence({ kind: "exit", recorded: actual, actual, exceptions }));
    const stdout = this.#outputs.get("stdout")?.difference();
    const narrowest = stdout && this.#outputs.get("stdout")?.narrowestRules("output");
    if (stdout) found.push(describeDivergence({ kind: "stdout", ...stdout, ...(narrowest && { narrowest }) }));
    const isIgnored = ({ kind }: Divergence): boolean => Boolean(ignoreOutput || (ignoreStdout && kind === "stdout"));
    const notes = found.filter(isIgnored).map(({ message }) => message);
    if (stdout && this.#terminalChanged) {
      notes.push("stdout was a terminal in only one of the two runs, which some programs notice");
    }
    const stderr = ignoreStderr ? undefined : this.#outputs.get("stderr")?.difference();
    if (stderr) notes.push(`stderr differs at line ${stderr.line}`);
    notes.push(...this.#ruleNotes(stdout !== undefined));
    const gaps =
      exit || hasProgram(start)
        ? (start.truncated ?? []).map((stream) => `only the beginning of ${stream} was kept and compared`)
        : ["the recording holds only traffic, so there is no output or ending to compare"];
    return { divergences: found.filter((one) => !isIgnored(one)), notes, gaps };
  }

  /** Output isn't read to its end after a difference, so a rule may only seem to be idle. */
  #ruleNotes(differs: boolean): string[] {
    const applied = this.#rules.filter((rule) => [...this.#outputs.values()].some(({ applied }) => applied.has(rule)));
    const idle = differs ? [] : this.#rules.filter((rule) => !rule.builtIn && !applied.includes(rule));
    return [...describeAgentRules(applied, "its output"), ...idle.map(describeIdleRule)];
  }
}
