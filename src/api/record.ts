import { encodeUtf8 } from "../model/bytes.ts";
import type { KeptRun } from "../model/kept-run.ts";
import { recordRun } from "../run/record.ts";
import { checkPath, type Rules } from "./check.ts";
import { CAPTURE_RULES, COMMAND_RULES, PROGRAM_RULES, PROXY_RULES } from "./option-rules.ts";
import type { CaptureOptions, ProgramOptions, ProxyOptions } from "./options.ts";
import { runWith } from "./run-with.ts";

export interface RecordOptions extends CaptureOptions, ProgramOptions, ProxyOptions {
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly string[];
  /** The program's stdin. By default it has none. */
  readonly input?: string | Uint8Array | undefined;
}

const RULES: Rules<RecordOptions> = {
  ...CAPTURE_RULES,
  ...PROGRAM_RULES,
  ...PROXY_RULES,
  ...COMMAND_RULES,
  input: ["a string or a Uint8Array", (value) => typeof value === "string" || value instanceof Uint8Array],
};

/** Runs a program behind a proxy, and keeps the run in one file. A program that fails is a result, and no error. */
export function record(options: RecordOptions): Promise<KeptRun> {
  return runWith(options, RULES, ({ runtime, core }) => {
    const { input, terminal } = options;
    return recordRun(runtime, {
      ...options,
      ...core,
      output: checkPath("output", options.output),
      stdin: terminal ? "observe" : typeof input === "string" ? encodeUtf8(input) : input,
    });
  });
}
