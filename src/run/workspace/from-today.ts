import { agentOf } from "../../model/agents/agent-of.ts";
import { OptionError } from "../../model/errors.ts";
import { isWithin, pathFrom } from "../../model/paths.ts";
import type { Run } from "../../model/run.ts";
import { someOf } from "../../model/wording.ts";
import { isCodeFile } from "../../model/workspace.ts";
import { CurrentFiles, type Redact } from "../../workspace/copy/current-files.ts";
import { type KeptTree, locate } from "../../workspace/copy/kept-trees.ts";
import type { Spot } from "../../workspace/copy/layout.ts";
import { realPathOf } from "../../workspace/plan-trees.ts";
import { kindAt, type Tools } from "../../workspace/tools.ts";
import type { RerunSettings } from "../settings.ts";

const SHIMMED_CODE = /\.(?:py|[cm]?[jt]sx?)$/;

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
  readonly notes: readonly string[];
  /** Of code that is run as recorded although it may have been edited, so that a match may prove less than it seems to. */
  readonly cautions: readonly string[];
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
  const hidden = ofAll((tree) => [...tree.entries.keys()].filter((path) => hidesEdit(tree, path)));
  // Python and JavaScript that the program loads are checked when it does. Of other code, nothing tells us.
  const isLoadingKnown = projects.some(({ sources }) => sources.size > 0);
  const mayBeRun = (path: string): boolean => isCodeFile(path) && !(isLoadingKnown && SHIMMED_CODE.test(path));
  const cautions = sentences({
    "edited since the recording, but run as recorded because the run changed it (--current doesn't)": ofAll(
      (_, own) => own?.withheld,
    ),
    "not found on today's disk, and so run as recorded": ofAll(({ sources, entries, changed }, own) =>
      [...sources].filter((path) => entries.get(path)?.size && !changed.has(path) && !own?.has(path)),
    ),
    "code edited since the recording, but given as recorded (--current takes today's)": hidden.filter(mayBeRun),
  });
  const notes = sentences({
    "edited since the recording, and run as it is today (--as-recorded doesn't)": ofAll((_, own) => own?.edited),
    "edited since the recording, but given as recorded (--current takes today's)": hidden.filter(
      (path) => !mayBeRun(path),
    ),
  });
  return { notes, cautions, hidesEdit };
}

function sentences(lists: Readonly<Record<string, readonly string[]>>): string[] {
  return Object.entries(lists).flatMap(([what, paths]) => (paths.length > 0 ? [`${what}: ${someOf(paths)}`] : []));
}

/** The files of a tree that the command itself runs, in any language, and any that the user's own command adds. */
function entryPoints(tree: KeptTree, { run, known, command, directory }: Replaying): string[] {
  return command.flatMap((word, index) => {
    const [spot, path = ""] = locate(known, pathFrom(directory, word)) ?? [];
    const isRun = index === 0 ? word.includes("/") : isCodeFile(word) && !tree.changed.has(path);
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
