import { type ForkOptions, fork } from "../../api/fork.ts";
import type { ForkedRun } from "../../model/kept-run.ts";
import { counted } from "../../model/wording.ts";
import { type Arguments, badValue } from "../arguments.ts";
import type { Command } from "../command.ts";
import { forwardingSignals } from "../forward-signals.ts";
import { endingOf, summarizeKept } from "../kept-run.ts";
import { usageError } from "../parse.ts";
import { RERUN_FLAGS, rerunOptions } from "../rerun-flags.ts";

export const command: Command = {
  name: "fork",
  usage: "FILE --at N [options] [-- COMMAND...]",
  summary: "Replay a run up to a call, go live from there, and keep the new run",
  examples: [
    "fork runs/task-1841.instance --at 7 -o runs/fix.instance -- python3 agent.py --task 1841",
    "fork runs/task-1841.instance --at 3 --answer busy.json --offline",
  ],
  files: [1, 1],
  runsProgram: true,
  flags: [
    { name: "at", value: "N", help: "The first call not to replay, or divergence for the first miss" },
    {
      name: "output",
      short: "o",
      value: "FILE",
      help: "Where to keep the new run (default: beside FILE, as NAME.fork.instance)",
    },
    {
      name: "answer",
      value: "FILE",
      help: 'Give that call a made-up answer: {"status": 503, "body": "busy"} or {"error": "…"}',
    },
    {
      name: "live",
      value: "HOST",
      repeatable: true,
      help: "Let only this host go live; the recording answers the others",
    },
    { name: "offline", help: "Let nothing go live" },
    { name: "keep-secrets", help: "Don't redact credentials" },
    ...RERUN_FLAGS,
    { name: "quiet", short: "q", help: "Print only warnings and errors of our own" },
  ],

  async run(args, context) {
    const { terminal, print } = context;
    const output = args.text("output") || `${args.file.replace(/\.instance$/i, "")}.fork.instance`;
    const { stdin, onStoredCommand, ...options } = {
      ...rerunOptions(args, context),
      ...forkPoint(args),
      output,
      answer: args.text("answer"),
      keepSecrets: args.has("keep-secrets"),
    };
    const result = await forwardingSignals(terminal, (onStart) =>
      fork(args.file, { ...options, terminal: { echo: "stdout", stdin, onStart, onStoredCommand } }),
    );
    const problems = problemsOf(result, options);
    for (const problem of problems) print.warning(problem);
    summarizeKept(result, { output, quiet: args.has("quiet"), did: `kept ${describeSources(result)}` }, print);
    const ending = endingOf(result);
    return ending.code === 0 && problems.length > 0 ? 1 : ending;
  },
};

function forkPoint(args: Arguments): Pick<ForkOptions, "at" | "live"> {
  const hosts = args.list("live");
  if (args.has("offline") && hosts.length > 0) throw usageError(command, "--offline and --live contradict each other");
  const at = args.text("at")?.toLowerCase() ?? (hosts.length > 0 ? "1" : undefined);
  if (at === undefined) throw usageError(command, "fork needs --at N or --at divergence");
  if (!/^(\d+|divergence)$/.test(at)) throw badValue("at", "a call's number or divergence", at);
  return {
    at: at === "divergence" ? at : Number(at),
    live: hosts.length > 0 || args.has("offline") ? hosts : undefined,
  };
}

/** The ways in which this isn't the fork that was asked for. */
function problemsOf(
  { reached, answered, divergences, withheld }: ForkedRun,
  { at, answer }: Pick<ForkOptions, "at" | "answer">,
): string[] {
  const [first, ...later] = divergences;
  const problems = [...withheld];
  if (first) problems.push(`refused: ${first.message}${later.length > 0 ? ` (and ${later.length} more)` : ""}`);
  if (!reached && at !== "divergence") {
    problems.push(`the run never came to call ${at}${first ? "; --at divergence goes live at the first miss" : ""}`);
  } else if (answer && answered.given === 0) problems.push("no call took the made-up answer");
  return problems;
}

function describeSources({ calls, answered: { recording, given, live, refused } }: ForkedRun): string {
  const others = [
    ...(given > 0 ? [`${given} made up`] : []),
    `${live} live`,
    ...(refused > 0 ? [`${refused} refused`] : []),
  ];
  return `${counted(calls, "call")} (${[`${recording} replayed`, ...others].join(", ")})`;
}
