import { messageOf } from "../model/errors.ts";
import { fileNameOf, folderOf, isWithin, pathBelow } from "../model/paths.ts";
import { someOf } from "../model/wording.ts";
import type { EntryEvent, RepositoryEvent, TreeEvent, WorkspaceEvent } from "../model/workspace.ts";
import type { Baseline, BaselineFile } from "./find-changes.ts";
import { type HistorySettings, readHistory, weightOfFiles } from "./git/history.ts";
import { type Repository, readObjects, readRepository } from "./git/repository.ts";
import { readGitState } from "./git/state.ts";
import { overlaps, type TreePlan } from "./plan-trees.ts";
import { type Listed, type ReadTogether, readEntries, requireRoom, tooLarge } from "./read-entries.ts";
import { below, parentOf, type Tools } from "./tools.ts";
import { type Found, type GitView, walk } from "./walk.ts";

const MOST_ENTRIES = 500_000;

export interface Snapshot {
  readonly events: readonly WorkspaceEvent[];
  /** One for each project. */
  readonly baselines: readonly Baseline[];
}

/** The repositories of a tree, by their paths in it. */
type Repositories = Map<string, Repository>;

/** Reads the trees as they are now. No credential has been taken out of the events, apart from whole private files. */
export async function takeSnapshot(
  tools: Tools,
  wanted: readonly TreePlan[],
  settings: HistorySettings,
): Promise<Snapshot> {
  const plans = [...wanted];
  const [events, baselines]: [WorkspaceEvent[][], Baseline[]] = [[], []];
  const [trees, histories]: [TreeEvent[], WorkspaceEvent[][]] = [[], []];
  const together: ReadTogether = new Map();
  // The list grows meanwhile: a git folder outside its project becomes a tree of its own.
  for (const [index, plan] of plans.entries()) {
    const { path: root, role, named, variables, shellFolder } = plan;
    const repositories: Repositories = new Map();
    const listed = await list(tools, plan, repositories);
    const byCommit = new Set<Repository>();
    for (const [folder, repository] of repositories) {
      if (!isGitKept(listed, folder)) continue;
      const unchanged = listed.filter((one) => one.blob && repositoryOf(repositories, one.path) === repository);
      if (weightOfFiles(unchanged.map(({ status }) => status)) > settings.workspaceLimit) byCommit.add(repository);
      const held = new Set(unchanged.map(({ blob = "" }) => blob));
      const isByCommit = byCommit.has(repository);
      const { objects, isWhole } = await readHistory(tools, repository, { held, isByCommit }, settings);
      histories.push([repositoryEvent(repository, isByCommit ? "files" : isWhole ? undefined : "history"), ...objects]);
      if (!overlaps(plans, repository.gitFolder)) plans.push({ path: repository.gitFolder, role: "git", named: [""] });
    }
    const typed = listed.map((one): Listed => {
      const repository = one.blob ? repositoryOf(repositories, one.path) : undefined;
      return repository && byCommit.has(repository) ? { ...one, type: "by-commit" } : one;
    });
    requireRoom(root, typed);
    const entries = await readEntries(
      tools,
      { root, tree: index + 1, keepsKeys: settings.keepSecrets },
      typed,
      together,
    );
    const leftOut = entries.flatMap(({ type, path }) => (type === "private" ? [path || root] : []));
    if (leftOut.length > 0 && role !== "agent") tools.onWarning(`private, and so not kept: ${someOf(leftOut)}`);
    const above = tools.disk.status(folderOf(root));
    const parent = above && { mode: above.mode, modified: above.modified };
    const tree: TreeEvent = { kind: "tree", time: 0, path: root, role, named, variables, shellFolder, parent };
    trees.push(tree);
    events.push(entries);
    if (role === "project") baselines.push(baselineOf(tools, tree, index + 1, typed, entries, repositories));
  }
  // The trees come first, so that even a file which is cut short says what a replay must keep its program from.
  return { events: [trees, ...events, ...histories].flat(), baselines };
}

async function list(tools: Tools, plan: TreePlan, repositories: Repositories): Promise<Listed[]> {
  const { path: root, role, named, logins = [] } = plan;
  /** Each `.git` that git can't read. Its history can't be redacted, so it comes from today's disk. */
  const unread = new Set<string>();
  async function repositoryAt(folder: string): Promise<GitView | undefined> {
    try {
      const repository = await readRepository(tools, below(root, folder));
      repositories.set(folder, repository);
      return {
        excludes: repository.excludes,
        tracked: [...repository.indexed.keys()].map((path) => below(folder, path)),
      };
    } catch (error) {
      tools.onWarning(`git's state in ${below(root, folder)} isn't kept: ${messageOf(error)}`);
      unread.add(below(folder, ".git"));
      return undefined;
    }
  }
  const closed = new Set<string>();
  const skips = (path: string): boolean => closed.has(parentOf(path));
  const onUnreadable = (path: string, cause: string): void =>
    tools.onWarning(`${below(root, path)} isn't kept: ${cause}`);
  const listed: Listed[] = [];
  for await (const found of walk(tools, { root, named, repositoryAt, skips, onUnreadable })) {
    const { path, status, standing } = found;
    const store = status.type === "folder" ? gitStoreAt(tools, plan, path) : undefined;
    if (store || unread.has(path)) closed.add(path);
    const type = logins.includes(path) ? "private" : store === "lent" || unread.has(path) ? "ignored" : undefined;
    // Nothing of an agent's earlier sessions may show through.
    const kept: Found = role === "agent" && standing === "above" ? { ...found, standing: "kept" } : found;
    if (listed.push({ ...kept, type, ...gitFacts(repositories, kept) }) > MOST_ENTRIES)
      throw tooLarge(root, `${MOST_ENTRIES.toLocaleString("en")} files`);
    if (listed.length % 64 === 0) await tools.checkpoint({ phase: "keeping", done: listed.length, total: undefined });
  }
  return listed;
}

/** A working folder's objects are kept one by one. Those of a bare repository or of Git LFS come from today's disk. */
function gitStoreAt({ disk }: Tools, { path: root, role }: TreePlan, path: string): "kept" | "lent" | undefined {
  const name = fileNameOf(path);
  if (name !== "objects" && name !== "lfs") return undefined;
  const gitFolder = folderOf(below(root, path));
  if (!["HEAD", "refs"].every((part) => disk.status(below(gitFolder, part)))) return undefined;
  return name === "objects" && (role === "git" || /\/\.git(?:\/|$)/.test(gitFolder)) ? "kept" : "lent";
}

function isGitKept(listed: readonly Listed[], folder: string): boolean {
  return listed.some(({ path, standing }) => path === below(folder, ".git") && standing === "kept");
}

function repositoryOf(repositories: Repositories, path: string): Repository | undefined {
  return [...repositories].findLast(([folder]) => folder !== path && isWithin(folder, path))?.[1];
}

function gitFacts(repositories: Repositories, found: Found): Pick<Listed, "tracked" | "blob"> {
  const [folder = "", repository] = [...repositories].findLast(([at]) => isWithin(at, found.path)) ?? [];
  const name = pathBelow(folder, found.path) ?? "";
  const [indexed, committed] = [repository?.indexed.get(name), repository?.committed.get(name)];
  if (!indexed || found.status.type === "folder") return {};
  // Git may change a file's line ends on its way out, or filter it. Then the sizes differ.
  const isCommitted = indexed.isClean && committed?.id === indexed.id && committed.size === found.status.size;
  return {
    tracked: indexed.isClean ? "clean" : "changed",
    blob: isCommitted && found.status.type === "file" ? indexed.id : undefined,
  };
}

function repositoryEvent(repository: Repository, borrows: RepositoryEvent["borrows"]): RepositoryEvent {
  const { path, index, gitFolder, hash, commit, excludes } = repository;
  return { kind: "repository", time: 0, path, index, gitFolder, hash, commit, excludes, borrows };
}

function baselineOf(
  tools: Tools,
  { path: root, named }: TreeEvent,
  tree: number,
  listed: readonly Listed[],
  entries: readonly EntryEvent[],
  repositories: Repositories,
): Baseline {
  const statuses = new Map(listed.map(({ path, status }) => [path, status]));
  const files = entries.map(({ path, type, tracked, blob = "", bytes }): [string, BaselineFile] => {
    const fromCommit = async (): Promise<Uint8Array | undefined> =>
      (await readObjects(tools, repositoryOf(repositories, path)?.path ?? root, [blob])).get(blob);
    return [
      path,
      { type, tracked, status: statuses.get(path), read: type === "by-commit" ? fromCommit : async () => bytes },
    ];
  });
  const keptRepositories = new Map(
    [...repositories].flatMap(([folder, { index, gitFolder, hash }]) => {
      const place = { index, gitFolder, hash };
      return isGitKept(listed, folder) ? [[folder, { ...place, atStart: readGitState(tools.disk, place) }]] : [];
    }),
  );
  return { tree, takenAt: Date.now(), root, named, files: new Map(files), repositories, keptRepositories };
}
