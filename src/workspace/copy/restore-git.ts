import { encodeUtf8 } from "../../model/bytes.ts";
import type { Disk } from "../../model/disk.ts";
import { refreshedIndex } from "../git/index-file.ts";
import { type GitObject, packFiles } from "../git/pack.ts";
import { below, type Tools } from "../tools.ts";
import { borrowedFiles, type Lender } from "./borrowing.ts";
import { type KeptEntry, type KeptRepository, type KeptWorkspace, locate } from "./kept-trees.ts";
import type { TreeWriter } from "./tree-writer.ts";

/** Git reads a file again if its time isn't well before that of the index. */
const INDEX_LEAD_MS = 2000;

export interface Copies extends KeptWorkspace {
  /** The writer of the tree that holds an absolute path, and the rest of that path. */
  writerAt(path: string): [TreeWriter, string];
}

/**
 * Writes a repository's objects, and the files that were kept by commit. `seenAt` is where the program finds the
 * lender's objects. Resolves to the place of the file that tells git so.
 */
export async function writeRepository(
  tools: Tools,
  { trees, repositories, writerAt }: Copies,
  repository: KeptRepository,
  lender: (Lender & { readonly seenAt: string }) | undefined,
  onFile: () => Promise<void>,
): Promise<string> {
  const [tree] = locate(trees, repository.path) ?? [];
  const own = [...(tree?.entries.values() ?? [])].filter(
    ({ blob, path }) => blob && locate(repositories, below(tree?.path ?? "", path))?.[0] === repository,
  );
  const [files] = writerAt(repository.path);
  const byCommit = own.filter(({ type }) => type === "by-commit");
  for await (const [entry, bytes] of lender ? borrowedFiles(tools, repository, lender, byCommit) : []) {
    files.put(entry, bytes);
    await onFile();
  }
  const [git, gitFolder] = writerAt(repository.gitFolder);
  for (const [path, bytes] of packFiles(tools.disk, repository.hash, objectsOf(repository, own)))
    git.add(below(gitFolder, path), bytes);
  const alternates = below(gitFolder, "objects/info/alternates");
  if (lender) git.add(alternates, encodeUtf8(`${lender.seenAt}\n`));
  return git.roomFor(alternates);
}

export function refreshIndex(disk: Disk, { trees, writerAt }: Copies, repository: KeptRepository): void {
  const [tree] = locate(trees, repository.path) ?? [];
  const [[files, top], [holder, index]] = [writerAt(repository.path), writerAt(repository.index)];
  const indexFile = holder.fileAt(index);
  if (!indexFile || !tree) return;
  let modified = disk.status(indexFile)?.modified ?? 0;
  const refreshed = refreshedIndex(disk, disk.read(indexFile), repository.hash, (path) => {
    const entry = tree.entries.get(below(top, path));
    if (entry?.tracked !== "clean" || !disk.status(files.placeOf(entry.path))) return undefined;
    if (entry.redacted || entry.isEdited || entry.type === "private")
      modified = Math.max(modified, entry.modified + INDEX_LEAD_MS);
    return files.placeOf(entry.path);
  });
  holder.add(index, refreshed, modified);
}

function* objectsOf({ objects }: KeptRepository, entries: readonly KeptEntry[]): Generator<GitObject> {
  for (const { id, type, bytes } of objects) yield { id, type, bytes: bytes.read() };
  for (const { blob = "", type, bytes } of entries)
    if (type !== "by-commit") yield { id: blob, type: "blob", bytes: bytes.read() };
}
