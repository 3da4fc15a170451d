import { folderOf } from "../../model/paths.ts";
import { someOf } from "../../model/wording.ts";
import type { Baseline } from "../find-changes.ts";
import { below, type Tools } from "../tools.ts";
import { findLender, type Lender, needsCommit } from "./borrowing.ts";
import { copyBaseline } from "./copy-baseline.ts";
import { type KeptRepository, type KeptTree, type KeptWorkspace, locate, unsound } from "./kept-trees.ts";
import type { Layout } from "./layout.ts";
import { type Lend, lender } from "./lending.ts";
import { restoreListingOrder } from "./listing-order.ts";
import { refreshIndex, writeRepository } from "./restore-git.ts";
import { TreeWriter } from "./tree-writer.ts";

export interface RestoreSettings {
  /** Where each tree is today, if anywhere. */
  readonly today: ReadonlyMap<KeptTree, string | undefined>;
  readonly currentFolder: string;
  /** Folders of our own that the program needs, and that a copy mustn't hide. */
  readonly ownFolders: readonly string[];
}

export interface Restored {
  readonly baselines: readonly Baseline[];
  /** How the copy differs from what was recorded, as sentences. */
  readonly shortfalls: readonly string[];
  /** By the file in a copy that names it: the folder from which git borrows objects. */
  readonly borrowed: ReadonlyMap<string, string>;
}

/** Writes the copies. */
export async function restore(
  tools: Tools,
  workspace: KeptWorkspace,
  layout: Layout,
  settings: RestoreSettings,
): Promise<Restored> {
  const { disk } = tools;
  const { trees, repositories } = workspace;
  const writers = trees.map((tree) => ({ path: tree.path, tree, writer: new TreeWriter(disk, layout.copyOf(tree)) }));
  const writerAt = (path: string): [TreeWriter, string] => {
    const [holder, rest = ""] = locate(writers, path) ?? [];
    if (!holder) throw unsound(`${path} belongs to no tree`);
    return [holder.writer, rest];
  };
  const shortfalls: string[] = [];
  const lenders = new Map<KeptRepository, Lender | undefined>();
  for (const repository of repositories.filter(({ borrows }) => borrows)) {
    const [tree, rest = ""] = locate(trees, repository.path) ?? [];
    const today = tree && settings.today.get(tree);
    const found = await findLender(tools, repository, [...(today ? [below(today, rest)] : []), settings.currentFolder]);
    if (!found && repository.borrows === "files") throw needsCommit(repository);
    if (!found)
      shortfalls.push(`most of git's history wasn't kept, and no repository here has commit ${repository.commit}`);
    lenders.set(repository, found);
  }

  const lend = lender(tools, layout);
  const total = trees.reduce((sum, { entries }) => sum + entries.size, 0);
  let done = 0;
  const count = (): Promise<void> => tools.checkpoint({ phase: "restoring", done: ++done, total });
  for (const { tree, writer } of writers) {
    shortfalls.push(...(await writeTree(tools, tree, writer, { lend, count, today: settings.today.get(tree) })));
  }
  const copies = { trees, repositories, writerAt };
  const borrowed = new Map<string, string>();
  for (const repository of repositories) {
    const found = lenders.get(repository);
    const alternates = await writeRepository(
      tools,
      copies,
      repository,
      found && { ...found, seenAt: layout.expose(found.objects) },
      count,
    );
    if (found) borrowed.set(alternates, found.objects);
  }
  // Before the indexes, since moving a file changes what they hold of it.
  if (!writers.every(({ tree }) => restoreListingOrder(disk, tree, layout.copyOf(tree))))
    shortfalls.push("this file system lists folders in another order, which shows in a listing that isn't sorted");
  for (const repository of repositories) refreshIndex(disk, copies, repository);
  for (const folder of settings.ownFolders) {
    const hidden = disk.status(layout.outside(folder)) ? undefined : layout.outside(folder);
    const [holder, rest = ""] =
      locate(
        writers.map((one) => ({ ...one, path: layout.copyOf(one.tree) })),
        hidden ?? "",
      ) ?? [];
    if (holder) lend(folderOf(folder), folder, holder.writer.roomFor(rest));
  }
  for (const { writer } of writers) writer.settleFolders();

  const baselines = trees
    .filter(({ role }) => role === "project")
    .map((tree) => copyBaseline(tools, workspace, tree, layout, lenders));
  return { baselines, shortfalls, borrowed };
}

/** All but the files that were kept by commit. Gives the shortfalls. */
async function writeTree(
  { files }: Tools,
  { entries, role, named, path: root }: KeptTree,
  writer: TreeWriter,
  { lend, count, today }: { readonly lend: Lend; readonly today: string | undefined; count(): Promise<void> },
): Promise<string[]> {
  const lendEntry = (path: string, modified?: number): boolean =>
    today !== undefined && lend(today, below(today, path), writer.placeOf(path), modified);
  const [missing, emptied, redacted]: [string[], string[], string[]] = [[], [], []];
  for (const entry of [...entries.values()].sort((one, other) => (one.path < other.path ? -1 : 1))) {
    const { path, type, size, modified } = entry;
    if (type === "by-commit") continue;
    if (type === "ignored" || type === "private") {
      if (!lendEntry(path, modified) && role !== "agent") {
        (type === "private" ? emptied : missing).push(path || root);
        if (type === "private") writer.put(entry, size);
      }
    } else writer.put(entry, type === "hollow" ? size : entry.bytes.read());
    if (entry.redacted && !path.startsWith(".git/")) redacted.push(path || root);
    if (type === "open-folder" && today && files.kindOf(below(today, path)) === "folder") {
      const others = files.list(below(today, path)).map((name) => below(path, name));
      for (const other of others) if (!entries.has(other) && !named.includes(other)) lendEntry(other);
    }
    await count();
  }
  const sentences = {
    "ignored by git, so not kept, and not on this disk": missing,
    "private, so not kept, and not on this disk": emptied,
    "with placeholders for their credentials": redacted,
  };
  return Object.entries(sentences).flatMap(([what, paths]) =>
    paths.length > 0 ? [`files ${what}: ${someOf(paths)}`] : [],
  );
}
