// `replay --learn`.
import { learn } from "../api/learn.ts";
import type { ReplayOptions } from "../api/replay.ts";
import { OptionError } from "../model/errors.ts";
import type { Ending } from "../model/events.ts";
import type { Learned } from "../model/learned.ts";
import { joinPath } from "../model/paths.ts";
import { type Line, quoted } from "../model/printable.ts";
import { counted } from "../model/wording.ts";
import type { Arguments } from "./arguments.ts";
import type { Context } from "./command.ts";
import { findProjectFile, PROJECT_FILE } from "./find-project-file.ts";
import { indented } from "./reports/change-lines.ts";
import { reportLines } from "./reports/replay-report.ts";
import { describeStoredCommand } from "./rerun.ts";
import { stoppingOnSignal } from "./stop-on-signal.ts";
import { withKeys } from "./with-keys.ts";

export async function runLearning(
  args: Arguments,
  { keepWorkspace: _, ...options }: ReplayOptions,
  { runtime, terminal, print }: Context,
): Promise<number | Ending> {
  if (args.typed("keep-workspace"))
    throw new OptionError("keepWorkspace", "can't go with --learn, which replays several times");
  const projectFile = args.has("no-config")
    ? undefined
    : (findProjectFile(runtime) ?? joinPath(runtime.processes.directory(), PROJECT_FILE));
  let isSaid = false;
  function onStoredCommand(words: readonly string[], directory: string | undefined): void {
    if (!isSaid) print.message(describeStoredCommand(words, directory));
    isSaid = true;
  }
  const { value: learned, interrupted } = await stoppingOnSignal(terminal, (signal) =>
    learn(args.file, { ...options, projectFile, signal, terminal: { echo: "nowhere", onStoredCommand } }).catch(
      (error: unknown) => (signal.aborted ? undefined : Promise.reject(error)),
    ),
  );
  if (!learned) return interrupted ?? 1;
  const { rules, pace, replays, report } = learned;
  const written = rules.length > 0 || pace ? projectFile : undefined;
  if (args.has("json")) {
    await print.json({
      ...withKeys(report, { notGatedBecause: "not_gated_because" }),
      learned: { rules: rules.map((rule) => withKeys(rule, { seenAt: "seen_at" })), pace, replays, file: written },
    });
  } else print.message(...learnedLines(learned, written));
  return report.matched ? 0 : 1;
}

function learnedLines({ rules, pace, replays, report }: Learned, written: string | undefined): [string, ...Line[]] {
  const tried = counted(replays, "replay");
  if (!report.matched) {
    const why = "more differs than ids, times, durations, ports and process ids";
    return [`learned nothing in ${tried}: ${why}`, ...indented(reportLines(report))];
  }
  if (rules.length === 0 && !pace) return [`nothing to learn: it matched in ${tried}`];
  const flags = [
    ...rules.map(({ rule, seenAt }) => [`--ignore ${quoted(rule)}`, `for ${seenAt}`]),
    ...(pace ? [[`--pace ${pace}`, "since it depends on how long answers take"]] : []),
  ];
  return [
    `learned in ${tried}, and the run now matches:`,
    ...indented(flags.flatMap(([text = "", why]): Line[] => [[{ text, style: "strong" }], `  ${why}`])),
    ...indented(written ? [`added to ${written}`] : []),
  ];
}
