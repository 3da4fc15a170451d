import { messageOf, OptionError } from "../model/errors.ts";
import type { Run } from "../model/run.ts";
import { literalPattern } from "../model/strings.ts";
import { runtime } from "../runtime/runtime.ts";
import { withRun } from "../store/open-run.ts";
import { FileBatch, type Paths } from "./batch.ts";
import { defaulted, type Given, optional, type Resolved, resolveArgument, resolveOptions } from "./options/option.ts";
import { BATCHING, optionTable, SELECTING } from "./options/shared.ts";
import { BOOLEAN, COUNT, PATTERN } from "./options/types.ts";

/** The first match on a line. */
export interface GrepMatch {
  /** Undefined outside a call, as in the program's output. */
  readonly call: number | undefined;
  /** Such as `assistant` or `stdout`. */
  readonly place: string;
  /** From the same line, with `…` where it was cut. */
  readonly before: string;
  readonly match: string;
  readonly after: string;
}

export interface GrepResult {
  readonly file: string;
  readonly matches: readonly GrepMatch[];
}

export const GREP_OPTIONS = optionTable(
  {
    /** Match upper and lower case alike. */
    ignoreCase: defaulted(BOOLEAN, false, { "-i, --ignore-case": "Match upper and lower case alike" }),
    /** A pattern that is a string is plain text, and no regular expression. */
    fixedStrings: defaulted(BOOLEAN, false, { "-F, --fixed-strings": "The pattern is plain text" }),
    /** At most so many matches from each run. */
    maxCount: optional(COUNT, { "-m, --max-count <N>": "At most N lines from each run" }),
  },
  ...SELECTING,
  ...BATCHING,
);

export interface GrepOptions extends Given<typeof GREP_OPTIONS> {}

/**
 * Searches prompts, replies, tool traffic and output, and yields each run that matches. A file that can't be read goes
 * to `onError`. Without that, its error is thrown once the other files have been searched.
 */
export async function* grep(
  pattern: string | RegExp,
  paths?: Paths,
  options: GrepOptions = {},
): AsyncGenerator<GrepResult, void> {
  const settings = resolveOptions(GREP_OPTIONS, options);
  const { maxCount, onError } = settings;
  const expression = expressionOf(resolveArgument("the pattern", PATTERN, pattern), settings);
  const batch = await FileBatch.selected(paths, settings);
  const { grepRun } = await import("../inspect/grep/grep.ts");
  async function matchesIn(run: Run): Promise<GrepMatch[]> {
    const matches: GrepMatch[] = [];
    for (const { call, ...hit } of await grepRun(run, expression, runtime.codecs)) {
      if (matches.push({ call, ...hit }) === maxCount) break;
    }
    return matches;
  }
  const results = batch.each(async (file) => ({
    file,
    matches: await withRun(runtime, file, matchesIn, batch.reading),
  }));
  for await (const result of results) if (result.matches.length > 0) yield result;
  if (batch.errors[0] && !onError) throw batch.errors[0].error;
}

function expressionOf(pattern: string | RegExp, { ignoreCase, fixedStrings }: Resolved<typeof GREP_OPTIONS>): RegExp {
  if (pattern instanceof RegExp)
    return ignoreCase && !pattern.ignoreCase ? new RegExp(pattern, `${pattern.flags}i`) : pattern;
  try {
    return new RegExp(fixedStrings ? literalPattern(pattern) : pattern, ignoreCase ? "i" : "");
  } catch (error) {
    const problem = `isn't a regular expression (${messageOf(error).split(": ").at(-1)})`;
    throw new OptionError(
      "the pattern",
      problem,
      ({ toGive }) => `"${pattern}" ${problem}; for plain text, give ${toGive("fixedStrings")}`,
    );
  }
}
