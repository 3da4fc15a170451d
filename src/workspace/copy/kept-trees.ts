import { CodeInstancesError } from "../../model/errors.ts";
import { isWithin, pathBelow } from "../../model/paths.ts";
import type { Run, StoredBytes } from "../../model/run.ts";
import type { ChangeEvent, EntryEvent, GitObjectEvent, RepositoryEvent, TreeEvent } from "../../model/workspace.ts";
import { overlaps } from "../plan-trees.ts";

export interface KeptEntry extends EntryEvent<StoredBytes> {
  /** Set if this is today's file, and is the same as this recorded one apart from its credentials. */
  readonly asKept?: KeptEntry;
  /** It is today's file, and differs from the recorded one. */
  readonly isEdited?: boolean;
}

export interface KeptTree extends TreeEvent {
  readonly number: number;
  /** By path. Empty if there was nothing at the tree's own path. */
  readonly entries: Map<string, KeptEntry>;
  readonly sources: Set<string>;
  /** By path: what the run left there, or undefined if it deleted the file. */
  readonly changed: Map<string, ChangeEvent<StoredBytes> | undefined>;
}

export interface KeptRepository extends RepositoryEvent {
  readonly objects: GitObjectEvent<StoredBytes>[];
}

export interface KeptWorkspace {
  readonly trees: readonly KeptTree[];
  readonly repositories: readonly KeptRepository[];
}

/** A new copy each time, which the caller may change. */
export function keptWorkspace({ events }: Pick<Run, "events">): KeptWorkspace {
  const [trees, repositories]: [KeptTree[], KeptRepository[]] = [[], []];
  for (const event of events) {
    if (event.kind === "tree") {
      if (overlaps(trees, event.path)) throw unsound(`${event.path} is in it twice`);
      trees.push({ ...event, number: trees.length + 1, entries: new Map(), sources: new Set(), changed: new Map() });
    } else if (event.kind === "repository") repositories.push({ ...event, objects: [] });
    else if (event.kind === "git-object") repositories.at(-1)?.objects.push(event);
    else if (event.kind === "entry" || event.kind === "source" || event.kind === "change") {
      const tree = trees[event.tree - 1];
      if (!tree) throw unsound(`${event.path} belongs to no tree`);
      if (event.kind === "entry") tree.entries.set(event.path, event);
      else if (event.kind === "source") tree.sources.add(event.path);
      else tree.changed.set(event.path, event.side === "after" ? event : tree.changed.get(event.path));
    }
  }
  // Without a copy, the program would work on the user's own files.
  if (trees.length === 0) throw unsound("the recorder stopped before it had written it");
  return { trees, repositories };
}

export function unsound(why: string): CodeInstancesError {
  return new CodeInstancesError("damaged", `the recording's workspace can't be restored: ${why}`);
}

export function isFolder(entry: KeptEntry | undefined): boolean {
  return entry?.type === "folder" || entry?.type === "open-folder";
}

/** Which of these holds an absolute path, and the rest of that path. */
export function locate<Holder extends { readonly path: string }>(
  holders: readonly Holder[],
  path: string,
): [holder: Holder, rest: string] | undefined {
  const [holder] = holders
    .filter((one) => isWithin(one.path, path))
    .sort((one, other) => other.path.length - one.path.length);
  return holder && [holder, pathBelow(holder.path, path) ?? ""];
}

export function stored(bytes: Uint8Array): StoredBytes {
  return { size: bytes.length, read: () => bytes };
}
