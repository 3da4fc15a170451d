import { NO_BYTES } from "../../model/bytes.ts";
import type { WorkspaceEvent } from "../../model/workspace.ts";
import { isPrivate } from "../private-files.ts";
import { below } from "../tools.ts";
import { type KeptEntry, type KeptTree, type KeptWorkspace, locate } from "./kept-trees.ts";

/** An entry may be all that holds one of git's objects. Where today's file has taken its place, git still needs that. */
export function keepReplacedBlobs(
  { repositories }: KeptWorkspace,
  originals: ReadonlyMap<KeptTree, readonly KeptEntry[]>,
): void {
  for (const [tree, entries] of originals) {
    for (const { path, type, blob, bytes } of entries) {
      if (!blob || type === "by-commit" || tree.entries.get(path)?.blob === blob) continue;
      const [repository] = locate(repositories, below(tree.path, path)) ?? [];
      repository?.objects.push({ kind: "git-object", time: 0, id: blob, type: "blob", bytes });
    }
  }
}

/** For a new instance that starts from the same files. */
export function* snapshotEvents(
  { trees, repositories }: KeptWorkspace,
  keepSecrets: boolean,
): Generator<WorkspaceEvent> {
  yield* trees;
  for (const tree of trees) {
    const entries = [...tree.entries.values()].sort((one, other) => (one.path < other.path ? -1 : 1));
    for (const entry of entries.map((one) => one.asKept ?? one)) {
      const bytes = entry.bytes.read();
      // Today's files were read whole.
      const isLeftOut = entry.type === "file" && !keepSecrets && isPrivate(below(tree.path, entry.path), bytes);
      yield isLeftOut ? { ...entry, type: "private", bytes: NO_BYTES } : { ...entry, bytes };
    }
  }
  for (const repository of repositories) {
    yield repository;
    for (const object of repository.objects) yield { ...object, bytes: object.bytes.read() };
  }
}
