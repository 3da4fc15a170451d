// Without a mount namespace, a copy is at its recorded path only if nothing is there. Otherwise it is elsewhere, and
// Landlock keeps the program from writing to the original, to which the recorded answers still lead.

import type { Held } from "../../model/disk.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { folderOf, isWithin, pathBelow } from "../../model/paths.ts";
import { someOf } from "../../model/wording.ts";
import { isSqliteCompanion } from "../../model/workspace.ts";
import { below, kindAt, type Tools } from "../tools.ts";
import { type KeptTree, locate } from "./kept-trees.ts";
import type { Layout, Spot } from "./layout.ts";

/** The system, or a shell that starts, acts on what appears in these, and a file may come from anyone. */
const IS_WATCHED =
  /^\/(?:etc|boot|s?bin|lib\w*|run|dev|proc|sys|usr(?!\/src\/)|var\/spool)(?:\/|$)|\/(?:\.|Library\/|bin$)/;

export interface UnmountedSettings {
  /** Why there is no mount namespace. */
  readonly obstacle: string;
  /** The program's folder, as recorded. */
  readonly directory: string;
  /** The paths in which we know that a known agent keeps its state, though their names start with a dot. */
  readonly agentPlaces: readonly string[];
  readonly signal: AbortSignal | undefined;
}

export async function unmountedLayout(
  tools: Tools,
  spots: readonly Spot[],
  scratch: string,
  settings: UnmountedSettings,
): Promise<Layout> {
  const { disk, files } = tools;
  const firsts = spots.filter((spot) => spots.find(({ tree }) => tree === spot.tree) === spot);
  const held: Held[] = [];
  const inPlace = await claimFreePaths(tools, firsts, held, settings).catch((error: unknown) => {
    for (const one of held) one.release();
    throw error;
  });
  const displaced = spots.filter(({ tree }) => !inPlace.has(tree));
  const mirror = below(scratch, "files");
  const copyOf = (tree: KeptTree): string =>
    (inPlace.has(tree) ? "" : mirror) + (firsts.find((spot) => spot.tree === tree)?.path ?? "");
  for (const { tree } of displaced) disk.makeFolders(folderOf(copyOf(tree)));
  const projects = displaced.filter(({ tree }) => tree.role !== "agent");
  // An agent finds its state by variables, which lead it to the copy.
  const guarded = new Set(projects.flatMap(({ path }) => (kindAt(tools, path) ? [files.realPath(path)] : [])));
  const whyUnguarded = disk.whyNotEnclosed(["guard", "0"]);
  const homes = displaced.flatMap(({ tree }) => Object.values(tree.variables ?? {}));
  const isMirrored = (path: string): boolean =>
    homes.includes(path) || (path === settings.directory && projects.some((spot) => isWithin(path, spot.path)));
  function inside(path: string): string {
    const [spot, rest = ""] = locate(spots, path) ?? [];
    return spot ? below(copyOf(spot.tree), rest) : isMirrored(path) ? mirror + path : path;
  }

  /** Fills the folders from the program's down to a copy with links to all else that they hold. */
  function linkTheRest(folder: string): void {
    const leadsOn = (path: string): boolean => displaced.some((spot) => isWithin(path, spot.path));
    disk.makeFolders(mirror + folder);
    for (const name of kindAt(tools, folder) === "folder" ? files.list(folder) : []) {
      const path = below(folder, name);
      if (!leadsOn(path)) disk.makeLink(mirror + path, path);
      else if (!locate(displaced, path)) linkTheRest(path);
    }
  }

  const names = someOf([...new Set(displaced.map(({ tree }) => tree.path))].filter((path) => !isSqliteCompanion(path)));
  return {
    held,
    copyOf,
    inside,
    outside: inside,
    caveat:
      displaced.length > 0
        ? `paths will differ, since the copy can't be put at ${names}: there is no mount namespace (${settings.obstacle}); the original is closed to writes, but not to chmod or touch`
        : undefined,
    lend(today, source, target): void {
      if (!whyUnguarded) guarded.add(today);
      if (whyUnguarded) disk.copy(source, target);
      else if (disk.status(source)?.type !== "folder") disk.makeLink(target, source);
      else {
        // A link in the place of a folder isn't what `node_modules/` in a .gitignore means.
        disk.makeFolders(target);
        for (const name of files.list(source)) disk.makeLink(below(target, name), below(source, name));
      }
    },
    shield(path): void {
      if (!whyUnguarded) guarded.add(path);
    },
    expose: (folder) => folder,
    finish(directory): string[] {
      if (guarded.size > 0 && whyUnguarded) {
        const why = `there is no mount namespace (${settings.obstacle}) and no Landlock (${whyUnguarded})`;
        const advice = "move it away, or replay in a container that doesn't have it";
        throw new CodeInstancesError(
          "start",
          `can't keep the program from writing to ${someOf([...guarded])}: ${why}; ${advice}`,
        );
      }
      if (!locate(spots, directory) && isMirrored(directory)) linkTheRest(directory);
      return guarded.size > 0 ? ["guard", String(guarded.size), ...guarded, "enter", inside(directory)] : [];
    },
  };
}

/** The trees whose own paths are free. Another replay that wants one of those waits until this one is over. */
async function claimFreePaths(
  tools: Tools,
  spots: readonly Spot[],
  held: Held[],
  settings: UnmountedSettings,
): Promise<Set<KeptTree>> {
  const { disk } = tools;
  const claimed = new Set<KeptTree>();
  // Always in the same order, so that no two replays wait for each other.
  for (const { tree, path } of spots.toSorted((one, other) => (one.path < other.path ? -1 : 1))) {
    const lock = await disk.lock(path, settings.signal);
    const top = firstMissing(tools, path);
    const isAllowed = top !== undefined && (settings.agentPlaces.includes(top) || !IS_WATCHED.test(top));
    if (isAllowed && canMake(tools, path)) {
      held.unshift(disk.removeLater(path, top), lock);
      claimed.add(tree);
    } else lock.release();
  }
  // A database is of no use apart from its log, nor an agent's settings apart from the rest of its home.
  const isWhole = (tree: KeptTree): boolean =>
    spots.every(
      ({ tree: other }) =>
        claimed.has(other) ||
        !(tree.role === "agent" ? other.role === "agent" : tree.path.startsWith(`${other.path}-`)),
    );
  const whole = new Set([...claimed].filter(isWhole));
  for (const { tree, path } of spots) {
    if (claimed.has(tree) && !whole.has(tree))
      held
        .splice(
          held.findIndex((one) => one.path === path),
          1,
        )[0]
        ?.release();
  }
  return whole;
}

/** The topmost part of a path that isn't there, with no link above it. Undefined if the path is taken. */
function firstMissing(tools: Tools, path: string): string | undefined {
  try {
    let top: string | undefined;
    for (let up = path; !tools.disk.status(up); up = folderOf(up)) top = up;
    return top && below(tools.files.realPath(folderOf(top)), pathBelow(folderOf(top), top) ?? "") === top
      ? top
      : undefined;
  } catch {
    return undefined;
  }
}

function canMake({ disk }: Tools, path: string): boolean {
  try {
    disk.makeFolders(folderOf(path));
    disk.makeFolder(path);
    disk.removeIfEmpty(path);
    return true;
  } catch {
    return false;
  }
}
