// Makes a recorded call's changes again in the copy of a workspace. A recording may come from anyone. So every folder on the
// way to an entry must be a real one, and no link is ever followed: nothing outside the copy can be read or changed.
import { NO_BYTES } from "../../model/bytes.ts";
import type { Disk } from "../../model/disk.ts";
import type { Effect, EffectTarget } from "../../model/effects.ts";
import { messageOf } from "../../model/errors.ts";
import { isWithin } from "../../model/paths.ts";
import type { EntryVersion } from "../../model/workspace.ts";
import { IN_GIT_FOLDER } from "../../model/workspace.ts";
import { SET_ID_BITS } from "../copy/tree-writer.ts";
import { packFiles } from "../git/pack.ts";
import { below, parentOf } from "../tools.ts";
import { fitted, meaningOf } from "./git-index.ts";
import { isInGit, type WatchedTree } from "./tree-state.ts";

const DRAFT = ".codeinstances-draft";

type Place = Pick<Effect, "tree" | "path">;

export function effectTarget(disk: Disk, trees: readonly WatchedTree[]): EffectTarget {
  const findTree = ({ tree }: Place): WatchedTree | undefined => trees.find((one) => one.tree === tree);
  function treeOf(place: Place): WatchedTree {
    const tree = findTree(place);
    if (!tree) throw new Error("it is in no tree of the workspace");
    return tree;
  }

  /** Undefined if a folder on the way is missing, and wasn't to be made. */
  function reach(place: Place, makesFolders: boolean): string | undefined {
    const { root } = treeOf(place);
    if (place.path === "") return root;
    const folder = reach({ ...place, path: parentOf(place.path) }, makesFolders);
    const type = folder === undefined ? undefined : disk.status(folder)?.type;
    if (type === "link" || (type && type !== "folder" && makesFolders))
      throw new Error("a link or a file stands where its folder was");
    if (folder === undefined || (type !== "folder" && !makesFolders)) return undefined;
    if (!type) {
      disk.makeFolder(folder);
      disk.settle(folder, { mode: 0o755, modified: Date.now() });
    }
    return below(root, place.path);
  }

  function remove(effect: Effect): void {
    const path = reach(effect, false);
    if (path === undefined) return;
    const isWhole = effect.path !== "" && (effect.before?.omitted || IN_GIT_FOLDER.test(effect.path));
    // What today's program has put in a folder stays, so that it shows as a difference.
    if (disk.status(path)?.type === "folder" && !isWhole) disk.removeIfEmpty(path);
    else disk.remove(path);
  }

  function put(place: Place, version: EntryVersion, inPlace = false): void {
    const { type, mode, size, omitted } = version;
    const path = reach(place, true) ?? "";
    const there = disk.status(path)?.type;
    const present = (): Uint8Array => (there === "file" ? disk.read(path) : NO_BYTES);
    const bytes = fitted(disk, treeOf(place), place.path, version.bytes, present);
    if (type === "link" && place.path === "") throw new Error("a tree can't be a link");
    if (type === "folder" ? there === "folder" : omitted && there === type) return;
    if (there === "folder") disk.removeIfEmpty(path);
    if (there === "folder" && disk.status(path)) throw new Error("a folder that isn't empty is in its place");
    const state = { mode: mode & ~SET_ID_BITS, modified: Date.now() };
    if (inPlace && type === "file" && there === "file" && disk.overwrite(path, bytes)) {
      disk.settle(path, state);
      return;
    }
    // The program may be waiting for the file, and must not find it half written.
    const draft = type === "file" && place.path !== "" ? below(parentOf(path), DRAFT) : path;
    disk.remove(draft);
    if (type === "folder") disk.makeFolder(path);
    else if (type === "link") disk.makeLink(path, bytes);
    else {
      disk.write(draft, omitted ? size : bytes);
      disk.settle(draft, state);
      if (draft !== path) disk.move(draft, path);
    }
  }

  function putObjects(store: Place, effects: readonly Effect[]): void {
    const objects = effects.flatMap(({ tree, path, object, after }) =>
      object && after?.id && tree === store.tree && path === store.path
        ? [{ id: after.id, type: object, bytes: after.bytes.read() }]
        : [],
    );
    for (const [path, bytes] of packFiles(disk, objects[0]?.id.length === 64 ? "sha256" : "sha1", objects))
      put(
        { tree: store.tree, path: below(store.path, path) },
        { type: "file", mode: 0o644, size: bytes.length, bytes },
      );
  }

  return {
    read(effect): EntryVersion | undefined {
      const path = reach(effect, false);
      const status = path === undefined ? undefined : disk.status(path);
      if (path === undefined || !status || status.type === "other") return undefined;
      const { type, mode, size } = status;
      return { type, mode, size, bytes: type === "folder" ? NO_BYTES : disk.read(path) };
    },
    meaningOf: (effect, bytes) => meaningOf(disk, treeOf(effect), effect.path, bytes),
    isInGit: (effect) => findTree(effect) !== undefined && isInGit(treeOf(effect), effect.path),
    isTracked(effect): boolean {
      const { baseline } = findTree(effect) ?? {};
      if (!baseline || IN_GIT_FOLDER.test(effect.path)) return false;
      const isInRepository = [...baseline.repositories.keys()].some((folder) => isWithin(folder, effect.path));
      return !isInRepository || baseline.files.get(effect.path)?.tracked !== undefined;
    },
    apply(effects): string[] {
      const problems: string[] = [];
      const attempt = (effect: Effect, action: () => void): void => {
        try {
          action();
        } catch (error) {
          problems.push(
            `call ${effect.seq} changed ${effect.path || "the workspace"}, which can't be done again: ${messageOf(error)}`,
          );
        }
      };
      const stores = new Map(effects.filter(({ object }) => object).map((one) => [`${one.tree} ${one.path}`, one]));
      for (const store of stores.values()) attempt(store, () => putObjects(store, effects));
      for (const effect of effects.filter(({ object }) => !object)) {
        const { after } = effect;
        attempt(effect, () =>
          after ? put(effect, { ...after, bytes: after.bytes.read() }, after.inPlace) : remove(effect),
        );
      }
      // Last, since a folder's mode may forbid writing in it.
      for (const effect of effects.toReversed()) {
        const mode = effect.after?.type === "folder" ? effect.after.mode : undefined;
        if (mode === undefined) continue;
        attempt(effect, () => {
          const path = reach(effect, false);
          if (path !== undefined && disk.status(path)?.type === "folder")
            disk.settle(path, { mode, modified: Date.now() });
        });
      }
      return problems;
    },
  };
}
