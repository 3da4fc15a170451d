import { decodeUtf8 } from "../model/bytes.ts";
import { folderOf, isWithin, pathFrom } from "../model/paths.ts";
import type { KeptTree } from "./copy/kept-trees.ts";
import { overlaps } from "./plan-trees.ts";
import { below, type Tools } from "./tools.ts";

/** A link to one of these leads to a program or a device, and not to the user's data. */
const OF_THE_SYSTEM = /^\/(?:usr|s?bin|lib\w*|etc|opt|nix|dev|proc|sys|run)(?:\/|$)|\/bin\/[^/]+$/;

/** Where a link of a tree leads today, if that is a file or folder of the user's outside all of `covered`. */
export function outwardTarget(
  { files }: Pick<Tools, "files">,
  root: string,
  link: { readonly path: string; readonly bytes: Uint8Array },
  covered: readonly { readonly path: string }[],
): string | undefined {
  try {
    const target = files.realPath(pathFrom(folderOf(below(root, link.path)), decodeUtf8(link.bytes)));
    return OF_THE_SYSTEM.test(target) || overlaps(covered, target) ? undefined : target;
  } catch {
    // It leads nowhere.
    return undefined;
  }
}

/** The user's files that a program could reach through the links in a copy. None holds another. */
export function linkTargets(
  tools: Tools,
  trees: readonly KeptTree[],
  covered: readonly { readonly path: string }[],
): string[] {
  const found = trees.flatMap(({ path: root, entries }) =>
    [...entries.values()].flatMap(({ type, path, bytes }) =>
      type === "link" ? (outwardTarget(tools, root, { path, bytes: bytes.read() }, covered) ?? []) : [],
    ),
  );
  // The run's own files are in the temporary folder.
  const targets = [...new Set(found)].filter((target) => !isWithin(target, tools.disk.temporaryRoot()));
  return targets.filter((target) => !targets.some((other) => other !== target && isWithin(other, target)));
}
