// What a repository is apart from its objects, read from its files as https://git-scm.com/docs/gitrepository-layout describes them.
import { decodeUtf8, hexOf, NO_BYTES, viewOf } from "../../model/bytes.ts";
import type { Disk } from "../../model/disk.ts";
import { folderOf } from "../../model/paths.ts";
import type { RepositoryEvent } from "../../model/workspace.ts";
import { below } from "../tools.ts";
import { ID_BYTES, indexEntries, MODE_OFFSET, STATUS_BYTES } from "./index-file.ts";

/** Where a repository's parts are now. */
export type GitPlace = Pick<RepositoryEvent, "index" | "gitFolder" | "hash">;

export interface GitState {
  /** By name, `HEAD` among them: an id, or `ref: ` and another's name. */
  readonly refs: ReadonlyMap<string, string>;
  readonly index: Uint8Array;
  /** The text of its settings and hooks, by their paths in git's folder. */
  readonly settings: ReadonlyMap<string, string>;
}

/** A file as the index or a commit has it. */
export interface GitFile {
  readonly mode: string;
  readonly id: string;
}

export const NO_GIT_STATE: GitState = { refs: new Map(), index: NO_BYTES, settings: new Map() };

/** A repository may keep its refs in tables. Those aren't read, so this file stands for them all. */
export const REF_TABLES = "reftable/tables.list";

/** Tools keep refs of their own elsewhere, under names that are new in each run. */
const USERS_REFS = ["refs/heads", "refs/tags", "refs/remotes", "refs/notes", "refs/stash"];
const SETTINGS = ["config", "info/exclude", "info/attributes", "hooks"];

export function readGitState(disk: Disk, { index, gitFolder }: GitPlace): GitState {
  function* textsAt(path: string, folder = gitFolder): Generator<[path: string, text: string]> {
    const whole = below(folder, path);
    const type = disk.status(whole)?.type;
    if (type === "file") yield [path, decodeUtf8(readIfAllowed(disk, whole)).trimEnd()];
    if (type !== "folder") return;
    for (const name of disk.listing(whole)) if (!/\.(?:lock|sample)$/.test(name)) yield* textsAt(below(path, name));
  }
  const packed = [...textsAt("packed-refs")].flatMap(([, text]) =>
    [...text.matchAll(/^([\da-f]+) (.+)$/gm)].flatMap(([, id = "", name = ""]): [string, string][] =>
      USERS_REFS.some((start) => `${name}/`.startsWith(`${start}/`)) ? [[name, id]] : [],
    ),
  );
  const loose = [...USERS_REFS, REF_TABLES].flatMap((path) => [...textsAt(path)]);
  return {
    refs: new Map([...textsAt("HEAD", folderOf(index)), ...packed, ...loose]),
    index: disk.status(index)?.type === "file" ? readIfAllowed(disk, index) : NO_BYTES,
    settings: new Map(SETTINGS.flatMap((path) => [...textsAt(path)])),
  };
}

/** A file that this user may not read counts as empty. The snapshot has warned of it. */
export function readIfAllowed(disk: Disk, path: string): Uint8Array {
  try {
    return disk.read(path);
  } catch {
    return NO_BYTES;
  }
}

/** Undefined for a `.git` that is only a pointer, as a worktree's and a submodule's are. */
export function newRepositoryAt(disk: Disk, gitFolder: string): GitPlace | undefined {
  const config = below(gitFolder, "config");
  if (disk.status(gitFolder)?.type !== "folder" || disk.status(config)?.type !== "file") return undefined;
  const hash = /objectformat *= *sha256/i.test(decodeUtf8(disk.read(config))) ? "sha256" : "sha1";
  return { gitFolder, index: below(gitFolder, "index"), hash };
}

export function stagedFiles(index: Uint8Array, hash: GitPlace["hash"]): Map<string, GitFile> {
  const view = viewOf(index);
  const files = new Map<string, GitFile>();
  for (const { path, at } of indexEntries(index, hash)) {
    const id = hexOf(index.subarray(at + STATUS_BYTES, at + STATUS_BYTES + ID_BYTES[hash]));
    files.set(path, { mode: view.getUint32(at + MODE_OFFSET).toString(8), id });
  }
  return files;
}
