import * as v from "valibot";
import { OptionError } from "../model/errors.ts";
import type { KeptScopeRun, SplitRun } from "../model/kept-run.ts";
import { type Given, type OptionType, optional, required } from "./options/option.ts";
import { COMMAND, SIZE } from "./options/run-types.ts";
import { CAPTURING, GOING_LIVE, ONE_PROGRAM, optionTable, PROXYING } from "./options/shared.ts";
import { callback, oneOf, readWith } from "./options/types.ts";
import { runWith } from "./run-with.ts";

const RATE: OptionType<number> = {
  wanted: "a number from 0 to 1",
  schema: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
  fromText: readWith("a share such as 0.01 or 1%", (text) => {
    const [, number, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(text) ?? [];
    const rate = Number(number) / (percent ? 100 : 1);
    return rate <= 1 ? rate : undefined;
  }),
};

/** The options that a whole program's recording doesn't have. */
export const SPLIT_OPTIONS = {
  /** `failed` keeps a run only if it had a status of 500 or more, or an exception, or never ended. By default, `all`. */
  keep: optional(oneOf(["all", "failed"]), { "--keep <WHICH>": "With --split: all, or only the runs that failed" }),
  /** The share of the other runs to keep beside the failed ones. */
  sample: optional(RATE, { "--sample <RATE>": "With --split: keep the failed runs, and this share of the rest" }),
  /** Bytes. The folder's oldest good runs make room for new ones, and then its oldest failed runs. */
  maxSize: optional(SIZE, { "--max-size <SIZE>": "With --split: remove the oldest runs past this size" }),
};

export const RECORD_SPLIT_OPTIONS = optionTable(
  {
    /** The server or worker, and its arguments. No shell reads them. */
    command: required(COMMAND),
    ...SPLIT_OPTIONS,
    /** Told of each file once it is complete. */
    onKept: optional(callback<[run: KeptScopeRun]>()),
  },
  "tool",
  ...CAPTURING,
  ...PROXYING,
  ...GOING_LIVE,
  ...ONE_PROGRAM,
);

export interface RecordSplitOptions extends Given<typeof RECORD_SPLIT_OPTIONS> {}

/** Runs a server or a worker to its end, and keeps each request or job in a file of its own, in the folder `output`. */
export function recordSplit(options: RecordSplitOptions): Promise<SplitRun> {
  return runWith(RECORD_SPLIT_OPTIONS, options, async (runtime, settings) => {
    const { keep, sample = keep === "failed" ? 0 : 1, shims, terminal } = settings;
    if (keep === "all" && settings.sample !== undefined)
      throw new OptionError(
        "sample",
        "leaves runs out",
        ({ name }) => `${name("sample")} can't go with ${name("keep")} all`,
      );
    if (!shims) throw new OptionError("shims", "are needed", () => "only the shims can tell requests and jobs apart");
    const { recordSplitRun } = await import("../run/scopes/record-split.ts");
    return recordSplitRun(runtime, { ...settings, sample, stdin: terminal ? "inherit" : "none" });
  });
}
