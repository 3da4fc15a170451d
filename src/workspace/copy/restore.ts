import { encodeUtf8 } from "../../model/bytes.ts";
import { folderOf, pathBelow } from "../../model/paths.ts";
import type { Baseline, BaselineFile } from "../find-changes.ts";
import { refreshedIndex } from "../git/index-file.ts";
import { type GitObject, packFiles } from "../git/pack.ts";
import { readObjects } from "../git/repository.ts";
import { below, someOf, type Tools } from "../tools.ts";
import { borrowedFiles, findLender, type Lender, needsCommit } from "./borrowing.ts";
import {
  type KeptEntry,
  type KeptRepository,
  type KeptTree,
  type KeptWorkspace,
  locate,
  unsound,
} from "./kept-trees.ts";
import type { Layout } from "./layout.ts";
import { type Lend, lender } from "./lending.ts";
import { TreeWriter } from "./tree-writer.ts";

/** Git reads a file again if its time isn't well before that of the index. */
const INDEX_LEAD_MS = 2000;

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
  const borrowed = new Map<string, string>();
  for (const repository of repositories) {
    const [tree] = locate(trees, repository.path) ?? [];
    const own = [...(tree?.entries.values() ?? [])].filter(
      ({ blob, path }) => blob && locate(repositories, below(tree?.path ?? "", path))?.[0] === repository,
    );
    const [files, top] = writerAt(repository.path);
    const found = lenders.get(repository);
    const byCommit = own.filter(({ type }) => type === "by-commit");
    for await (const [entry, bytes] of found ? borrowedFiles(tools, repository, found, byCommit) : []) {
      files.put(entry, bytes);
      await count();
    }
    const [git, gitFolder] = writerAt(repository.gitFolder);
    for (const [path, bytes] of packFiles(disk, repository.hash, objectsOf(repository, own)))
      git.add(below(gitFolder, path), bytes);
    const alternates = below(gitFolder, "objects/info/alternates");
    git.roomFor(alternates);
    if (found) git.add(alternates, encodeUtf8(`${layout.expose(found.objects)}\n`));
    if (found) borrowed.set(git.placeOf(alternates), found.objects);

    const [holder, index] = writerAt(repository.index);
    const indexFile = holder.fileAt(index);
    if (!indexFile || !tree) continue;
    let latest = disk.status(indexFile)?.modified ?? 0;
    const refreshed = refreshedIndex(disk, disk.read(indexFile), repository.hash, (path) => {
      const entry = tree.entries.get(below(top, path));
      if (entry?.tracked !== "clean" || !disk.status(files.placeOf(entry.path))) return undefined;
      latest = Math.max(latest, entry.modified + INDEX_LEAD_MS);
      return files.placeOf(entry.path);
    });
    holder.add(index, refreshed, latest);
  }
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
    .map((tree) => baselineOf(tools, workspace, tree, layout, lenders));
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

function* objectsOf({ objects }: KeptRepository, entries: readonly KeptEntry[]): Generator<GitObject> {
  for (const { id, type, bytes } of objects) yield { id, type, bytes: bytes.read() };
  for (const { blob = "", type, bytes } of entries)
    if (type !== "by-commit") yield { id: blob, type: "blob", bytes: bytes.read() };
}

function baselineOf(
  tools: Tools,
  { trees, repositories }: KeptWorkspace,
  tree: KeptTree,
  layout: Layout,
  lenders: ReadonlyMap<KeptRepository, Lender | undefined>,
): Baseline {
  const root = layout.copyOf(tree);
  const files = [...tree.entries.values()].map(({ path, type, tracked, blob = "", bytes }): [string, BaselineFile] => {
    async function read(): Promise<Uint8Array | undefined> {
      const [repository] = type === "by-commit" ? (locate(repositories, below(tree.path, path)) ?? []) : [];
      const found = repository && lenders.get(repository);
      return found ? (await readObjects(tools, found.folder, [blob])).get(blob) : bytes.read();
    }
    return [path, { type, tracked, status: tools.disk.status(below(root, path)), read }];
  });
  const own = repositories.flatMap((repository) => {
    const [folder, [holder, index = ""] = []] = [
      pathBelow(tree.path, repository.path),
      locate(trees, repository.index),
    ];
    return folder === undefined || !holder
      ? []
      : [[folder, { ...repository, index: below(layout.copyOf(holder), index) }] as const];
  });
  return {
    tree: tree.number,
    takenAt: Date.now(),
    root,
    named: tree.named,
    files: new Map(files),
    repositories: new Map(own),
  };
}
