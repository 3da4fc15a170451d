import type { RunEvent } from "./events.ts";
import { folderOf, isWithin, joinPath, pathBelow } from "./paths.ts";
import type { Run, StoredBytes } from "./run.ts";
import type { ChangeEvent, GitChangeEvent } from "./workspace.ts";

export type FileVersion = Pick<ChangeEvent<StoredBytes>, "mode" | "omitted" | "bytes">;

/** A file that a run added, changed or deleted. */
export interface FileChange {
  /** Relative to the `folder` of its `FileChanges`. */
  readonly name: string;
  readonly tracked: boolean;
  readonly before: FileVersion | undefined;
  readonly after: FileVersion | undefined;
}

export interface FileChanges {
  /** The deepest folder that holds the whole workspace. With one repository, that is its top. */
  readonly folder: string;
  /** Sorted by name. Undefined if the recorder stopped before it had looked. */
  readonly changes: readonly FileChange[] | undefined;
}

/** Names an entry of a tree as the run's patch does. One that is outside the projects keeps its whole path. */
export function fileNamer(run: Pick<Run, "events">): (place: Pick<ChangeEvent, "tree" | "path">) => string {
  const trees = run.events.filter((event) => event.kind === "tree");
  const { folder = "/" } = fileChangesOf(run) ?? {};
  return ({ tree, path }) => {
    const whole = joinPath(trees[tree - 1]?.path ?? folder, path);
    return pathBelow(folder, whole) ?? whole;
  };
}

/** By name, what these events say was done to the repositories of `run`. */
export function gitChangesOf<Bytes>(
  run: Pick<Run, "events">,
  events: readonly RunEvent<Bytes>[],
): Map<string, GitChangeEvent<Bytes>> {
  const nameOf = fileNamer(run);
  return new Map(events.flatMap((event) => (event.kind === "git-change" ? [[nameOf(event), event]] : [])));
}

/** What two runs did under each name, unless the ids show that it was the same. */
export function unequalGitChanges<One extends { readonly ids?: string }, Other extends { readonly ids?: string }>(
  these: ReadonlyMap<string, One>,
  those: ReadonlyMap<string, Other>,
): { readonly name: string; readonly versions: readonly [One | undefined, Other | undefined] }[] {
  return [...new Set([...these.keys(), ...those.keys()])].sort().flatMap((name) => {
    const [one, other] = [these.get(name), those.get(name)];
    return one?.ids !== undefined && one.ids === other?.ids ? [] : [{ name, versions: [one, other] as const }];
  });
}

/** Undefined for a run that kept no workspace. `events` may have the `change` events of a replay in place of the run's. */
export function fileChangesOf({ events }: Pick<Run, "events">): FileChanges | undefined {
  const trees = events.filter((event) => event.kind === "tree");
  const folders = events.flatMap((event) => {
    const tree = event.kind === "entry" && event.path === "" ? trees[event.tree - 1] : undefined;
    if (event.kind !== "entry" || tree?.role !== "project") return [];
    return [event.type.endsWith("folder") ? tree.path : folderOf(tree.path)];
  });
  let [folder] = folders;
  if (folder === undefined) return undefined;
  for (const other of folders)
    while (!isWithin(folder, other) && folderOf(folder) !== folder) folder = folderOf(folder);
  if (!events.some(({ kind }) => kind === "changes-end")) return { folder, changes: undefined };
  const byName = new Map<string, FileChange>();
  for (const event of events) {
    if (event.kind !== "change") continue;
    const name = pathBelow(folder, joinPath(trees[event.tree - 1]?.path ?? folder, event.path)) ?? event.path;
    const known = byName.get(name) ?? { name, tracked: event.tracked, before: undefined, after: undefined };
    byName.set(name, { ...known, [event.side]: event });
  }
  return { folder, changes: [...byName.values()].sort((one, other) => (one.name < other.name ? -1 : 1)) };
}
