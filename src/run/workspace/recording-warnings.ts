// What a replay will take from today's disk, although the run depends on it as it was.

import { someOf } from "../../model/wording.ts";
import type { WorkspaceEvent } from "../../model/workspace.ts";
import type { Baseline } from "../../workspace/find-changes.ts";
import { outwardTarget } from "../../workspace/outward-links.ts";
import { below, type Tools } from "../../workspace/tools.ts";

const NO_DATA = /\.(?:pyc|log|instance)$|(?:^|\/)(?:node_modules|\.?venv|dist|build|target|[^/]*cache[^/]*)$/i;
const MOST_SEARCHED = 2000;

export function warnOfOutwardLinks(tools: Tools, events: readonly WorkspaceEvent[]): void {
  const trees = events.filter((event) => event.kind === "tree");
  const links = events.flatMap((event) => {
    if (event.kind !== "entry" || event.type !== "link") return [];
    const tree = trees[event.tree - 1];
    return tree?.role === "project" && outwardTarget(tools, tree.path, event, trees) ? [event.path] : [];
  });
  if (links.length === 0) return;
  tools.onWarning(
    `links lead out of the workspace, to files that are kept only if --workspace names them: ${someOf(links)}`,
  );
}

/** A replay would start with what this run left in such a file, and not with what it found. */
export function warnOfIgnoredChanges({ disk, files, onWarning }: Tools, baselines: readonly Baseline[]): void {
  let searched = 0;
  function hasChanged(path: string, since: number): boolean {
    if (NO_DATA.test(path) || ++searched > MOST_SEARCHED) return false;
    try {
      const status = disk.status(path);
      if (status?.type !== "folder") return status !== undefined && status.modified > since;
      return files.list(path).some((name) => hasChanged(below(path, name), since));
    } catch {
      return false;
    }
  }
  const changed = baselines.flatMap(({ root, files: found, takenAt }) =>
    [...found].flatMap(([path, { type }]) =>
      type === "ignored" && hasChanged(below(root, path), takenAt) ? [path] : [],
    ),
  );
  if (changed.length === 0) return;
  onWarning(
    `the run changed files that git ignores, which are kept only if --workspace names them: ${someOf(changed)}`,
  );
}
