import { withRun } from "../format/with-run.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { ForkedRun } from "../model/kept-run.ts";
import { answerOf, readAnswer } from "../run/answer-file.ts";
import { forkRun } from "../run/fork.ts";
import { checkPath, isRecord, PATH, type Rules, TEXTS } from "./check.ts";
import { COMMAND_RULES, KEEP_RULES, MATCH_RULES, PROGRAM_RULES, PROXY_RULES } from "./option-rules.ts";
import type { KeepOptions, MatchOptions, Path, ProgramOptions, ProxyOptions } from "./options.ts";
import { runWith } from "./run-with.ts";

/** A response, whose body is sent as JSON unless it is text; or a connection that breaks. */
export type Answer =
  | {
      readonly status?: number;
      readonly headers?: Readonly<Record<string, string | readonly string[]>>;
      readonly body?: unknown;
    }
  | { readonly error: string };

export interface ForkOptions extends KeepOptions, MatchOptions, ProgramOptions, ProxyOptions {
  /** The first call that isn't replayed, or `divergence` for the first that isn't in the recording. */
  readonly at: number | "divergence";
  /** By default, the recorded command. */
  readonly command?: readonly string[] | undefined;
  /** A made-up answer for the call at that point, or a JSON file that holds one. */
  readonly answer?: Answer | Path | undefined;
  /** The hosts that go live from there: by default, all. With an empty list, nothing is sent. */
  readonly live?: readonly string[] | undefined;
}

const RULES: Rules<ForkOptions> = {
  ...KEEP_RULES,
  ...MATCH_RULES,
  ...PROGRAM_RULES,
  ...PROXY_RULES,
  ...COMMAND_RULES,
  at: [`a call's number or "divergence"`, (value) => typeof value === "number" || value === "divergence"],
  answer: ["an object, a path or a file: URL", (value) => isRecord(value) || PATH[1](value)],
  live: TEXTS,
};

/** Replays a run up to a call, goes live from there, and keeps the new run. */
export function fork(file: Path, options: ForkOptions): Promise<ForkedRun> {
  return runWith(options, RULES, ({ runtime, watch, core }) => {
    const { answer: given, at } = options;
    if (at === undefined) throw new CodeInstancesError("usage", `at must be ${RULES.at[0]}`);
    const isFile = typeof given === "string" || given instanceof URL;
    const answer = isFile ? readAnswer(runtime.files, checkPath("answer", given)) : given && answerOf(given);
    const settings = { ...options, ...options.terminal, ...core, answer, output: checkPath("output", options.output) };
    return withRun(runtime, checkPath("the instance", file), (run) => forkRun(runtime, run, settings), watch);
  });
}
