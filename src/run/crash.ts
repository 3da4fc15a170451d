import { blanked } from "../inspect/failure/blank.ts";
import { type Exception, findException } from "../inspect/failure/exception.ts";
import { exceptionOf, lastWords, MAX_LINE_CHARACTERS, shortLines, topFrames } from "../inspect/failure/failure.ts";
import { readableOutput } from "../inspect/output-text.ts";
import type { Ending } from "../model/events.ts";
import type { Crash } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import { literalPattern } from "../model/strings.ts";
import { describeEnding } from "../model/wording.ts";
import type { ChangedException } from "../modes/output-check.ts";

/** The end of what a replayed program printed, with its credentials taken out. */
export interface Printed {
  readonly stdout: string;
  readonly stderr: string;
}

export interface CrashFindings {
  readonly crash?: Crash;
  readonly exceptions?: ChangedException | undefined;
}

/** For a replayed program that didn't end with 0: how it failed, unless the recorded run failed in the same way. */
export function findCrash(run: Run, ending: Ending, printed: Printed): CrashFindings {
  const [stderr, stdout] = [linesOf(printed.stderr), linesOf(printed.stdout)];
  const [exception, recorded] = [findException(stderr) ?? findException(stdout), exceptionOf(run)];
  const recordedLines = [...shortLines(run, "stderr"), ...shortLines(run, "stdout")];
  if (exception && blanked(exception.heading) !== blanked(recorded?.heading ?? "")) {
    const { heading: error, frames } = exception;
    return {
      crash: { error, frames: topFrames(frames), message: `the program crashed: ${error}` },
      exceptions: recorded && changedException(recorded, recordedLines, exception, [...stderr, ...stdout]),
    };
  }
  if (run.exit?.code === ending.code && run.exit.signal === ending.signal) return {};
  const error = lastWords(stderr);
  const failed = `the program ${ending.signal ? "died of" : "failed with"} ${describeEnding(ending)}`;
  // A line that the recorded run printed too is only its usual log.
  if (error && !recordedLines.some((line) => blanked(line.trim()) === blanked(error)))
    return { crash: { error, frames: [], message: `${failed}; its last line on stderr: ${error}` } };
  return ending.signal ? { crash: { frames: [], message: failed } } : {};
}

function linesOf(output: string): string[] {
  return readableOutput(output)
    .split("\n")
    .map((line) => line.trimEnd().slice(0, MAX_LINE_CHARACTERS));
}

/**
 * Messages hold paths and addresses, so only the types are compared. Threads print their exceptions in any order, so
 * each type must be missing from all of the other run's output.
 */
function changedException(
  before: Exception,
  beforeLines: readonly string[],
  now: Exception,
  nowLines: readonly string[],
): ChangedException | undefined {
  // Bun calls many kinds of exception just "error".
  const typeOf = ({ heading }: Exception): string | undefined => /^(?!error\b)[\w.$]+/.exec(heading)?.[0];
  const lacks = (lines: readonly string[], type: string): boolean => {
    const word = new RegExp(`(?<![\\w$])${literalPattern(type)}(?![\\w$])`);
    return !lines.some((line) => word.test(line));
  };
  const [recorded, actual] = [typeOf(before), typeOf(now)];
  return recorded && actual && lacks(nowLines, recorded) && lacks(beforeLines, actual)
    ? { recorded, actual }
    : undefined;
}
