import { equalBytes, NO_BYTES } from "../model/bytes.ts";
import { type FileStatus, isSameStatus } from "../model/disk.ts";
import { fileNameOf, folderOf, isWithin } from "../model/paths.ts";
import {
  type ChangeEvent,
  type EntryEvent,
  type GitChangeEvent,
  gitModeOf,
  IN_GIT_FOLDER,
  MOST_WORKSPACE_BYTES,
  type RepositoryEvent,
} from "../model/workspace.ts";
import { findGitChanges, type WatchedRepository } from "./git/git-changes.ts";
import { indexEntries } from "./git/index-file.ts";
import { NO_GIT_STATE, newRepositoryAt } from "./git/state.ts";
import { isPrivate } from "./private-files.ts";
import { typeOf } from "./read-entries.ts";
import { below, parentOf, type Tools } from "./tools.ts";
import { type GitView, walk } from "./walk.ts";

export interface BaselineFile extends Pick<EntryEvent, "type" | "tracked"> {
  readonly status: FileStatus | undefined;
  read(): Promise<Uint8Array | undefined>;
}

/** A tree as it was when its program started: the user's own while recording, and the copy on replay. */
export interface Baseline {
  readonly tree: number;
  /** Milliseconds since the Unix epoch. */
  readonly takenAt: number;
  readonly root: string;
  readonly named: readonly string[];
  readonly files: ReadonlyMap<string, BaselineFile>;
  /** By their paths in the tree. `index` is where that file is now. */
  readonly repositories: ReadonlyMap<string, Pick<RepositoryEvent, "excludes" | "index" | "hash">>;
  /** Those of them whose `.git` is part of the snapshot. */
  readonly keptRepositories: ReadonlyMap<string, WatchedRepository>;
}

/** The step in which FAT keeps a file's time. No file system has a larger one. */
const COARSEST_TIME_MS = 2000;

type Version = Pick<ChangeEvent, "mode" | "omitted" | "bytes">;

/** What is different in a tree now. Git isn't run in it, since a copy's settings may come from anyone and can name commands. */
export async function findChanges(
  tools: Tools,
  baseline: Baseline,
  keepsKeys: boolean,
): Promise<(ChangeEvent | GitChangeEvent)[]> {
  const { tree, root, named, files, repositories } = baseline;
  const tracked = new Set([...files].flatMap(([path, file]) => (file.tracked ? [path] : [])));
  async function repositoryAt(folder: string): Promise<GitView | undefined> {
    const repository = repositories.get(folder);
    if (!repository) return undefined;
    const index = tools.disk.status(repository.index)?.type === "file" ? tools.disk.read(repository.index) : NO_BYTES;
    for (const { path } of indexEntries(index, repository.hash)) tracked.add(below(folder, path));
    return { excludes: repository.excludes, tracked };
  }
  const unseen: string[] = [];
  function onUnreadable(path: string, cause: string): void {
    unseen.push(path);
    if (files.has(path)) tools.onWarning(`what changed in ${below(root, path)} is unknown: ${cause}`);
  }
  const watched = new Map(baseline.keptRepositories);
  function skips(path: string): boolean {
    if (fileNameOf(path) !== ".git") return files.get(path)?.type === "ignored";
    const made = files.has(path) ? undefined : newRepositoryAt(tools.disk, below(root, path));
    if (made) watched.set(parentOf(path), { ...made, atStart: NO_GIT_STATE });
    return true;
  }
  const now = new Map<string, FileStatus>();
  for await (const found of walk(tools, { root, named, repositoryAt, skips, onUnreadable })) {
    if (["file", "link"].includes(typeOf(found))) now.set(found.path, found.status);
  }

  let room = MOST_WORKSPACE_BYTES;
  async function versionOf(path: string, status: FileStatus, read: BaselineFile["read"]): Promise<Version> {
    const mode = gitModeOf(status);
    const bytes = status.size <= room ? await read().catch(() => undefined) : undefined;
    if (!bytes) return { mode, omitted: "size", bytes: NO_BYTES };
    return !keepsKeys && isPrivate(below(root, path), bytes)
      ? { mode, omitted: "private", bytes: NO_BYTES }
      : { mode, bytes };
  }
  const changes: (ChangeEvent | GitChangeEvent)[] = [];
  for (const path of new Set([...files.keys(), ...now.keys()])) {
    const file = files.get(path);
    if (file?.type === "ignored" || file?.type === "hollow" || IN_GIT_FOLDER.test(path)) continue;
    if (unseen.some((folder) => isWithin(folder, path))) continue;
    const old = file?.status?.type === "folder" ? undefined : file?.status;
    // A file that git has only now been told to ignore is still there.
    const status = now.get(path) ?? (old && stillThere(tools, root, path));
    if ((!old && !status) || (old && status && isUntouched(old, status, baseline.takenAt))) continue;
    const unread: Version | undefined = old && { mode: gitModeOf(old), omitted: "private", bytes: NO_BYTES };
    const before = file && old && file.type !== "private" ? await versionOf(path, old, file.read) : unread;
    const after = status && (await versionOf(path, status, async () => tools.disk.read(below(root, path))));
    if (before && after && !after.omitted && before.mode === after.mode && equalBytes(before.bytes, after.bytes))
      continue;
    const isTracked = tracked.has(path) || ![...repositories.keys()].some((folder) => isWithin(folder, path));
    for (const [side, version] of [
      ["before", before],
      ["after", after],
    ] as const) {
      if (version) changes.push({ kind: "change", time: 0, tree, path, side, tracked: isTracked, ...version });
      room -= version?.bytes.length ?? 0;
    }
  }
  for (const [folder, repository] of watched) {
    for (const { path, ...change } of await findGitChanges(tools, below(root, folder), repository))
      changes.push({ kind: "git-change", time: 0, tree, path: below(below(folder, ".git"), path), ...change });
  }
  return changes;
}

function stillThere({ disk, files }: Tools, root: string, path: string): FileStatus | undefined {
  const whole = below(root, path);
  const status = disk.status(whole);
  // One that is only reached through a link that has taken its folder's place is another file.
  return status?.type === "file" && files.realPath(folderOf(whole)) === folderOf(whole) ? status : undefined;
}

/** A file system that keeps whole seconds can't show a change to a file that had only just been written. */
function isUntouched(old: FileStatus, now: FileStatus, takenAt: number): boolean {
  return isSameStatus(old, now) && (old.modified % 1000 !== 0 || old.modified < takenAt - COARSEST_TIME_MS);
}
