import { pathBelow } from "../../model/paths.ts";
import type { Baseline, BaselineFile } from "../find-changes.ts";
import { readObjects } from "../git/repository.ts";
import { readGitState } from "../git/state.ts";
import { below, type Tools } from "../tools.ts";
import type { Lender } from "./borrowing.ts";
import { type KeptRepository, type KeptTree, type KeptWorkspace, locate } from "./kept-trees.ts";
import type { Layout } from "./layout.ts";

/** A tree's copy as it is now, before its program has started. */
export function copyBaseline(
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
  function inCopy(path: string): string | undefined {
    const [holder, rest = ""] = locate(trees, path) ?? [];
    return holder && below(layout.copyOf(holder), rest);
  }
  const own = new Map(
    repositories.flatMap((repository) => {
      const folder = pathBelow(tree.path, repository.path);
      const [index, gitFolder] = [repository.index, repository.gitFolder].map(inCopy);
      if (folder === undefined || index === undefined || gitFolder === undefined) return [];
      const place = { ...repository, index, gitFolder, lender: lenders.get(repository)?.objects };
      return [[folder, { ...place, atStart: readGitState(tools.disk, place) }] as const];
    }),
  );
  return {
    tree: tree.number,
    takenAt: Date.now(),
    root,
    named: tree.named,
    files: new Map(files),
    repositories: own,
    keptRepositories: own,
  };
}
