// In a mount namespace, each copy is mounted at its recorded path. No other process sees that.
import { NO_BYTES } from "../../model/bytes.ts";
import { folderOf, pathBelow } from "../../model/paths.ts";
import { below, kindAt, type Tools } from "../tools.ts";
import { isFolder, type KeptTree, locate } from "./kept-trees.ts";
import type { Layout, Spot } from "./layout.ts";

/**
 * A folder can only be mounted on a folder that is there, and a mounted file can't be replaced as programs do. So for
 * anything else we build a substitute for the nearest folder that exists, with the copy in it, and mount all that the
 * real one holds into that.
 */
interface Graft {
  readonly path: string;
  readonly substitute: string;
  /** What the substitute has in place of the real folder's entries. */
  readonly names: Set<string>;
}

export function mountedLayout(tools: Tools, spots: readonly Spot[], scratch: string): Layout {
  const { disk, files } = tools;
  let made = 0;
  const newPath = (): string => below(scratch, String(++made));
  const newFolder = (path = newPath()): string => {
    disk.makeFolders(path);
    return path;
  };
  const grafts = new Map<string, Graft>();
  const copies = new Map<KeptTree, { readonly copy: string; readonly path: string }>();
  const views = new Map<string, string>();
  /** What we find at the paths that a mount changes for the program. */
  const shown: { readonly path: string; readonly source: string }[] = [];
  const parents = new Map<string, KeptTree["parent"]>();
  const [early, binds, aliases]: [string[], string[], string[]] = [[], [], []];

  function graftFor({ tree, path }: Spot): string {
    let above = folderOf(path);
    while (kindAt(tools, above) !== "folder") above = folderOf(above);
    const real = files.realPath(above);
    const graft = grafts.get(real) ?? { path: real, substitute: newFolder(), names: new Set<string>() };
    grafts.set(real, graft);
    const rest = pathBelow(above, path) ?? "";
    const [name = ""] = rest.split("/");
    graft.names.add(name);
    shown.push({ path: below(above, name), source: below(graft.substitute, name) });
    const place = below(graft.substitute, rest);
    parents.set(graft.substitute, parents.get(graft.substitute) ?? disk.status(real));
    parents.set(newFolder(folderOf(place)), tree.parent);
    return place;
  }

  for (const spot of spots) {
    const { tree, path } = spot;
    const [top, first] = [tree.entries.get(""), copies.get(tree)];
    const canCover = isFolder(top) && kindAt(tools, path) === "folder" && disk.status(path)?.type === "folder";
    const place = canCover ? undefined : graftFor(spot);
    const copy = first?.copy ?? place ?? newPath();
    shown.push({ path, source: copy });
    if (!first) copies.set(tree, { copy, path });
    if (!first && canCover) binds.push("bind", copy, path);
    if (!first || !top) continue;
    if (place && isFolder(top)) newFolder(place);
    else if (place) disk.write(place, NO_BYTES);
    aliases.push("bind", first.path, path);
  }
  /** Where a path is in an overlay of a folder above it, whose writes go to the scratch folder. */
  function throughView(folder: string, path: string): string {
    const view = views.get(folder) ?? newFolder();
    if (!views.has(folder)) early.push("view", folder, view);
    views.set(folder, view);
    return below(`${view}/view`, pathBelow(folder, path) ?? "");
  }
  const lent: typeof shown = [];
  const through = (mounts: typeof shown, path: string): string => {
    const [mount, rest = ""] = locate(mounts.toReversed(), path) ?? [];
    return mount ? below(mount.source, rest) : path;
  };

  return {
    held: [],
    copyOf: (tree) => copies.get(tree)?.copy ?? "",
    inside: (path) => path,
    outside: (path) => through(lent, through(shown, path)),
    lend(today, source, target): void {
      const status = disk.status(source);
      // Mounting a part of the whole tree's overlay keeps a folder's count of links, which `ls -l` prints. But an
      // overlay doesn't show what is mounted inside it.
      const isApart = status?.type === "folder" && status.device !== disk.status(today)?.device;
      const viewed =
        isApart || pathBelow(today, source) === undefined ? source : source === today ? folderOf(source) : today;
      if (status?.type === "folder") newFolder(target);
      else disk.write(target, NO_BYTES);
      const overlaid = throughView(viewed, source);
      early.push("bind", overlaid, target);
      lent.push({ path: target, source });
    },
    shield(path): void {
      binds.push("bind", throughView(kindAt(tools, path) === "folder" ? path : folderOf(path), path), path);
    },
    expose(folder): string {
      const place = newFolder();
      early.push("read-only", folder, place);
      return place;
    },
    finish(directory): string[] {
      // We may have to write there, whoever's it was.
      for (const [path, state] of parents)
        if (state) disk.settle(path, { modified: state.modified, mode: state.mode | 0o700 });
      const grafting = [...grafts.values()]
        .sort((one, other) => one.path.length - other.path.length)
        .flatMap(({ path, substitute, names }) => ["graft", path, substitute, String(names.size), ...names]);
      return ["mounts", ...early, ...grafting, ...binds, ...aliases, "enter", directory];
    },
  };
}
