// Where a tree's files are today. On another machine, that is the checkout in which the replay was started.
import { folderOf, isWithin, pathBelow } from "../../model/paths.ts";
import type { Environment } from "../../model/processes.ts";
import { below, kindAt, type Tools } from "../tools.ts";
import { isFolder, type KeptTree } from "./kept-trees.ts";

export interface Whereabouts {
  /** The folder of the recorded program. */
  readonly recorded: string;
  /** The current folder, with no link in it. */
  readonly current: string;
  readonly env: Environment;
}

/** With no link in it. Undefined if the tree is nowhere to be found. */
export function findToday(tools: Tools, tree: KeptTree, where: Whereabouts): string | undefined {
  const found = [...candidates(tree, where).filter((path) => resembles(tools, tree, path)), tree.path].find(
    (path) => kindAt(tools, path) === (isFolder(tree.entries.get("")) ? "folder" : "file"),
  );
  return found && tools.files.realPath(found);
}

function candidates(tree: KeptTree, { recorded, current, env }: Whereabouts): string[] {
  if (tree.role === "agent") {
    return Object.entries(tree.variables ?? {}).flatMap(([name, value]) => {
      const [rest, today] = [pathBelow(value, tree.path), env[name]];
      return rest === undefined || !today ? [] : [below(today, rest)];
    });
  }
  const rest = pathBelow(recorded, tree.path);
  const inside = rest === undefined ? [] : [below(current, rest)];
  if (!isWithin(tree.path, recorded)) return inside;
  const upward: string[] = [];
  for (let folder = current; folder !== "/"; folder = folderOf(folder)) upward.push(folder);
  return upward;
}

/** Whether a folder is another checkout of the same project: it has the program's code, or most of the same names. */
function resembles(tools: Tools, { role, entries, sources }: KeptTree, folder: string): boolean {
  if (role === "agent" || !isFolder(entries.get(""))) return true;
  const has = (path: string): boolean => kindAt(tools, below(folder, path)) !== undefined;
  const code = [...sources].filter((path) => entries.has(path));
  if (code.length > 0) return code.some(has);
  const kept = [...entries.values()].filter(
    ({ path, type }) => /^[^.][^/]*$/.test(path) && !["ignored", "hollow"].includes(type),
  );
  const names = kept.length > 0 ? kept.map(({ path }) => path) : [".git"];
  return names.filter(has).length * 2 > names.length;
}
