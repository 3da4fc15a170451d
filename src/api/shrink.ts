import { CodeInstancesError, messageOf, OptionError } from "../model/errors.ts";
import type { Gating } from "../model/gate.ts";
import type { NotShrunk, Shrunk } from "../model/shrink-result.ts";
import { withoutRepeats } from "../model/without-repeats.ts";
import { chooseGate } from "../run/choose-gate.ts";
import { currentIsolation, type Isolation } from "./isolation.ts";
import { defaultOutput } from "./new-file.ts";
import { defaulted, type Given, optional, required } from "./options/option.ts";
import { MATCHING, OPENING, optionTable, PROXYING, RESTORING, STARTING } from "./options/shared.ts";
import {
  COUNT,
  callback,
  DURATION,
  instancePath,
  listOf,
  PATH,
  PATTERN,
  type Path,
  parsedWith,
} from "./options/types.ts";
import { runWith } from "./run-with.ts";

export const SHRINK_OPTIONS = optionTable(
  {
    /** A run of the same task that went well. */
    pass: required(PATH, { "--pass <FILE>": "A run of the same task that went well" }),
    /** By default `NAME.shrunk.instance`, beside the bad run. A file that is already there is moved to a numbered name. */
    output: optional(PATH, { "-o, --output <FILE>": "Where to keep the result (default: NAME.shrunk.instance)" }),
    /** The failure must also print each of these, on stdout or stderr. In a string, `^` and `$` match at every line. */
    match: defaulted(listOf("strings and regular expressions", parsedWith(PATTERN, outputPattern)), [], {
      "--match <REGEX>": "The failure must also print this, on stdout or stderr",
    }),
    /** Give the best result so far after this many runs. By default, 200. */
    maxRuns: defaulted(COUNT, 200, { "--max-runs <N>": "Give the best result after this many runs" }),
    /** Milliseconds for each run. By default two minutes, or for a hang as long as the bad run took, up to 30 s. */
    timeout: optional(DURATION, { "--timeout <TIME>": "End each run after this long (default: 2m)" }),
    /** Told before each run, with how many answers or fields are still under suspicion. */
    onRun: optional(callback<[runs: number, left: number, of: "answer" | "field"]>()),
  },
  "isolate",
  "command",
  ...MATCHING,
  ...PROXYING,
  ...OPENING,
  ...STARTING,
  ...RESTORING,
);

export interface ShrinkOptions extends Given<typeof SHRINK_OPTIONS> {}

export type ShrinkResult = (Shrunk | NotShrunk) & Isolation & Gating;

/** Finds the fewest answers of a bad run, and fields in them, that make a good run fail, and keeps that run. */
export function shrink(file: Path, options: ShrinkOptions): Promise<ShrinkResult> {
  return runWith(SHRINK_OPTIONS, options, async (runtime, settings) => {
    const bad = instancePath(file);
    const { pass: good, output = defaultOutput(bad, "shrunk"), onWarning, onProgress, onRun } = settings;
    if (runtime.files.kindOf(output) === "folder")
      throw new CodeInstancesError("file", `can't create ${output}: it is a folder`);
    const isolation = currentIsolation({ isolate: settings.isolate, allowsHosts: false }, settings.terminal);
    const gating = chooseGate(runtime.processes, settings.gate, false);
    const [{ shrinkFiles }, { createScrubber }] = await Promise.all([
      import("../run/shrink/shrink.ts"),
      import("../run/scrubber.ts"),
    ]);
    const scrubber = createScrubber(runtime, settings);
    const result = await shrinkFiles(runtime, {
      ...settings,
      good,
      bad,
      output,
      // Progress counts runs here, and not the calls of each.
      onProgress: undefined,
      onRun(runs, left, of): void {
        onRun?.(runs, left, of);
        onProgress?.({ phase: "running", done: runs - 1, total: undefined });
      },
      onWarning: withoutRepeats((message) => onWarning(scrubber.text(message))),
    });
    return { ...scrubber.data(result), ...isolation, ...gating };
  });
}

/** A string may start with `(?i)`, as patterns do in Python and Go. */
function outputPattern(given: string | RegExp): RegExp {
  // With `g` or `y`, a pattern would go on from where it matched in the last run's output.
  if (given instanceof RegExp) return new RegExp(given, given.flags.replace(/[gy]/g, ""));
  const ignoresCase = given.startsWith("(?i)");
  try {
    return new RegExp(ignoresCase ? given.slice("(?i)".length) : given, ignoresCase ? "mi" : "m");
  } catch (error) {
    throw new OptionError(
      "match",
      `takes a regular expression, not "${given}": ${messageOf(error).split(": ").at(-1)}`,
    );
  }
}
