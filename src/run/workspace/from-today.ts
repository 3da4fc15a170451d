import { agentOf } from "../../model/agents/agent-of.ts";
import { OptionError } from "../../model/errors.ts";
import { isWithin, pathFrom } from "../../model/paths.ts";
import type { Run } from "../../model/run.ts";
import { CurrentFiles, type Redact } from "../../workspace/copy/current-files.ts";
import { type KeptTree, locate } from "../../workspace/copy/kept-trees.ts";
import type { Spot } from "../../workspace/copy/layout.ts";
import { kindAt } from "../../workspace/copy/today.ts";
import { realPathOf } from "../../workspace/plan-trees.ts";
import { someOf, type Tools } from "../../workspace/tools.ts";
import type { RerunSettings } from "../settings.ts";

const CODE_FILE = /\.(?:py|[cm]?[jt]sx?|(?:ba|z)?sh|rb|php|pl|go|rs|java|kt|cs|exs?|lua)$/;

interface Replaying {
  readonly run: Run;
  readonly today: ReadonlyMap<KeptTree, string | undefined>;
  /** Each project, both where it was and where it is. */
  readonly known: readonly Spot[];
  readonly command: readonly string[];
  readonly directory: string;
  readonly redact: Redact;
}

export interface FromToday {
  /** Which code is run as it is today, and which isn't although it may have been edited. */
  readonly notes: readonly string[];
  hidesEdit(tree: KeptTree, path: string): boolean;
}

/** Changes the trees' entries to today's files, where those are the agent's code or the user has asked for them. */
export async function takeFromToday(
  tools: Tools,
  replaying: Replaying,
  { current, asRecorded, isLive }: Pick<RerunSettings, "current" | "asRecorded"> & { readonly isLive: boolean },
): Promise<FromToday> {
  const { today, known, command, redact } = replaying;
  const currentFiles = new Map<KeptTree, CurrentFiles>();
  for (const [tree, path] of today) if (path) currentFiles.set(tree, new CurrentFiles(tools, tree, path, redact));
  for (const path of current) await takeCurrent(tools, path, known, currentFiles);
  const hidesEdit = (tree: KeptTree, path: string): boolean =>
    !asRecorded && currentFiles.get(tree)?.hidesEdit(path) === true;
  // A known agent is installed elsewhere, and the workspace's code is only what it works on.
  const projects = asRecorded || agentOf(command) ? [] : [...today.keys()].filter(({ role }) => role === "project");
  for (const tree of projects) await currentFiles.get(tree)?.takeCode(entryPoints(tree, replaying));
  for (const own of isLive ? currentFiles.values() : []) own.takeCredentials();

  const ofAll = (paths: (tree: KeptTree, own: CurrentFiles | undefined) => readonly string[] | undefined): string[] =>
    projects.flatMap((tree) => paths(tree, currentFiles.get(tree)) ?? []);
  const isLoadingUnknown = projects.every(({ sources }) => sources.size === 0);
  const lists = {
    "edited since the recording, and run as it is today (--as-recorded doesn't)": ofAll((_, own) => own?.edited),
    "edited since the recording, but run as recorded because the run changed it (--current doesn't)": ofAll(
      (_, own) => own?.withheld,
    ),
    "not found on today's disk, and so run as recorded": ofAll(({ sources, entries, changed }, own) =>
      [...sources].filter((path) => entries.get(path)?.size && !changed.has(path) && !own?.has(path)),
    ),
    "edited since the recording, but given as recorded (--current takes today's)": ofAll((tree) =>
      isLoadingUnknown ? [...tree.entries.keys()].filter((path) => CODE_FILE.test(path) && hidesEdit(tree, path)) : [],
    ),
  };
  const notes = Object.entries(lists).flatMap(([what, paths]) =>
    paths.length > 0 ? [`${what}: ${someOf(paths)}`] : [],
  );
  return { notes, hidesEdit };
}

/** The files of a tree that the command itself runs, in any language, and any that the user's own command adds. */
function entryPoints(tree: KeptTree, { run, known, command, directory }: Replaying): string[] {
  return command.flatMap((word, index) => {
    const [spot, path = ""] = locate(known, pathFrom(directory, word)) ?? [];
    const isRun = index === 0 ? word.includes("/") : CODE_FILE.test(word) && !tree.changed.has(path);
    return spot?.tree === tree && (isRun || tree.sources.has(path) || !run.start.command.includes(word)) ? [path] : [];
  });
}

async function takeCurrent(
  tools: Tools,
  given: string,
  known: readonly Spot[],
  currentFiles: ReadonlyMap<KeptTree, CurrentFiles>,
): Promise<void> {
  const path = realPathOf(tools, given);
  const [spot, rest = ""] = locate(known, path) ?? [];
  if (!kindAt(tools, path) && !spot?.tree.entries.has(rest))
    throw new OptionError("current", `names ${given}, which isn't there`);
  const wholes = known.filter((one) => isWithin(path, one.path)).map(({ tree }) => tree);
  for (const tree of new Set(wholes)) await currentFiles.get(tree)?.takePath("");
  if (spot && rest !== "") await currentFiles.get(spot.tree)?.takePath(rest);
}
