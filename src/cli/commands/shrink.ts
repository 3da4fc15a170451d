import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import { formatCommand } from "../../model/layout.ts";
import { counted } from "../../model/wording.ts";
import { createScrubber } from "../../run/scrubber.ts";
import { shrink } from "../../run/shrink/shrink.ts";
import type { Command } from "../command.ts";
import { describeIsolation, isolateIfPossible } from "../isolate.ts";
import { usageError } from "../parse.ts";
import { shrinkLines } from "../reports/shrink-report.ts";
import { RERUN_FLAGS, rerunOptions } from "../rerun-flags.ts";
import { JSON_FLAG } from "../shared-flags.ts";
import { stoppingOnSignal } from "../stop-on-signal.ts";

const DEFAULT_MAX_RUNS = 200;
const SHARED_FLAGS = ["ignore", "ignore-host", "redact", "pace", "no-values", "no-shims"];

export const command: Command = {
  name: "shrink",
  usage: "--pass GOOD BAD [options] [-- COMMAND...]",
  summary: "Find the fewest answers, and fields in them, that make a good run fail",
  examples: [
    "shrink --pass runs/monday.instance runs/crash.instance",
    "shrink --pass good.instance bad.instance --match KeyError -o smallest.instance -- python3 agent.py",
  ],
  files: [1, 1],
  runsProgram: true,
  flags: [
    { name: "pass", value: "FILE", help: "A run of the same task that went well" },
    { name: "output", short: "o", value: "FILE", help: "Where to keep the result (default: NAME.shrunk.instance)" },
    { name: "match", value: "REGEX", repeatable: true, help: "The failure must also print this, on stdout or stderr" },
    { name: "max-runs", value: "N", help: `Give the best result after this many runs (default: ${DEFAULT_MAX_RUNS})` },
    { name: "timeout", value: "TIME", help: "End each run after this long (default: 2m)" },
    { name: "isolate", help: "Refuse to run where the program can't be cut off from the network" },
    { name: "no-isolate", help: "Don't cut the program off from the network" },
    ...RERUN_FLAGS.filter(({ name }) => SHARED_FLAGS.includes(name)),
    JSON_FLAG,
  ],

  async run(args, context) {
    const { runtime, terminal, print } = context;
    const good = args.text("pass");
    if (!good) throw usageError(command, "shrink needs --pass GOOD, a run that went well");
    const options = {
      ...rerunOptions(args, context),
      good,
      bad: args.file,
      output: args.text("output") || `${args.file.replace(/\.instance$/i, "")}.shrunk.instance`,
      match: args.list("match").map(pattern),
      maxRuns: args.count("max-runs") ?? DEFAULT_MAX_RUNS,
    };
    if (runtime.files.kindOf(options.output) === "folder")
      throw new CodeInstancesError("file", `can't create ${options.output}: it is a folder`);
    const scrubber = createScrubber(runtime, options);
    const isolation = await isolateIfPossible(args, terminal);
    if (!("isolated" in isolation)) return isolation;
    const said = new Set<string>();
    function sayOnce(message: string): void {
      if (!said.has(message)) print.message(scrubber.text(message));
      said.add(message);
    }
    const { value, interrupted } = await stoppingOnSignal(terminal, (stop) =>
      shrink(runtime, {
        ...options,
        stop,
        onWarning: (message) => sayOnce(`warning: ${message}`),
        onStoredCommand: (words, directory) =>
          sayOnce(`running the recorded command${directory ? ` in ${directory}` : ""}: ${formatCommand(words)}`),
        onRun: (runs, left, noun) => void print.status(`run ${runs}: ${counted(left, noun)} left`),
      }),
    );
    await print.status("");
    const result = scrubber.data(value);
    if (!isolation.isolated) print.message(describeIsolation(isolation));
    if (result.shrunk && result.moved_aside)
      print.message(`moved the earlier ${result.output} to ${result.moved_aside}`);
    if (args.has("json")) await print.json({ ...result, isolated: isolation.isolated });
    else if (result.shrunk) await print.result(shrinkLines(result, interrupted?.signal ?? "--max-runs"));
    else print.message(result.reason);
    return interrupted ?? (result.shrunk ? 0 : 1);
  },
};

function pattern(source: string): RegExp {
  const ignoresCase = source.startsWith("(?i)");
  try {
    return new RegExp(ignoresCase ? source.slice("(?i)".length) : source, ignoresCase ? "mi" : "m");
  } catch (error) {
    throw usageError(command, `--match: ${messageOf(error)}`);
  }
}
