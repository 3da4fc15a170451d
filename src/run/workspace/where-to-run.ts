import { isWithin, pathBelow, pathFrom } from "../../model/paths.ts";
import { someOf } from "../../model/wording.ts";
import { type KeptTree, locate } from "../../workspace/copy/kept-trees.ts";
import type { Spot } from "../../workspace/copy/layout.ts";
import { overlaps, realPathOf } from "../../workspace/plan-trees.ts";
import { below, kindAt, type Tools } from "../../workspace/tools.ts";
import type { Rerun } from "../rerun.ts";
import type { RerunSettings } from "../settings.ts";

/**
 * A program that ran in its workspace does so again. The user's own command runs in the folder of the workspace in which
 * it was typed; from outside, its files are named in full.
 */
export function whereToRun(
  tools: Tools,
  known: readonly Spot[],
  { command, directory, recorded, current }: Rerun & { readonly recorded: string; readonly current: string },
  settings: RerunSettings,
): { directory: string; command: readonly string[] } {
  const [spot, rest = ""] = locate(known, current) ?? [];
  const ranInside = known.some(({ tree }) => isWithin(tree.path, recorded));
  if (spot && (settings.command || settings.staysHere || !ranInside))
    return { directory: below(spot.tree.path, rest), command };
  if (settings.staysHere || !ranInside) return { directory: directory ?? current, command };
  const inFull = (word: string, index: number): string => {
    const isFile =
      settings.command && (index > 0 || word.includes("/")) && kindAt(tools, pathFrom(current, word)) === "file";
    return isFile ? pathFrom(current, word) : word;
  };
  return { directory: recorded, command: command.map(inFull) };
}

/** A tree below the program's folder is reached by a relative path, so it follows that folder. It also covers today's files. */
export function spotsOf(
  tools: Tools,
  trees: readonly KeptTree[],
  today: ReadonlyMap<KeptTree, string | undefined>,
  recorded: string,
  directory: string,
): Spot[] {
  const spots: Spot[] = trees.map((tree) => {
    const rest = tree.role === "project" && !locate(trees, directory) ? pathBelow(recorded, tree.path) : undefined;
    return { tree, path: rest ? below(directory, rest) : tree.path };
  });
  for (const tree of trees) {
    for (const path of tree.role === "project" ? [tree.path, today.get(tree), formerLink(tools, tree, recorded)] : []) {
      if (path !== undefined && !overlaps(spots, path)) spots.push({ tree, path });
    }
  }
  return spots;
}

/** The other path by which the recorded program knew a tree, unless that still leads there. */
function formerLink(tools: Tools, { path, shellFolder }: KeptTree, recorded: string): string | undefined {
  const rest = recorded.slice(path.length);
  const link = shellFolder?.endsWith(rest) ? shellFolder.slice(0, shellFolder.length - rest.length) : undefined;
  return link && realPathOf(tools, link) !== path ? link : undefined;
}

/** Whoever gives a command of their own may not trust the file, whose trees could cover that command's libraries. */
export function warnOfStrangePlaces(tools: Tools, spots: readonly Spot[], current: string): void {
  const strange = spots.filter(
    ({ tree, path }) => tree.role === "project" && kindAt(tools, path) && !overlaps([{ path }], current),
  );
  if (strange.length > 0)
    tools.onWarning(`your command sees the recording's files at ${someOf(strange.map(({ path }) => path))}`);
}
