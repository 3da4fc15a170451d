import { secretRemover } from "../../api/secrets.ts";
import { SHRINK_OPTIONS, type ShrinkResult, shrink } from "../../api/shrink.ts";
import { counted } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { describeIsolation, isolateIfPossible } from "../isolate.ts";
import { usageError } from "../parse.ts";
import { shrinkLines } from "../reports/shrink-report.ts";
import { describeStoredCommand, ownCommand } from "../rerun.ts";
import { stoppingOnSignal } from "../stop-on-signal.ts";
import { withKeys } from "../with-keys.ts";

export const command: Command = {
  name: "shrink",
  usage: "--pass GOOD BAD [options] [-- COMMAND...]",
  summary: "Find the fewest answers, and fields in them, that make a good run fail",
  examples: [
    "shrink --pass runs/monday.instance runs/crash.instance",
    "shrink --pass good.instance bad.instance --match KeyError -o smallest.instance -- python3 agent.py",
  ],
  files: "<BAD>",
  runsProgram: true,
  flags: flagsOf(SHRINK_OPTIONS, JSON_FLAG),

  async run(args, { terminal, print }) {
    const pass = args.text("pass");
    if (!pass) throw usageError(command, "shrink needs --pass GOOD, a run that went well");
    const options = args.options(SHRINK_OPTIONS, {
      pass,
      output: args.text("output") || undefined,
      command: ownCommand(args),
      onWarning: print.warning,
      onRun: (runs, left, noun) => void print.status(`run ${runs}: ${counted(left, noun)} left`),
    });
    const withoutSecrets = secretRemover(options);
    const isolation = await isolateIfPossible(options, [pass, args.file], terminal);
    if (!("isolated" in isolation)) return isolation;
    let isSaid = false;
    function onStoredCommand(words: readonly string[], directory: string | undefined): void {
      if (!isSaid) print.message(withoutSecrets(describeStoredCommand(words, directory)));
      isSaid = true;
    }
    const { value: result, interrupted } = await stoppingOnSignal(terminal, (stop) =>
      shrink(args.file, { ...options, terminal: { echo: "nowhere", stop, isolation, onStoredCommand } }),
    );
    if (!result.isolated || !result.gated) print.message(describeIsolation(result));
    if (result.shrunk && result.movedAside) print.message(`moved the earlier ${result.output} to ${result.movedAside}`);
    if (args.has("json")) await print.json(resultJson(result));
    else if (result.shrunk) await print.result(shrinkLines(result, interrupted?.signal ?? "--max-runs"));
    else print.message(result.reason);
    return interrupted ?? (result.shrunk ? 0 : 1);
  },
};

function resultJson({ notIsolatedBecause: _, notGatedBecause, ...rest }: ShrinkResult): unknown {
  const result = { ...rest, not_gated_because: notGatedBecause };
  if (!result.shrunk) return result;
  const causes = result.causes.map((cause) => withKeys(cause, { goodSeq: "good_seq" }));
  return withKeys({ ...result, causes }, { movedAside: "moved_aside" });
}
