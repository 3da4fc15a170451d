import { equalBytes, NO_BYTES } from "../../model/bytes.ts";
import { isSameStatus } from "../../model/disk.ts";
import { pathBelow } from "../../model/paths.ts";
import { someOf } from "../../model/wording.ts";
import { type EffectEvent, type EntryVersion, MOST_WORKSPACE_BYTES } from "../../model/workspace.ts";
import { isPrivate } from "../private-files.ts";
import { below, type Tools } from "../tools.ts";
import { meaningOf } from "./git-index.ts";
import { readNewObjects } from "./new-objects.ts";
import { type Difference, isInGit, type Seen, type TreeState } from "./tree-state.ts";

/** The most that is kept of one look, so that a build can't use up the room that later edits need. */
const MOST_AT_ONCE = MOST_WORKSPACE_BYTES / 4;
/** A file up to this size is held in memory once it has changed, to be the `before` of a later effect. */
const MOST_REMEMBERED = 4 * 1024 * 1024;

export interface FoundEffect extends Omit<EffectEvent, "kind" | "time" | "seq" | "uncertain"> {
  /** When, in milliseconds since the Unix epoch, if the change can be made apart from the others. */
  readonly changed?: number | undefined;
}

/** Reads what has changed in the trees of one run, within that run's limits. */
export class EffectReader {
  readonly #tools: Tools;
  readonly #keepsKeys: boolean;
  #room = MOST_WORKSPACE_BYTES;
  #memory = MOST_WORKSPACE_BYTES;

  constructor(tools: Tools, keepsKeys: boolean) {
    this.#tools = tools;
    this.#keepsKeys = keepsKeys;
  }

  /** For a change that is no call's doing. */
  remember(state: TreeState, { path, before, after, store }: Difference): void {
    this.#memory += before?.content?.length ?? 0;
    if (!after || store !== undefined || after.status.size > Math.min(MOST_REMEMBERED, this.#memory)) return;
    if (!isAsKept(state, path, after)) after.content = this.#read(state, path, after);
    this.#memory -= after.content?.length ?? 0;
  }

  /** The files are read before this returns. The function that it gives finishes the work, which may take git. */
  read(state: TreeState, differences: readonly Difference[]): () => Promise<FoundEffect[]> {
    const entries = differences.filter(({ path, store }) => store === undefined && !isFromToday(state, path));
    const read = new Map<Seen, Uint8Array | undefined>();
    let room = Math.min(this.#room, MOST_AT_ONCE);
    for (const { path, after } of entries.toSorted((one, other) => sizeOf(one.after) - sizeOf(other.after))) {
      if (after && sizeOf(after) <= room) read.set(after, this.#read(state, path, after));
      room -= sizeOf(after);
    }
    for (const { before, after } of entries) {
      this.#memory += before?.content?.length ?? 0;
      if (after && sizeOf(after) <= Math.min(MOST_REMEMBERED, this.#memory)) after.content = read.get(after);
      this.#memory -= after?.content?.length ?? 0;
    }
    return async () => {
      // Objects come first, so that no ref is ever ahead of them.
      const found = await this.#objects(state, differences);
      for (const entry of entries)
        found.push(...(await this.#sides(state, entry, entry.after && read.get(entry.after))));
      this.#room -= found.reduce((sum, { bytes }) => sum + bytes.length, 0);
      const lost = found.filter(({ side, omitted, path }) => side === "after" && omitted && !/cache/i.test(path));
      if (lost.length > 0) {
        const names = someOf(lost.map(({ path }) => path || state.tree.root));
        this.#tools.onWarning(
          `a kept command wrote what is private, installed or too large, so a replay won't: ${names}`,
        );
      }
      return found;
    };
  }

  async #sides(state: TreeState, { path, before, after }: Difference, bytes?: Uint8Array): Promise<FoundEffect[]> {
    const { tree, baseline } = state.tree;
    const isSameKind = before?.status.type === after?.status.type && before?.status.mode === after?.status.mode;
    if (isSameKind && after?.status.type === "folder") return [];
    const isCompared = before && sizeOf(before) <= MOST_REMEMBERED;
    const kept = isCompared && isAsKept(state, path, before) ? baseline?.files.get(path) : undefined;
    const old = before?.content ?? (kept?.type === "private" ? undefined : await kept?.read());
    const meaning = (content: Uint8Array): Uint8Array => meaningOf(this.#tools.disk, state.tree, path, content);
    const isSame = old && bytes && equalBytes(meaning(old), meaning(bytes));
    if (isSameKind && isSame) return [];
    if (before && after && !(old && bytes) && isSameStatus(before.status, after.status)) return [];
    const inPlace = (before?.status.type === "file" && before.status.inode === after?.status.inode) || undefined;
    const isDated = after?.status.type === "file" && !isInGit(state.tree, path);
    const place = { tree, path, changed: isDated ? after.status.changed : undefined };
    const sides: FoundEffect[] = [];
    if (before) sides.push({ ...place, side: "before", ...this.#version(state, path, before, old) });
    if (after) sides.push({ ...place, side: "after", inPlace, ...this.#version(state, path, after, bytes) });
    return sides;
  }

  #version(state: TreeState, path: string, { status, children }: Seen, bytes: Uint8Array | undefined): EntryVersion {
    const { mode, size } = status;
    if (status.type === "folder")
      return { type: "folder", mode, size: 0, bytes: NO_BYTES, ...(!children && { omitted: "size" }) };
    const type = status.type === "link" ? "link" : "file";
    const isLeftOut = bytes && type === "file" && !this.#keepsKeys && isPrivate(below(state.tree.root, path), bytes);
    if (bytes && !isLeftOut) return { type, mode, size, bytes };
    return { type, mode, size, bytes: NO_BYTES, omitted: isLeftOut ? "private" : "size" };
  }

  async #objects({ tree: { tree, root } }: TreeState, differences: readonly Difference[]): Promise<FoundEffect[]> {
    const found: FoundEffect[] = [];
    const added = differences.filter(({ store, after }) => store !== undefined && after?.status.type === "file");
    for (const path of new Set(added.map(({ store = "" }) => store))) {
      const files = added.flatMap((one) => (one.store === path ? (pathBelow(path, one.path) ?? []) : []));
      const limits = { room: Math.min(this.#room, MOST_AT_ONCE), keepsKeys: this.#keepsKeys };
      const objects = await readNewObjects(this.#tools, below(root, path), files, limits);
      if (!objects)
        this.#tools.onWarning(`the objects that a kept command added to ${below(root, path)} are too large to keep`);
      for (const one of objects ?? [])
        found.push({ tree, path, side: "after", type: "file", mode: 0o444, size: one.bytes.length, ...one });
    }
    return found;
  }

  #read({ tree }: TreeState, path: string, { status }: Seen): Uint8Array | undefined {
    try {
      return status.type === "folder" ? undefined : this.#tools.disk.read(below(tree.root, path));
    } catch {
      // It has gone again, or we may not read it.
      return undefined;
    }
  }
}

function sizeOf(seen: Seen | undefined): number {
  return !seen || seen.status.type === "folder" ? 0 : seen.status.size;
}

/** Whether the snapshot has this version of the file. */
function isAsKept({ tree }: TreeState, path: string, { status }: Seen): boolean {
  const kept = tree.baseline?.files.get(path)?.status;
  return kept !== undefined && isSameStatus(kept, status);
}

/** A file that git ignored at the start is never kept, and a replay takes it from today's disk. */
function isFromToday({ tree }: TreeState, path: string): boolean {
  const kept = tree.baseline?.files.get(path);
  return kept?.type === "ignored" && kept.status?.type !== "folder";
}
