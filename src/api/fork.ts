import * as v from "valibot";
import type { GivenAnswer } from "../model/exchange.ts";
import type { Files } from "../model/files.ts";
import type { ForkedRun } from "../model/kept-run.ts";
import { forkRun } from "../run/fork.ts";
import { withRun } from "../store/open-run.ts";
import { type Given, isRecord, type OptionType, optional, required } from "./options/option.ts";
import { hosts } from "./options/run-types.ts";
import { ANSWERING, ONE_PROGRAM, optionTable, RESTORING } from "./options/shared.ts";
import { instancePath, PATH, type Path, parsedWith, readWith } from "./options/types.ts";
import { runWith } from "./run-with.ts";

/** A response, whose body is sent as JSON unless it is text; or a connection that breaks. */
export type Answer =
  | {
      readonly status?: number;
      readonly headers?: Readonly<Record<string, string | readonly string[]>>;
      readonly body?: unknown;
    }
  | { readonly error: string };

const FORK_POINT: OptionType<number | "divergence"> = {
  wanted: `a call's number or "divergence"`,
  schema: v.union([v.number(), v.literal("divergence")]),
  fromText: readWith("a call's number or divergence", (text) => {
    if (text.toLowerCase() === "divergence") return "divergence";
    return /^\d+$/.test(text) ? Number(text) : undefined;
  }),
};

/** Resolves to the answer, or to the path of its file. */
const ANSWER: OptionType<Answer | Path, Answer | string> = {
  wanted: "an object, a path or a file: URL",
  schema: v.union([PATH.schema, v.custom<Answer>((value) => isRecord(value) && !(value instanceof URL))]),
  fromText: PATH.fromText,
};

const LIVE_HOSTS = parsedWith(hosts("live"), (listed) => listed ?? ("none" as const));

export const FORK_OPTIONS = optionTable(
  {
    /** The first call that isn't replayed, or `divergence` for the first that isn't in the recording. */
    at: required(FORK_POINT, { "--at <N>": "The first call not to replay, or divergence for the first miss" }),
    /** A file that is already there is moved to a numbered name. */
    output: required(PATH, {
      "-o, --output <FILE>": "Where to keep the new run (default: beside FILE, as NAME.fork.instance)",
    }),
    /** A made-up answer for the call at that point, or a JSON file that holds one. */
    answer: optional(ANSWER, {
      "--answer <FILE>": 'Give that call a made-up answer: {"status": 503, "body": "busy"} or {"error": "…"}',
    }),
    /** The hosts that go live from there: by default, all. With an empty list, nothing is sent. */
    live: optional(LIVE_HOSTS, { "--live <HOST>": "Let only this host go live; the recording answers the others" }),
  },
  "command",
  "keepSecrets",
  "loose",
  ...ANSWERING,
  ...ONE_PROGRAM,
  ...RESTORING,
  "keepWorkspace",
);

export interface ForkOptions extends Given<typeof FORK_OPTIONS> {}

/** Replays a run up to a call, goes live from there, and keeps the new run. */
export function fork(file: Path, options: ForkOptions): Promise<ForkedRun> {
  return runWith(FORK_OPTIONS, options, async (runtime, settings) => {
    const answer = settings.answer === undefined ? undefined : await loadAnswer(runtime.files, settings.answer);
    return withRun(runtime, instancePath(file), (run) => forkRun(runtime, run, { ...settings, answer }), settings);
  });
}

async function loadAnswer(files: Files, given: Answer | string): Promise<GivenAnswer> {
  const { answerOf, readAnswer } = await import("../run/answer-file.ts");
  return typeof given === "string" ? readAnswer(files, given) : answerOf(given);
}
