// The tools that start a recorded program. The client names a run and how to judge it, and never a command, a variable,
// a host or a file to write.
import * as z from "zod";
import { type Answer, fork } from "../../api/fork.ts";
import type { Isolation } from "../../api/isolation.ts";
import { replay } from "../../api/replay.ts";
import { outputKeeper } from "../../api/secrets.ts";
import { withShownRun } from "../../api/show.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { KeptRun } from "../../model/kept-run.ts";
import type { Line } from "../../model/printable.ts";
import { describeEnding } from "../../model/wording.ts";
import { describeIsolation } from "../isolate.ts";
import { describeSources, forkProblems } from "../reports/fork-report.ts";
import { reportLines } from "../reports/replay-report.ts";
import { onePage, textOfLines } from "./pages.ts";
import { IGNORE, ignoreRules, PAGING, RUN, type Served, type Tool, type ToolAnswer, tool } from "./tool.ts";

const KEPT_OUTPUT_BYTES = 1024 * 1024;

const LOOSE = z.boolean().optional().describe("Give a changed request the nearest unused answer, to see what follows");
const ANSWER = z.union([
  z.strictObject({
    status: z.int().default(200),
    headers: z.record(z.string(), z.string()).optional(),
    body: z.unknown().optional().describe("Sent as JSON, unless it is a string"),
  }),
  z.strictObject({ error: z.string().describe("Breaks the connection") }),
]);

interface Outcome {
  readonly heading: string;
  readonly lines: readonly Line[];
}

export function rerunTools(served: Served): Tool[] {
  const { folder, options, isolation } = served;
  if (!isolation) return [];
  let latest: Outcome | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  /** One program at a time: two might want the same port, or their forks the same name. */
  function inTurn(job: (onWarning: (message: string) => void) => Promise<Outcome>): Promise<ToolAnswer> {
    const answer = queue.then(async () => {
      const warnings: string[] = [];
      latest = undefined;
      const { heading, lines } = await job((message) => warnings.push(`warning: ${message}`));
      latest = { heading, lines: [...warnings, ...lines] };
      const [first, page] = onePage(heading, textOfLines(latest.lines), {});
      return [first.replace("ask for page", "ask show_result for page"), page] as const;
    });
    queue = answer.catch(() => {});
    return answer;
  }

  return [
    tool({
      name: "replay_run",
      description:
        "Runs a run's own command again, offline, on today's code and the recorded answers. Says where it diverges, and what it printed.",
      input: z.strictObject({ run: RUN, ignore: IGNORE, loose: LOOSE }),
      runsProgram: true,
      answer: ({ run, ignore, loose }, signal) =>
        inTurn(async (onWarning) => {
          const output = outputKeeper(KEPT_OUTPUT_BYTES, { redact: options.redact });
          const own = { ignore: ignoreRules(served, ignore), loose, signal, onWarning, onOutput: output.add };
          const report = await replay(folder.runAt(run), { ...options, ...own });
          const printed = (["stderr", "stdout"] as const).flatMap((stream) => {
            const text = output.text(stream).trimEnd();
            return text ? [`its ${stream}:`, ...text.split(/\r?\n/).map((line) => `  ${line}`)] : [];
          });
          const circumstances = describeCircumstances(isolation, report);
          return {
            heading: `the replay ${report.matched ? "matched" : "diverged"} (${circumstances})`,
            lines: [...reportLines(report), `it ended with ${describeEnding(report.ending)}`, ...printed],
          };
        }),
    }),
    tool({
      name: "fork_run",
      description:
        "Replays a run offline with a made-up answer for one call, and keeps the result as a new run. Nothing goes live, so a later call that isn't in the recording is refused.",
      input: z.strictObject({
        run: RUN,
        at: z.int().min(1).describe("The call that gets the answer"),
        answer: ANSWER.optional().describe("A model's call can only be made to fail"),
        ignore: IGNORE,
        loose: LOOSE,
      }),
      runsProgram: true,
      answer: ({ run, at, answer, ignore, loose }, signal) =>
        inTurn(async (onWarning) => {
          const file = folder.runAt(run);
          if (answer) await refuseToSpeakForModel(file, at, answer, signal);
          const { ignoreOutput, ignoreStdout, ignoreStderr, ...shared } = options;
          const output = folder.freeNameBeside(file, "fork");
          const own = { at, answer, ignore: ignoreRules(served, ignore), loose, signal, onWarning };
          const result = await fork(file, { ...shared, ...own, output, live: [] });
          const circumstances = describeCircumstances(isolation, result);
          const loosely = result.divergences.flatMap(({ kind, message }) => (kind === "loose-match" ? message : []));
          const lost = result.loss ? [`the new run is unfinished: ${result.loss.cause}`] : [];
          return {
            heading: `the fork is a new run, for show_run and diff_runs (${circumstances})`,
            lines: [
              `kept ${describeSources(result)} in ${folder.nameOf(result.movedTo ?? output)}`,
              result.timedOut ? "it timed out" : `it ended with ${describeEnding(result.ending)}`,
              ...[...lost, ...forkProblems(result, { at, answer }), ...loosely].map((problem) => `warning: ${problem}`),
              ...result.notes.map((note) => `note: ${note}`),
            ],
          };
        }),
    }),
    tool({
      name: "show_result",
      description: "Another page of what the latest replay_run or fork_run said. It runs nothing.",
      input: z.strictObject(PAGING),
      async answer(paging) {
        await queue;
        if (!latest) throw new CodeInstancesError("usage", "there is no result: call replay_run or fork_run first");
        return onePage(latest.heading, textOfLines(latest.lines), paging);
      },
    }),
  ];
}

function describeCircumstances(isolation: Isolation, { notGatedBecause }: Pick<KeptRun, "notGatedBecause">): string {
  return describeIsolation({
    ...isolation,
    ...(notGatedBecause ? { gated: false, notGatedBecause } : { gated: true }),
  });
}

/** An agent runs the commands that its model asks for, so a made-up reply would be a way to give it one. */
async function refuseToSpeakForModel(file: string, call: number, answer: Answer, signal: AbortSignal): Promise<void> {
  if ("error" in answer || (answer.status ?? 200) >= 400) return;
  const { members } = await withShownRun(file, { call, signal }, (shown) => shown.json());
  if (members.llm === undefined) return;
  const advice = 'give a "status" of 400 or more, or an "error"';
  throw new CodeInstancesError("usage", `call ${call} asks a model, whose reply the program might obey: ${advice}`);
}
