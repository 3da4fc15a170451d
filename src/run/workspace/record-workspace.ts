import { agentOf } from "../../model/agents/agent-of.ts";
import type { KeptRun } from "../../model/kept-run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { locate } from "../../workspace/copy/kept-trees.ts";
import type { Baseline } from "../../workspace/find-changes.ts";
import { planTrees } from "../../workspace/plan-trees.ts";
import { takeSnapshot } from "../../workspace/snapshot.ts";
import { below, someOf, type Tools } from "../../workspace/tools.ts";
import { agentStateOf } from "../known-agents.ts";
import type { RecordSettings } from "../record.ts";
import { hideOutput } from "./hidden-output.ts";
import { toolsFor } from "./tools.ts";
import { type WorkspaceLog, workspaceLog } from "./workspace-log.ts";

/** Takes the snapshot, and then has the run recorded to `output` with it. */
export async function recordWithWorkspace(
  runtime: Runtime,
  settings: RecordSettings,
  record: (output: string, workspace: WorkspaceLog) => Promise<KeptRun>,
): Promise<KeptRun> {
  const { files, processes } = runtime;
  const { command, workspace: paths, keepSecrets } = settings;
  const tools = await toolsFor(runtime, settings);
  const directory = files.realPath(processes.directory());
  const plans = planTrees(tools, paths, directory, agentStateOf(command, processes.environment(), directory));
  const output = hideOutput(tools, settings.output, plans);
  let kept: KeptRun;
  try {
    const { events, baselines } = await takeSnapshot(tools, plans, settings);
    await tools.checkpoint({ phase: "keeping", done: 0, total: 0 });
    const projects = baselines.map(({ root, tree }) => ({ path: root, tree }));
    // The code that a known agent loads from the workspace is what it works on.
    const sourceAt = (path: string): { tree: number; path: string } | undefined => {
      const [project, rest = ""] = (!agentOf(command) && locate(projects, path)) || [];
      return project && { tree: project.tree, path: rest };
    };
    const logged = { directory, events, baselines, sourceAt };
    kept = await record(output.path, workspaceLog(await toolsFor(runtime, settings, false), logged, keepSecrets));
    warnOfIgnoredChanges(tools, baselines);
  } catch (error) {
    output.putInPlace();
    throw error;
  }
  return { ...kept, ...output.putInPlace() };
}

/** A replay would start with what this run left in such a file, and not with what it found. */
function warnOfIgnoredChanges({ disk, onWarning }: Tools, baselines: readonly Baseline[]): void {
  const changed = baselines.flatMap(({ root, files }) =>
    [...files].flatMap(([path, { type, status }]) => {
      const isData = type === "ignored" && status?.type === "file" && !/\.(?:pyc|log|instance)$/.test(path);
      return isData && disk.status(below(root, path))?.modified !== status.modified ? [path] : [];
    }),
  );
  if (changed.length === 0) return;
  onWarning(
    `the run changed files that git ignores, which are kept only if --workspace names them: ${someOf(changed)}`,
  );
}
