import { FORK_OPTIONS, type ForkOptions, fork } from "../../api/fork.ts";
import { defaultOutput } from "../../api/new-file.ts";
import type { Arguments } from "../arguments.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "../flags.ts";
import { forwardingSignals } from "../forward-signals.ts";
import { endingOf, summarizeKept } from "../kept-run.ts";
import { usageError } from "../parse.ts";
import { describeSources, forkProblems } from "../reports/fork-report.ts";
import { inThisTerminal, ownCommand, STDIN_FLAG } from "../rerun.ts";

export const command: Command = {
  name: "fork",
  usage: "FILE --at N [options] [-- COMMAND...]",
  summary: "Replay a run up to a call, go live from there, and keep the new run",
  examples: [
    "fork runs/task-1841.instance --at 7 -o runs/fix.instance -- python3 agent.py --task 1841",
    "fork runs/task-1841.instance --at 3 --answer busy.json --offline",
  ],
  files: "<FILE>",
  runsProgram: true,
  flags: flagsOf(FORK_OPTIONS, {
    "--offline": "Let nothing go live",
    ...STDIN_FLAG,
    "-q, --quiet": "Print only warnings and errors of our own",
  }),

  async run(args, context) {
    const { terminal, print } = context;
    const output = args.text("output") || defaultOutput(args.file, "fork");
    const options = args.options(FORK_OPTIONS, {
      ...forkPoint(args),
      output,
      command: ownCommand(args),
      onWarning: print.warning,
    });
    const result = await forwardingSignals(terminal, (onStart, interrupted) =>
      fork(args.file, { ...options, terminal: { ...inThisTerminal(args, context), onStart, interrupted } }),
    );
    for (const { kind, message } of result.divergences) if (kind === "loose-match") print.warning(message);
    for (const lack of result.lacking) print.warning(lack);
    if (!args.has("quiet")) for (const note of result.notes) print.message(`note: ${note}`);
    const problems = forkProblems(result, options);
    for (const problem of problems) print.warning(problem);
    summarizeKept(result, { output, quiet: args.has("quiet"), did: `kept ${describeSources(result)}` }, context);
    const ending = endingOf(result);
    return ending.code === 0 && problems.length > 0 ? 1 : ending;
  },
};

function forkPoint(args: Arguments): Pick<ForkOptions, "at" | "live"> {
  const { at, live } = args.options({ at: FORK_OPTIONS.at, live: FORK_OPTIONS.live });
  if (live?.length) {
    if (args.has("offline")) throw usageError(command, "--offline and --live contradict each other");
    return { at: at ?? 1, live };
  }
  if (at === undefined) throw usageError(command, "fork needs --at N or --at divergence");
  return { at, live: args.has("offline") ? [] : undefined };
}
