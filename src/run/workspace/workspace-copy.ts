import { agentOf } from "../../model/agents/agent-of.ts";
import type { Enclosure } from "../../model/disk.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { folderOf } from "../../model/paths.ts";
import type { DivergenceFacts } from "../../model/report.ts";
import type { Run } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { EffectMaker } from "../../modes/effect-maker.ts";
import { EffectPlayer } from "../../modes/effect-player.ts";
import { type FileSettings, fileRedactionFor } from "../../modes/file-check.ts";
import type { Replayer } from "../../modes/replayer.ts";
import type { ReplaySession } from "../../session/replay-session.ts";
import { keepResult, requireEmpty } from "../../workspace/copy/keep-result.ts";
import { keptWorkspace, locate } from "../../workspace/copy/kept-trees.ts";
import type { Layout } from "../../workspace/copy/layout.ts";
import { mountedLayout } from "../../workspace/copy/mounted-layout.ts";
import { restore } from "../../workspace/copy/restore.ts";
import { keepReplacedBlobs, snapshotEvents } from "../../workspace/copy/snapshot-events.ts";
import { findToday } from "../../workspace/copy/today.ts";
import { unmountedLayout } from "../../workspace/copy/unmounted-layout.ts";
import { effectTarget } from "../../workspace/effects/effect-target.ts";
import { watchedTrees } from "../../workspace/effects/tree-state.ts";
import type { Baseline } from "../../workspace/find-changes.ts";
import { linkTargets } from "../../workspace/outward-links.ts";
import type { Tools } from "../../workspace/tools.ts";
import { agentStateOf } from "../known-agents.ts";
import type { Rerun } from "../rerun.ts";
import type { RerunSettings } from "../settings.ts";
import { agentVariables, environmentIn } from "./agent-variables.ts";
import { enclosedRuntime, keepStandInSeen } from "./enclosed-runtime.ts";
import { takeFromToday } from "./from-today.ts";
import { toolsFor } from "./tools.ts";
import { spotsOf, warnOfStrangePlaces, whereToRun } from "./where-to-run.ts";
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
  /** Notes that `test` shows too, since they say that a match may prove less than it seems to. */
  readonly cautions: readonly string[];
  /** What may explain a divergence. */
  readonly hints: readonly string[];
  /** The place in a project of a file that the program has loaded, and whether the copy hid an edit to it. */
  sourceAt(path: string): { readonly tree: number; readonly path: string; readonly hidesEdit: boolean } | undefined;
  /** Has the calls that this replayer answers change the copy, as they changed the workspace when recorded. */
  playEffects(replayer: Replayer, redactor: ReplaySession["redactor"], settings: FileSettings): EffectPlayer;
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
  const spots = spotsOf(tools, trees, today, recorded, directory);
  if (settings.command) warnOfStrangePlaces(tools, spots, current);

  const originals = new Map(trees.map((tree) => [tree, [...tree.entries.values()]]));
  const redact = fileRedactionFor(runtime, run, rerun, settings);
  const fromToday = await takeFromToday(tools, { run, today, known, command, directory, redact }, settings);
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
            signal: settings.stop ?? settings.interrupted,
          });
    const ownFolders = obstacle === undefined ? [folderOf(files.realPath(runtime.shims))] : [];
    const restored = await restore(tools, workspace, layout, { today, currentFolder: current, ownFolders });
    const withStandIn = obstacle === undefined && run.start.tools?.length ? keepStandInSeen(runtime, layout) : runtime;
    for (const target of linkTargets(tools, trees, [...spots, scratch])) layout.shield(target);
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
      return spot && { tree: spot.tree.number, path, hidesEdit: fromToday.hidesEdit(spot.tree, path) };
    };
    const shellFolder = directory === recorded ? locate(trees, directory)?.[0].shellFolder : undefined;
    const { baselines } = restored;
    let effects: EffectPlayer | undefined;
    const events = snapshotEvents(workspace, keepSecrets);
    const watched = watchedTrees(trees, baselines, (tree) => ({
      root: copyOf(tree),
      seenAt: spots.flatMap((spot) => (spot.tree === tree ? [spot.path] : [])),
    }));
    const logged = { directory: locate(trees, directory) ? directory : recorded, events, baselines, watched, sourceAt };
    return {
      program: { ...rerun, command, directory, env: environmentIn(rerun.env, variables, shellFolder ?? directory) },
      runtime: enclosedRuntime(withStandIn, layout, enclosure, {
        scratch: scratch.path,
        variables: Object.keys(variables),
      }),
      tools: lasting,
      baselines,
      log: workspaceLog(lasting, logged, keepSecrets),
      notes: fromToday.notes,
      cautions: fromToday.cautions,
      hints: restored.shortfalls,
      sourceAt,
      playEffects(replayer, redactor, compared): EffectPlayer {
        const onDivergence = (facts: DivergenceFacts): void => void replayer.progress.diverge(facts);
        const maker = new EffectMaker(run, effectTarget(disk, watched), redactor, { ...compared, onDivergence });
        replayer.effects = new EffectPlayer(run, maker, replayer.progress.timeline);
        effects = replayer.effects;
        return effects;
      },
      close(): void {
        effects?.stop();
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

function temporaryInside(folder: string): CodeInstancesError {
  return new CodeInstancesError(
    "file",
    `the workspace holds ${folder}, which a replay needs for itself: set TMPDIR to a folder outside it`,
  );
}
