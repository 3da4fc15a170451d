import { agentOf } from "../../model/agents/agent-of.ts";
import type { Enclosure } from "../../model/disk.ts";
import { CodeInstancesError, OptionError } from "../../model/errors.ts";
import { folderOf, isWithin, pathBelow, pathFrom } from "../../model/paths.ts";
import type { Environment } from "../../model/processes.ts";
import type { Run } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { fileRedactionFor } from "../../modes/file-check.ts";
import { CurrentFiles } from "../../workspace/copy/current-files.ts";
import { keepResult, requireEmpty } from "../../workspace/copy/keep-result.ts";
import { type KeptTree, type KeptWorkspace, keptWorkspace, locate } from "../../workspace/copy/kept-trees.ts";
import type { Layout, Spot } from "../../workspace/copy/layout.ts";
import { mountedLayout } from "../../workspace/copy/mounted-layout.ts";
import { restore } from "../../workspace/copy/restore.ts";
import { keepReplacedBlobs, snapshotEvents } from "../../workspace/copy/snapshot-events.ts";
import { findToday, kindAt } from "../../workspace/copy/today.ts";
import { unmountedLayout } from "../../workspace/copy/unmounted-layout.ts";
import type { Baseline } from "../../workspace/find-changes.ts";
import { overlaps, realPathOf } from "../../workspace/plan-trees.ts";
import { below, someOf, type Tools } from "../../workspace/tools.ts";
import { AGENT_VARIABLES, agentStateOf } from "../known-agents.ts";
import type { Rerun } from "../rerun.ts";
import type { RerunSettings } from "../settings.ts";
import { enclosedRuntime } from "./enclosed-runtime.ts";
import { toolsFor } from "./tools.ts";
import { type WorkspaceLog, workspaceLog } from "./workspace-log.ts";

/** A fresh copy of a recording's workspace, ready for its program. */
export interface WorkspaceCopy {
  readonly program: Rerun;
  /** Its programs start in the copy, and its files are those that they see. */
  readonly runtime: Runtime;
  readonly tools: Tools;
  readonly baselines: readonly Baseline[];
  /** For a new instance of this run. Its snapshot has what came from today's disk. */
  readonly log: WorkspaceLog;
  readonly notes: readonly string[];
  /** What may explain a divergence. */
  readonly hints: readonly string[];
  /** The place in a project of a file that the program has loaded, and whether the copy hid an edit to it. */
  sourceAt(path: string): { readonly tree: number; readonly path: string; readonly hidesEdit: boolean } | undefined;
  /** Leaves the result where the user asked for it, and removes the rest. */
  close(): void;
}

export interface CopySettings extends RerunSettings {
  /** The program may reach real servers, and so needs the credentials that are in its files. */
  readonly isLive: boolean;
  readonly keepSecrets?: boolean;
}

export async function openCopy(
  runtime: Runtime,
  run: Run,
  rerun: Rerun,
  settings: CopySettings,
): Promise<WorkspaceCopy> {
  const tools = await toolsFor(runtime, settings);
  const { disk, files } = tools;
  const workspace = keptWorkspace(run);
  const { trees } = workspace;
  const { keepWorkspace, onWarning } = settings;
  if (keepWorkspace !== undefined) requireEmpty(tools, keepWorkspace);
  const current = files.realPath(runtime.processes.directory());
  const recorded = run.start.directory;
  const today = new Map(trees.map((tree) => [tree, findToday(tools, tree, { recorded, current, env: rerun.env })]));
  /** Each project, both where it was and where it is. */
  const known = trees.flatMap((tree) =>
    tree.role === "project" ? [tree.path, today.get(tree) ?? []].flat().map((path) => ({ tree, path })) : [],
  );
  const { directory, command } = whereToRun(tools, known, { ...rerun, recorded, current }, settings);
  const spots = spotsOf(trees, today, recorded, directory);
  if (settings.command) warnOfStrangePlaces(tools, spots, current);

  const originals = new Map(trees.map((tree) => [tree, [...tree.entries.values()]]));
  const redact = fileRedactionFor(runtime, run, rerun, settings);
  const currentFiles = new Map(
    trees.flatMap((tree) =>
      today.get(tree) ? [[tree, new CurrentFiles(tools, tree, today.get(tree) ?? "", redact)] as const] : [],
    ),
  );
  for (const path of settings.current) await takeCurrent(tools, path, known, currentFiles);
  for (const [tree, own] of currentFiles) {
    const named = command.flatMap((word) => {
      const [spot, rest = ""] = locate(known, pathFrom(directory, word)) ?? [];
      return spot?.tree === tree && (tree.sources.has(rest) || (settings.command && !run.start.command.includes(word)))
        ? [rest]
        : [];
    });
    if (!settings.asRecorded && tree.role === "project") await own.takeCode(named);
    if (settings.isLive) own.takeCredentials();
  }
  keepReplacedBlobs(workspace, originals);

  const [near] = [...today.values()].filter((path) => path !== undefined);
  const scratch = disk.scratch(
    near,
    spots.map(({ path }) => path),
  );
  let layout: Layout | undefined;
  const remove = (): void => {
    for (const held of [...(layout?.held ?? []), scratch]) held.release();
  };
  try {
    const obstacle = disk.whyNotEnclosed(["mounts", "bind", scratch.path, scratch.path]);
    const variables = agentVariables(workspace, command);
    const agentPlaces = agentStateOf(command, variables)?.places.map(({ path }) => path) ?? [];
    if (obstacle === undefined && locate(spots, disk.temporaryRoot())) throw temporaryInside(disk.temporaryRoot());
    layout =
      obstacle === undefined
        ? mountedLayout(tools, spots, scratch.path)
        : await unmountedLayout(tools, spots, scratch.path, {
            obstacle,
            directory,
            agentPlaces,
            signal: settings.stop,
          });
    const ownFolders = obstacle === undefined ? [folderOf(files.realPath(runtime.shims))] : [];
    const restored = await restore(tools, workspace, layout, { today, currentFolder: current, ownFolders });
    await tools.checkpoint({ phase: "restoring", done: 0, total: 0 });
    const enclosure: Enclosure = { steps: layout.finish(directory), outside: layout.outside };
    const failure = enclosure.steps.length > 0 ? disk.whyNotEnclosed(enclosure.steps) : undefined;
    if (failure) throw new CodeInstancesError("start", `can't put the workspace in place: ${failure}`);
    if (layout.caveat) onWarning(layout.caveat);
    const { copyOf } = layout;
    const copies = [...known, ...known.map(({ tree }) => ({ tree, path: copyOf(tree) }))];
    const { keepSecrets = false } = settings;
    const lasting = await toolsFor(runtime, settings, false);
    const sourceAt: WorkspaceCopy["sourceAt"] = (loaded) => {
      const [spot, path = ""] = (!agentOf(command) && locate(copies, loaded)) || [];
      const hidesEdit = !settings.asRecorded && spot && currentFiles.get(spot.tree)?.hidesEdit(path);
      return spot && { tree: spot.tree.number, path, hidesEdit: hidesEdit === true };
    };
    const { baselines } = restored;
    const events = snapshotEvents(workspace, keepSecrets);
    const logged = { directory: locate(trees, directory) ? directory : recorded, events, baselines, sourceAt };
    return {
      program: { ...rerun, command, directory, env: environmentIn(rerun.env, variables, directory) },
      runtime: enclosedRuntime(runtime, layout, enclosure, {
        scratch: scratch.path,
        variables: Object.keys(variables),
      }),
      tools: lasting,
      baselines,
      log: workspaceLog(lasting, logged, keepSecrets),
      notes: [...currentFiles.values()].flatMap(describeCode),
      hints: restored.shortfalls,
      sourceAt,
      close(): void {
        try {
          if (keepWorkspace !== undefined) keepResult(tools, run, trees, copyOf, restored.borrowed, keepWorkspace);
        } finally {
          remove();
        }
      },
    };
  } catch (error) {
    remove();
    throw error;
  }
}

/**
 * A program that ran in its workspace does so again. The user's own command runs in the folder of the workspace in which
 * it was typed; from outside, its files are named in full.
 */
function whereToRun(
  tools: Tools,
  known: readonly Spot[],
  { command, directory, recorded, current }: Rerun & { readonly recorded: string; readonly current: string },
  settings: RerunSettings,
): { directory: string; command: readonly string[] } {
  const [spot, rest = ""] = locate(known, current) ?? [];
  const ranInside = known.some(({ tree }) => isWithin(tree.path, recorded));
  if (spot && (settings.command || settings.staysHere || !ranInside))
    return { directory: below(spot.tree.path, rest), command };
  if (settings.staysHere || !ranInside) return { directory: directory ?? current, command };
  const inFull = (word: string, index: number): string => {
    const isFile =
      settings.command && (index > 0 || word.includes("/")) && kindAt(tools, pathFrom(current, word)) === "file";
    return isFile ? pathFrom(current, word) : word;
  };
  return { directory: recorded, command: command.map(inFull) };
}

/** A tree below the program's folder is reached by a relative path, so it follows that folder. It also covers today's files. */
function spotsOf(
  trees: readonly KeptTree[],
  today: ReadonlyMap<KeptTree, string | undefined>,
  recorded: string,
  directory: string,
): Spot[] {
  const spots: Spot[] = trees.map((tree) => {
    const rest = tree.role === "project" && !locate(trees, directory) ? pathBelow(recorded, tree.path) : undefined;
    return { tree, path: rest ? below(directory, rest) : tree.path };
  });
  for (const tree of trees) {
    for (const path of tree.role === "project" ? [tree.path, today.get(tree)] : []) {
      if (path !== undefined && !overlaps(spots, path)) spots.push({ tree, path });
    }
  }
  return spots;
}

/** Whoever gives a command of their own may not trust the file, whose trees could cover that command's libraries. */
function warnOfStrangePlaces(tools: Tools, spots: readonly Spot[], current: string): void {
  const strange = spots.filter(
    ({ tree, path }) => tree.role === "project" && kindAt(tools, path) && !overlaps([{ path }], current),
  );
  if (strange.length > 0)
    tools.onWarning(`your command sees the recording's files at ${someOf(strange.map(({ path }) => path))}`);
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

/** A file may come from anyone, so it gets to set only the variables by which the agent that is run finds its state. */
function agentVariables({ trees }: KeptWorkspace, command: readonly string[]): Record<string, string> {
  const stored = Object.assign({}, ...trees.map(({ variables }) => variables)) as Record<string, string>;
  const names = Object.keys(agentStateOf(command, stored)?.variables ?? {});
  return Object.fromEntries(names.flatMap((name) => (stored[name] ? [[name, stored[name]]] : [])));
}

/** A variable that was set only today would lead a known agent to its real state. */
function environmentIn(env: Environment, variables: Environment, directory: string): Environment {
  const isAgent = Object.keys(variables).length > 0;
  const others = Object.entries(env).filter(([name]) => !isAgent || name === "HOME" || !AGENT_VARIABLES.has(name));
  return { ...Object.fromEntries(others), ...variables, ...(env.PWD && { PWD: directory }) };
}

function temporaryInside(folder: string): CodeInstancesError {
  return new CodeInstancesError(
    "file",
    `the workspace holds ${folder}, which a replay needs for itself: set TMPDIR to a folder outside it`,
  );
}

function describeCode({ edited, withheld }: CurrentFiles): string[] {
  return [
    ...(edited.length > 0
      ? [`edited since the recording, and run as it is today (--as-recorded doesn't): ${someOf(edited)}`]
      : []),
    ...(withheld.length > 0
      ? [
          `edited since the recording, but run as recorded because the run changed it (--current doesn't): ${someOf(withheld)}`,
        ]
      : []),
  ];
}
