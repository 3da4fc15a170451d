import { DEFAULT_OUTPUT } from "../../api/options/shared.ts";
import { RECORD_OPTIONS, record } from "../../api/record.ts";
import { SPLIT_OPTIONS } from "../../api/record-split.ts";
import { isSecretVariable } from "../../api/secrets.ts";
import { wrongText } from "../../model/errors.ts";
import { counted } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { forwardingSignals } from "../forward-signals.ts";
import { PUSHING_OPTIONS, prepareHandingOn } from "../hand-on.ts";
import { endingOf, summarizeKept } from "../kept-run.ts";
import { usageError } from "../parse.ts";
import { watchingFiles } from "../progress.ts";
import { DEFAULT_FOLDER, runSplit } from "../record-split.ts";

const SPLIT_FLAGS = flagsOf(SPLIT_OPTIONS).map(({ name }) => name);
/** Requests that overlap change the same files, so none of them has a state of its own to keep. */
const WHOLE_RUN_FLAGS = ["workspace"];

export const command: Command = {
  name: "record",
  usage: "[options] -- COMMAND...",
  summary: "Run a program and keep the run in one file",
  examples: [
    "record -o runs/task-1841.instance --env AGENT_MODE -- python3 agent.py --task 1841",
    "record --split --keep failed -o runs/ -- uvicorn app:app",
  ],
  files: "",
  runsProgram: true,
  flags: flagsOf(
    { ...RECORD_OPTIONS, ...SPLIT_OPTIONS, ...PUSHING_OPTIONS },
    {
      "--split": `Keep each request or job in a file of its own, in the folder -o (default: ${DEFAULT_FOLDER})`,
      "--sign <FILE>": "Sign the run with this key",
      "-q, --quiet": "Print only warnings and errors of our own",
    },
  ),

  async run(args, context) {
    const { terminal, print } = context;
    if (args.program.length === 0) throw usageError(command, "record needs a command to run, after --");
    const [output, quiet] = [args.text("output") ?? DEFAULT_OUTPUT, args.has("quiet")];
    if (output === "") throw wrongText("output", "a file name", output);
    const options = args.options(RECORD_OPTIONS, { command: args.program, output, onWarning: print.warning });
    for (const name of options.keepEnv?.filter(isSecretVariable) ?? [])
      print.warning(`--env ${name} looks like a key or other secret, and its value will be in the file`);
    const [misplaced] = (args.has("split") ? WHOLE_RUN_FLAGS : SPLIT_FLAGS).filter(
      (flag) => args.list(flag).length > 0,
    );
    if (misplaced) throw usageError(command, `--${misplaced} ${args.has("split") ? "can't go with" : "needs"} --split`);
    const handOn = await prepareHandingOn(args, context);
    if (args.has("split")) return runSplit(args, context, handOn);
    const result = await forwardingSignals(terminal, (onStart, interrupted) =>
      record({
        ...options,
        terminal: { echo: "stdout", onStart, interrupted, onFiles: quiet ? undefined : watchingFiles(print) },
      }),
    );
    summarizeKept(result, { output, quiet, did: `recorded ${counted(result.calls, "call")}` }, context);
    handOn.add(result.movedTo ?? output, result.id);
    await handOn.finish();
    return endingOf(result);
  },
};
