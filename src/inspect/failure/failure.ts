import { mcpOverHttp } from "../../llm/mcp-over-http.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Call, Run } from "../../model/run.ts";
import { isServed, isSpare } from "../../model/scope.ts";
import { shortened } from "../../model/wording.ts";
import { descriptionOf, fullNameOf } from "../../protocols/protocols.ts";
import { ordinaryRefusals } from "../ordinary-endings.ts";
import { describeOutcome, hasFailed } from "../outcome.ts";
import { lastLines } from "../output-text.ts";
import { blanked } from "./blank.ts";
import { type Exception, type Frame, findException } from "./exception.ts";

const SEARCHED_BYTES = 256 * 1024;
export const MAX_LINE_CHARACTERS = 500;
const TOP_FRAMES = 3;
/** What runtimes and their tools print after any crash, and lines without a word, such as a closing brace. */
const SAYS_NOTHING =
  /^(?:Node\.js v\d|Bun v\d|\(Use `node --trace-|exit status \d+$|note: run with `RUST_BACKTRACE|\s+from .+:\d+:in |[^\p{L}\p{N}]*$)/u;

/** How a run failed, with all that varies between runs blanked. */
export interface RunFailure {
  /** All the other fields in one line. */
  readonly fingerprint: string;
  readonly ending: string;
  /** The exception, or else the last line on stderr. */
  readonly error: string | undefined;
  readonly frames: readonly string[];
  readonly failedCalls: readonly string[];
}

/** Undefined if the run didn't fail. */
export function fingerprintFailure(run: Run, codecs: Codecs): RunFailure | undefined {
  const { start, exit } = run;
  if (!hasFailed(start, exit)) return undefined;
  const exception = exceptionOf(run);
  const outcome = describeOutcome(start, exit);
  // A request's ending names the type of its exception, and so does the error that follows it.
  const ending = exit?.outcome && exception ? outcome.replace(/^(status \d+), .*/, "$1") : outcome;
  // The last line of a program that was stopped from outside says only how far it had come.
  const endedItself = exit?.signal === null && !exit.timedOut;
  const line = exception?.heading ?? (endedItself ? lastWords(shortLines(run, "stderr")) : undefined);
  const error = line && shortened(blanked(line), 200);
  const frames = topFrames(exception?.frames ?? []).map(blanked);
  const refusals = ordinaryRefusals(run.calls, mcpOverHttp(run.calls, codecs));
  const failedCalls = lastingFailures(run.calls.filter((call) => !isSpare(call) && !refusals.has(call.seq)));
  const parts = [ending, error, frames.length > 0 && `at ${frames.join(" < ")}`, ...failedCalls];
  return { fingerprint: parts.filter(Boolean).join(" | "), ending, error, frames, failedCalls };
}

export function exceptionOf(run: Run): Exception | undefined {
  return findException(shortLines(run, "stderr")) ?? findException(shortLines(run, "stdout"));
}

/** An SDK throws from the same few lines whoever called it, so the program's own frames say more. */
export function topFrames(frames: readonly Frame[]): string[] {
  const own = frames.filter(({ inLibrary }) => !inLibrary);
  return (own.length > 0 ? own : frames).slice(0, TOP_FRAMES).map(({ text }) => text);
}

export function lastWords(stderr: readonly string[]): string | undefined {
  return stderr.findLast((line) => !SAYS_NOTHING.test(line))?.trim();
}

export function shortLines(run: Run, stream: "stdout" | "stderr"): string[] {
  return lastLines(run, stream, SEARCHED_BYTES).map((line) => line.slice(0, MAX_LINE_CHARACTERS));
}

/** A failure that a later call to the same URL got over, such as a rate limit, would only split a group. */
function lastingFailures(calls: readonly Call[]): string[] {
  const latest = new Map<string, string | number | undefined>();
  for (const call of calls) {
    const [{ failure }, result] = [call, descriptionOf(call).result(call)];
    const status = result?.isError ? result.status : undefined;
    // One service answers under many names and addresses.
    const name = isServed(call) ? fullNameOf(call).replace(/\w+:\/\/[^/]*/, "") : fullNameOf(call);
    latest.set(name, status ?? (failure?.side === "response" ? failure.reason : undefined));
  }
  const described = [...latest].flatMap(([request, trouble]) =>
    trouble === undefined ? [] : `${blanked(request.replace(/[?#].*/s, "").slice(0, MAX_LINE_CHARACTERS))}: ${trouble}`,
  );
  return [...new Set(described)].sort();
}
