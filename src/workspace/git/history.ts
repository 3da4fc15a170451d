// Git's objects are compressed, so a credential that was ever committed would pass redaction unseen. They are kept
// unpacked instead, and a replay packs them again.
import { decodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { isEnvFile } from "../../model/secret-variable.ts";
import { type GitObjectEvent, OBJECT_TYPES } from "../../model/workspace.ts";
import { isPrivate } from "../private-files.ts";
import type { Tools } from "../tools.ts";
import { type GitObjectName, type Repository, readObjects } from "./repository.ts";

/** Enough for `git log`, where the history is left out. */
const RECENT_COMMITS = 1000;
/** A file takes a block on disk, and time to keep, however small it is. */
const LEAST_FILE_BYTES = 4096;
const LEAST_OBJECT_BYTES = 512;

export interface History {
  readonly objects: readonly GitObjectEvent[];
  readonly isWhole: boolean;
}

export interface HistorySettings {
  readonly workspaceLimit: number;
  readonly keepSecrets: boolean;
}

export function weightOfFiles(files: readonly { readonly size: number }[]): number {
  return files.reduce((sum, { size }) => sum + Math.max(size, LEAST_FILE_BYTES), 0);
}

/** `held` are the blobs that the snapshot's entries stand for. `isByCommit` says that those have no bytes. */
export async function readHistory(
  tools: Tools,
  repository: Repository,
  { held, isByCommit }: { readonly held: ReadonlySet<string>; readonly isByCommit: boolean },
  { workspaceLimit, keepSecrets }: HistorySettings,
): Promise<History> {
  const ask = async (words: string[], input?: string): Promise<string[]> =>
    decodeUtf8(await tools.disk.git(repository.path, words, input))
      .split("\n")
      .slice(0, -1);
  const describe = async (lines: readonly string[]): Promise<GitObjectName[]> => {
    const wanted = lines.filter((line) => !held.has(line.split(" ", 1)[0] ?? ""));
    const format = "--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)";
    return (await ask(["cat-file", "--buffer", format], wanted.map((line) => `${line}\n`).join(""))).flatMap((line) => {
      const [, id, type = "", size, path = ""] = /^(\w+) (\w+) (\d+) (.*)$/s.exec(line) ?? [];
      return id ? [{ id, type, size: Number(size), path }] : [];
    });
  };
  const list = (...words: string[]): Promise<string[]> => ask(["rev-list", "--missing=allow-any", ...words]);

  const kilobytes = (await ask(["count-objects", "-v"])).map((line) =>
    Number(/^size-pack: (\d+)/.exec(line)?.[1] ?? 0),
  );
  const mayFit = !isByCommit && Math.max(...kilobytes) * 1024 <= workspaceLimit;
  const all = mayFit ? await describe(await list("--objects", "--all", "--reflog", "--indexed-objects")) : undefined;
  const isWhole =
    all !== undefined && all.reduce((sum, { size }) => sum + Math.max(size, LEAST_OBJECT_BYTES), 0) <= workspaceLimit;

  async function recent(): Promise<GitObjectName[]> {
    const committed = [...repository.committed.values()];
    const hasHead =
      !isByCommit && repository.commit && weightOfFiles(committed.filter(({ id }) => !held.has(id))) <= workspaceLimit;
    const staged = [...repository.indexed].filter(([path, { id }]) => repository.committed.get(path)?.id !== id);
    const lists = await Promise.all([
      list(`--max-count=${RECENT_COMMITS}`, "--all"),
      ask(["for-each-ref", "--format=%(objectname)"]),
      hasHead ? list("--objects", "--no-walk", "HEAD") : [],
    ]);
    return describe([...lists.flat(), ...staged.map(([path, { id }]) => `${id} ${path.replaceAll("\n", " ")}`)]);
  }

  const names = new Map((isWhole ? all : await recent()).map((name) => [name.id, name]));
  const contents = await readObjects(tools, repository.path, [...names.keys()]);
  // The versions of a file come together, so that the writer finds what they share.
  const sorted = [...names.values()].sort(
    (one, other) => Number(one.path > other.path) - Number(one.path < other.path),
  );
  const objects = sorted.flatMap(({ id, type: written, path }): GitObjectEvent[] => {
    const [type, bytes] = [OBJECT_TYPES.find((one) => one === written), contents.get(id)];
    if (!type || !bytes) return [];
    const isLeftOut = type === "blob" && !keepSecrets && isPrivate(path, bytes);
    const envFile = (type === "blob" && isEnvFile(path)) || undefined;
    return [{ kind: "git-object", time: 0, id, type, envFile, bytes: isLeftOut ? NO_BYTES : bytes }];
  });
  return { objects, isWhole };
}
