import { REPLAY_OPTIONS, replay } from "../../api/replay.ts";
import { secretRemover } from "../../api/secrets.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { forwardingSignals } from "../forward-signals.ts";
import { usageError } from "../parse.ts";
import { nextSteps } from "../reports/next-steps.ts";
import { reportLines } from "../reports/replay-report.ts";
import { inThisTerminal, ownCommand, STDIN_FLAG } from "../rerun.ts";
import { withKeys } from "../with-keys.ts";

export const command: Command = {
  name: "replay",
  usage: "FILE [options] [-- COMMAND...]",
  summary: "Run the program again, offline, on the recorded answers",
  examples: ["replay runs/task-1841.instance", "replay runs/task-1841.instance -- python3 -m pdb agent.py --task 1841"],
  files: "<FILE>",
  runsProgram: true,
  flags: flagsOf(REPLAY_OPTIONS, {
    "--isolate": "Run in a network namespace with no way out (Linux)",
    "--learn": "Find the ids and times that vary, and add rules for them to codeinstances.json",
    ...STDIN_FLAG,
    "--json": "Print the report as JSON; the program's stdout goes to stderr",
    "-q, --quiet": "Print no report if the replay matched",
  }),

  async run(args, context) {
    const { terminal, print } = context;
    const options = args.options(REPLAY_OPTIONS, { command: ownCommand(args), onWarning: print.warning });
    if (args.has("learn") && args.has("stdin"))
      throw usageError(command, "--learn replays several times, so it can't take --stdin");
    if (args.has("isolate")) {
      const { isolateIfPossible } = await import("../isolate.ts");
      const outcome = await isolateIfPossible({ ...options, isolate: true }, [args.file], terminal);
      if (!("isolated" in outcome)) return outcome;
    }
    if (args.has("learn")) return (await import("../learn.ts")).runLearning(args, options, context);
    const report = await forwardingSignals(terminal, (onStart, interrupted) =>
      replay(args.file, { ...options, terminal: { ...inThisTerminal(args, context), onStart, interrupted } }),
    );
    // The shell has put any key into the user's own command. Replay and fork both take its placeholder instead.
    const next = nextSteps(report, args, command.flags).map((step) => ({
      ...step,
      command: secretRemover(options)(step.command),
    }));
    if (args.has("json")) await print.json({ ...withKeys(report, { notGatedBecause: "not_gated_because" }), next });
    else if (!report.matched || !args.has("quiet")) print.message(...reportLines(report, next));
    return report.matched ? 0 : 1;
  },
};
