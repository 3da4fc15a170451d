import * as v from "valibot";
import { encodeUtf8 } from "../model/bytes.ts";
import type { KeptRun } from "../model/kept-run.ts";
import { recordRun } from "../run/record.ts";
import { defaulted, type Given, type OptionType, optional, required } from "./options/option.ts";
import { COMMAND, MEGABYTE, SIZE } from "./options/run-types.ts";
import { ABSOLUTE_PATHS, CAPTURING, GOING_LIVE, ONE_PROGRAM, optionTable, PROXYING } from "./options/shared.ts";
import { runWith } from "./run-with.ts";

const INPUT: OptionType<string | Uint8Array, Uint8Array> = {
  wanted: "a string or a Uint8Array",
  schema: v.union([v.pipe(v.string(), v.transform(encodeUtf8)), v.instance(Uint8Array)]),
};

export const RECORD_OPTIONS = optionTable(
  {
    /** The program and its arguments. No shell reads them. */
    command: required(COMMAND),
    /** The program's stdin. By default it has none. */
    input: optional(INPUT),
    /** Files and folders whose state at the start is kept, with what the run changed. A replay runs in a copy. */
    workspace: defaulted(ABSOLUTE_PATHS, [], {
      "--workspace <PATH>": "Keep this folder or file, and replay in a copy of it",
    }),
    /** Past this many bytes, by default 32 MB, a repository's history and then its unchanged files are kept by commit. */
    workspaceLimit: defaulted(SIZE, 32 * MEGABYTE, {
      "--workspace-limit <SIZE>": "Keep a larger repository's unchanged files by commit",
    }),
  },
  "tool",
  ...CAPTURING,
  ...PROXYING,
  ...GOING_LIVE,
  ...ONE_PROGRAM,
);

export interface RecordOptions extends Given<typeof RECORD_OPTIONS> {}

/** Runs a program behind a proxy, and keeps the run in one file. A program that fails is a result, and no error. */
export function record(options: RecordOptions): Promise<KeptRun> {
  return runWith(RECORD_OPTIONS, options, (runtime, settings) =>
    recordRun(runtime, { ...settings, stdin: settings.terminal ? "observe" : settings.input }),
  );
}
