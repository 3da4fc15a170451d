import { encodeUtf8 } from "../../model/bytes.ts";
import { OptionError } from "../../model/errors.ts";
import { fileChangesOf } from "../../model/file-changes.ts";
import { folderOf, pathBelow } from "../../model/paths.ts";
import type { Run } from "../../model/run.ts";
import { below, type Tools } from "../tools.ts";
import type { KeptTree } from "./kept-trees.ts";

/** Asked before the program runs, and again after it. */
export function requireEmpty({ disk, files }: Tools, folder: string): void {
  const status = disk.status(folder);
  if (status && (status.type !== "folder" || files.list(folder).length > 0))
    throw new OptionError("keepWorkspace", `names ${folder}, which isn't an empty folder`);
  disk.makeFolders(folderOf(folder));
}

/** Moves the projects' copies into a folder, under the names that the run's patch has. */
export function keepResult(
  tools: Tools,
  run: Run,
  trees: readonly KeptTree[],
  copyOf: (tree: KeptTree) => string,
  borrowed: ReadonlyMap<string, string>,
  folder: string,
): void {
  const { disk, files } = tools;
  requireEmpty(tools, folder);
  for (const [alternates, objects] of borrowed) {
    // The program may have removed it, or put a link on the way to it.
    if (disk.status(alternates)?.type !== "file" || files.realPath(alternates) !== alternates) continue;
    disk.remove(alternates);
    disk.write(alternates, encodeUtf8(`${objects}\n`));
  }
  const top = fileChangesOf(run)?.folder ?? "/";
  for (const tree of trees) {
    const rest = pathBelow(top, tree.path);
    if (tree.role !== "project" || rest === undefined || !disk.status(copyOf(tree))) continue;
    disk.makeFolders(folderOf(below(folder, rest)));
    disk.move(copyOf(tree), below(folder, rest));
  }
}
