import { messageOf } from "../../model/errors.ts";
import type { TemporaryFolder } from "../../model/files.ts";
import type { WorkspaceEvent } from "../../model/workspace.ts";
import type { SessionLog } from "../../session/session-log.ts";
import type { WatchedTree } from "../../workspace/effects/tree-state.ts";
import { type Baseline, findChanges } from "../../workspace/find-changes.ts";
import type { Tools } from "../../workspace/tools.ts";
import { WorkspaceWatch } from "./watch-effects.ts";

/** What a run with a workspace adds to its instance. */
export interface WorkspaceLog {
  /** What the instance gives as the program's folder. */
  readonly directory: string;
  /** Keeps what calls change from here on. Call before the program starts, with the run's private folder. */
  watch(log: SessionLog, folder: TemporaryFolder): void;
  /** Call right after the run's `start`. */
  begin(log: SessionLog): void;
  /** `path` is as the program sees it. */
  addSource(log: SessionLog, path: string): void;
  /** Call once the program has ended. Never rejects. */
  end(log: SessionLog): Promise<void>;
}

export interface LoggedWorkspace {
  readonly directory: string;
  readonly events: Iterable<WorkspaceEvent>;
  readonly baselines: readonly Baseline[];
  readonly watched: readonly WatchedTree[];
  /** The place of a file whose loading counts. */
  sourceAt(path: string): { readonly tree: number; readonly path: string } | undefined;
}

export function workspaceLog(tools: Tools, workspace: LoggedWorkspace, keepSecrets: boolean): WorkspaceLog {
  const { directory, events, baselines, watched, sourceAt } = workspace;
  let effects: WorkspaceWatch | undefined;
  return {
    directory,
    watch(log, folder): void {
      effects = new WorkspaceWatch(tools, watched, log, folder, keepSecrets);
      log.recorder.effects = effects;
    },
    begin: (log) => log.addFiles(events),
    addSource(log, path): void {
      const place = sourceAt(path);
      if (place) log.addFiles([{ kind: "source", time: 0, ...place }]);
    },
    async end(log): Promise<void> {
      try {
        await effects?.close();
        const changes = await Promise.all(baselines.map((baseline) => findChanges(tools, baseline, keepSecrets)));
        log.addFiles([...changes.flat(), { kind: "changes-end", time: 0 }]);
      } catch (error) {
        tools.onWarning(`what the run changed in its workspace isn't kept: ${messageOf(error)}`);
      }
    },
  };
}
