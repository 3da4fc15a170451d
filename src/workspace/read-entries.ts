import { NO_BYTES } from "../model/bytes.ts";
import { CodeInstancesError, messageOf } from "../model/errors.ts";
import { hasExtension } from "../model/paths.ts";
import { type EntryEvent, MOST_WORKSPACE_BYTES } from "../model/workspace.ts";
import { isPrivate } from "./private-files.ts";
import { isDatabase, readDatabase } from "./sqlite.ts";
import { below, type Tools } from "./tools.ts";
import type { Found } from "./walk.ts";

/** An entry that was found, with what git knows of it. With `type`, its bytes aren't wanted. */
export interface Listed extends Found, Pick<EntryEvent, "tracked" | "blob"> {
  readonly type?: EntryEvent["type"] | undefined;
}

/**
 * What was read together with a database, by whole paths. A database comes before its companions, but where it was
 * named alone, each of them is a tree of its own.
 */
export type ReadTogether = Map<string, Uint8Array>;

export function typeOf({ path, status, standing, type, tracked }: Listed): EntryEvent["type"] {
  if (type) return type;
  if (standing === "ignored") return "ignored";
  if (status.type === "folder") return standing === "above" ? "open-folder" : "folder";
  if (status.type === "link") return "link";
  // SQLite builds the index of its log again.
  const isLogIndex = path.endsWith("-shm") && status.size % 32_768 === 0;
  return !tracked && (isLogIndex || hasExtension(path, ".instance")) ? "hollow" : "file";
}

/** Refuses before anything has been read. */
export function requireRoom(root: string, listed: readonly Listed[]): void {
  const kept = listed.filter((one) => typeOf(one) === "file");
  if (kept.reduce((sum, { status }) => sum + status.size, 0) <= MOST_WORKSPACE_BYTES) return;
  const largest = kept.reduce((one, other) => (other.status.size > one.status.size ? other : one));
  throw tooLarge(root, `${MOST_WORKSPACE_BYTES >> 20} MB to keep, such as ${largest.path || root}`);
}

export function tooLarge(root: string, what: string): CodeInstancesError {
  const advice = "name less of it, or list what is installed or built in a .gitignore";
  return new CodeInstancesError("limit", `the workspace ${root} has more than ${what}: ${advice}`);
}

/** The events for the entries of a tree. A file that can't be read comes from today's disk, as an ignored one does. */
export async function readEntries(
  { disk, checkpoint, onWarning }: Tools,
  { root, tree, keepsKeys }: { readonly root: string; readonly tree: number; readonly keepsKeys: boolean },
  listed: readonly Listed[],
  together: ReadTogether = new Map(),
): Promise<EntryEvent[]> {
  const byInode = new Map<number, string>();
  async function contentOf(path: string): Promise<Uint8Array> {
    const bytes = together.get(path) ?? disk.read(path);
    if (!isDatabase(bytes)) return bytes;
    const read = await readDatabase(disk, path);
    if (!read) onWarning(`${path} was written without a pause, so its copy may be damaged`);
    for (const [suffix, content] of read ?? []) together.set(path + suffix, content);
    return together.get(path) ?? bytes;
  }

  const entries: EntryEvent[] = [];
  for (const one of listed) {
    const { path, status, tracked, blob, position } = one;
    const { mode, modified, size, owner } = status;
    let entry: EntryEvent = {
      kind: "entry",
      time: 0,
      tree,
      path,
      type: typeOf(one),
      mode,
      modified,
      size,
      owner,
      position,
      tracked,
      blob,
      bytes: NO_BYTES,
    };
    if (entry.type === "file" || entry.type === "link") {
      await checkpoint({ phase: "keeping", done: entries.length, total: listed.length });
      try {
        const bytes = await contentOf(below(root, path));
        const sameAs = status.links > 1 && entry.type === "file" ? byInode.get(status.inode) : undefined;
        const isLeftOut = !keepsKeys && entry.type === "file" && isPrivate(below(root, path), bytes);
        entry = isLeftOut ? { ...entry, type: "private" } : { ...entry, bytes, sameAs };
        if (status.links > 1 && !isLeftOut && sameAs === undefined) byInode.set(status.inode, path);
      } catch (error) {
        // A file that has gone since it was listed was never part of the run.
        if (!disk.status(below(root, path))) continue;
        onWarning(`${messageOf(error)}; it isn't kept`);
        entry = { ...entry, type: "ignored", blob: undefined };
      }
    }
    entries.push(entry);
  }
  return entries;
}
