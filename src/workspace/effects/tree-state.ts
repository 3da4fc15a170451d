// What a tree held when it was last looked at. A look costs one `lstat` for each entry: only a folder whose own times have
// changed is listed again, and no file is read here.
import { type FileStatus, isSameStatus } from "../../model/disk.ts";
import { fileNameOf, hasExtension, isWithin } from "../../model/paths.ts";
import type { TreeEvent } from "../../model/workspace.ts";
import { IN_GIT_FOLDER } from "../../model/workspace.ts";
import type { Baseline } from "../find-changes.ts";
import { below, parentOf, type Tools } from "../tools.ts";

/** What tools install or cache. Other such folders say so themselves, with one of the marks. */
const GENERATED = /^(?:node_modules|__pycache__|\.?venv)$/;
const GENERATED_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];
/** A file's times advance in steps, so it can change again within one and look the same. */
const [FINE_STEP_MS, COARSE_STEP_MS] = [20, 2000];

/** A tree of the workspace, in which calls may change things. */
export interface WatchedTree {
  readonly tree: number;
  /** Where we find it: the user's own while recording, and otherwise the copy. */
  readonly root: string;
  /** Where the program finds it. */
  readonly seenAt: readonly string[];
  readonly named: readonly string[];
  /** Absent for a git folder outside its project. */
  readonly baseline: Baseline | undefined;
}

/** All but the state of a known agent, which is no part of what the run works on. */
export function watchedTrees<Tree extends TreeEvent>(
  trees: readonly Tree[],
  baselines: readonly Baseline[],
  placeOf: (tree: Tree) => Pick<WatchedTree, "root" | "seenAt">,
): WatchedTree[] {
  return trees.flatMap((one, index) => {
    const [tree, baseline] = [index + 1, baselines.find((found) => found.tree === index + 1)];
    return one.role === "agent" ? [] : [{ tree, named: one.named, baseline, ...placeOf(one) }];
  });
}

export function isInGit({ baseline }: WatchedTree, path: string): boolean {
  return !baseline || IN_GIT_FOLDER.test(path);
}

export interface Seen {
  readonly status: FileStatus;
  /** It may have changed since without its times showing it. */
  readonly isFresh: boolean;
  /** Absent for a file, and for a folder that isn't looked into. */
  readonly children?: Map<string, Seen>;
  /** Its bytes at that time, if they were read. */
  content?: Uint8Array | undefined;
}

/** An entry that may have changed. What a folder held is removed before it, and what it holds is added after it. */
export interface Difference {
  readonly path: string;
  readonly before: Seen | undefined;
  readonly after: Seen | undefined;
  /** For an entry of git's object store: the folder that holds `objects`. */
  readonly store: string | undefined;
}

export class TreeState {
  readonly tree: WatchedTree;
  readonly #disk: Tools["disk"];
  #top: Seen | undefined;
  #found: Difference[] = [];
  #now = 0;

  constructor({ disk }: Pick<Tools, "disk">, tree: WatchedTree) {
    this.#disk = disk;
    this.tree = tree;
  }

  /** The first look finds everything new. */
  look(): Difference[] {
    this.#now = Date.now();
    this.#top = this.#visit("", this.#top, undefined);
    return this.#found.splice(0);
  }

  #visit(path: string, before: Seen | undefined, store: string | undefined): Seen | undefined {
    // Git never changes an object's file.
    if (store !== undefined && before?.status.type === "file") return before;
    const status = this.#statusOf(path);
    const isSame = before && status && !before.isFresh && isSameStatus(before.status, status);
    if (isSame && !before.children) return before;
    if (before?.children && status?.type !== "folder") {
      for (const [name, child] of before.children) this.#forget(below(path, name), child, store);
    }
    const names = status?.type !== "folder" ? undefined : isSame ? undefined : this.#namesIn(path, before);
    const step = status && status.changed % 1000 === 0 ? COARSE_STEP_MS : FINE_STEP_MS;
    const children = status?.type === "folder" ? (before?.children ?? (names && new Map())) : undefined;
    const after = isSame ? before : status && { status, isFresh: status.changed > this.#now - step, children };
    if (!isSame && (before || after)) this.#found.push({ path, before, after, store });
    if (!children) return after;

    const inner = store ?? (this.#isStore(path) ? parentOf(path) : undefined);
    for (const name of names ? new Set([...children.keys(), ...names]) : children.keys()) {
      const isGone = inner !== undefined && names && !names.has(name);
      const child = isGone ? undefined : this.#visit(below(path, name), children.get(name), inner);
      if (child) children.set(name, child);
      else children.delete(name);
    }
    return after;
  }

  #forget(path: string, before: Seen, store: string | undefined): void {
    const inner = store ?? (fileNameOf(path) === "objects" && isInGit(this.tree, path) ? parentOf(path) : undefined);
    for (const [name, child] of before.children ?? []) this.#forget(below(path, name), child, inner);
    this.#found.push({ path, before, after: undefined, store });
  }

  #statusOf(path: string): FileStatus | undefined {
    try {
      const status = this.#disk.status(below(this.tree.root, path));
      return status?.type === "other" ? undefined : status;
    } catch {
      // What we may not look at isn't in the snapshot either.
      return undefined;
    }
  }

  /** Undefined for a folder that isn't looked into. */
  #namesIn(path: string, before: Seen | undefined): Set<string> | undefined {
    const { root, named, baseline } = this.tree;
    const kept = baseline?.files.get(path)?.type;
    const isWanted = kept === "folder" || path === "" || named.some((one) => isWithin(path, one));
    if (kept === "ignored" || (!isWanted && GENERATED.test(fileNameOf(path)))) return undefined;
    if (before?.status.type === "folder" && !before.children) return undefined;
    try {
      const names = this.#disk.listing(below(root, path));
      if (!isWanted && GENERATED_MARKS.some((mark) => names.includes(mark))) return undefined;
      return new Set(names.filter((name) => this.#counts(below(path, name))).sort());
    } catch {
      return undefined;
    }
  }

  #counts(path: string): boolean {
    const { named, baseline } = this.tree;
    if (!named.some((one) => isWithin(one, path) || isWithin(path, one))) return false;
    // Our own instance grows in git's folder, and git's locks last only as long as a command.
    if (isInGit(this.tree, path)) return !/(?:^|\/)(?:codeinstances-\w+|lfs)$|\.lock$/.test(path);
    const kept = baseline?.files.get(path);
    return kept?.tracked !== undefined || !(hasExtension(path, ".instance") || path.endsWith("-shm"));
  }

  #isStore(path: string): boolean {
    if (fileNameOf(path) !== "objects") return false;
    return ["HEAD", "refs"].every((name) => this.#statusOf(below(parentOf(path), name)));
  }
}
