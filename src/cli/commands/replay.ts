import { replay } from "../../api/replay.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { findSecrets } from "../../modes/run-secrets.ts";
import type { Command } from "../command.ts";
import { forwardingSignals } from "../forward-signals.ts";
import { nextSteps } from "../reports/next-steps.ts";
import { reportLines } from "../reports/replay-report.ts";
import { RERUN_FLAGS, rerunOptions } from "../rerun-flags.ts";

export const command: Command = {
  name: "replay",
  usage: "FILE [options] [-- COMMAND...]",
  summary: "Run the program again, offline, on the recorded answers",
  examples: ["replay runs/task-1841.instance", "replay runs/task-1841.instance -- python3 -m pdb agent.py --task 1841"],
  files: [1, 1],
  runsProgram: true,
  flags: [
    { name: "strict", help: "Demand the recorded order of requests" },
    { name: "loose", help: "Give a changed request the nearest unused answer, to see what follows" },
    { name: "ignore-output", help: "Let a different stdout or exit status pass" },
    { name: "ignore-stderr", help: "Don't note a different stderr" },
    { name: "isolate", help: "Run in a network namespace with no way out (Linux)" },
    ...RERUN_FLAGS,
    { name: "json", help: "Print the report as JSON; the program's stdout goes to stderr" },
    { name: "quiet", short: "q", help: "Print no report if the replay matched" },
  ],

  async run(args, context) {
    const { runtime, terminal, print } = context;
    const { stdin, onStoredCommand, ...options } = rerunOptions(args, context);
    if (args.has("isolate")) {
      if (args.list("allow").length > 0)
        throw new CodeInstancesError("usage", "--isolate leaves no way out, so it can't be used with --allow");
      const ending = await (await import("../isolate.ts")).rerunIsolated(terminal);
      if (ending) return ending;
    }
    const report = await forwardingSignals(terminal, (onStart) =>
      replay(args.file, {
        ...options,
        strict: args.has("strict"),
        loose: args.has("loose"),
        ignoreOutput: args.has("ignore-output"),
        ignoreStderr: args.has("ignore-stderr"),
        terminal: { echo: args.has("json") ? "stderr" : "stdout", stdin, onStart, onStoredCommand },
      }),
    );
    // The shell has put any key into the user's own command. Replay and fork both take its placeholder instead.
    const { redactor } = findSecrets(runtime, runtime.processes.environment(), {});
    const next = nextSteps(report, args, command.flags).map((step) => ({
      ...step,
      command: redactor.knownValues(step.command),
    }));
    if (args.has("json")) await print.json({ ...report, next });
    else if (!report.matched || !args.has("quiet")) print.message(...reportLines(report, next));
    return report.matched ? 0 : 1;
  },
};
