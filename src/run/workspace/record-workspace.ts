import { agentOf } from "../../model/agents/agent-of.ts";
import type { KeptRun } from "../../model/kept-run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { locate } from "../../workspace/copy/kept-trees.ts";
import { watchedTrees } from "../../workspace/effects/tree-state.ts";
import { planTrees, withShellFolder } from "../../workspace/plan-trees.ts";
import { takeSnapshot } from "../../workspace/snapshot.ts";
import { agentStateOf } from "../known-agents.ts";
import type { RecordSettings } from "../record.ts";
import { hideOutput } from "./hidden-output.ts";
import { warnOfIgnoredChanges, warnOfOutwardLinks } from "./recording-warnings.ts";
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
  const env = processes.environment();
  const planned = planTrees(tools, paths, directory, agentStateOf(command, env, directory));
  const plans = withShellFolder(tools, planned, directory, env.PWD);
  const output = hideOutput(tools, settings.output, plans);
  let kept: KeptRun;
  try {
    const { events, baselines } = await takeSnapshot(tools, plans, settings);
    await tools.checkpoint({ phase: "keeping", done: 0, total: 0 });
    warnOfOutwardLinks(tools, events);
    const projects = baselines.map(({ root, tree }) => ({ path: root, tree }));
    // The code that a known agent loads from the workspace is what it works on.
    const sourceAt = (path: string): { tree: number; path: string } | undefined => {
      const [project, rest = ""] = (!agentOf(command) && locate(projects, path)) || [];
      return project && { tree: project.tree, path: rest };
    };
    const trees = events.filter((event) => event.kind === "tree");
    const watched = watchedTrees(trees, baselines, ({ path }) => ({ root: path, seenAt: [] }));
    const logged = { directory, events, baselines, watched, sourceAt };
    const workspace = workspaceLog(await toolsFor(runtime, settings, false), logged, keepSecrets);
    const begin: WorkspaceLog["begin"] = (log) => {
      output.holdOpen();
      workspace.begin(log);
    };
    kept = await record(output.path, { ...workspace, begin });
    warnOfIgnoredChanges(tools, baselines);
  } catch (error) {
    output.putInPlace();
    throw error;
  }
  return { ...kept, ...output.putInPlace() };
}
