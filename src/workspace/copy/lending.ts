// What git ignores comes from today's disk. A small thing is copied, so that the program can remove or replace it.
import { hasExtension } from "../../model/paths.ts";
import { below, type Tools } from "../tools.ts";
import type { Layout } from "./layout.ts";

const MOST_COPIED = { entries: 1000, bytes: 16 * 1024 * 1024 };
/** All the small things of a workspace together may be this many times as much. */
const SHARES = 16;

/** Puts `source`, which is in the tree `today`, at `target` in a copy. False if there is no such thing today. */
export type Lend = (today: string, source: string, target: string, modified?: number) => boolean;

export function lender({ disk, files }: Tools, layout: Layout): Lend {
  const total = { entries: MOST_COPIED.entries * SHARES, bytes: MOST_COPIED.bytes * SHARES };
  function fits(path: string, room: typeof total): boolean {
    const status = disk.status(path);
    room.entries--;
    room.bytes -= status?.size ?? 0;
    if (room.entries < 0 || room.bytes < 0) return false;
    return status?.type !== "folder" || files.list(path).every((name) => fits(below(path, name), room));
  }
  function tryCopying(source: string, target: string): boolean {
    const given = {
      entries: Math.min(MOST_COPIED.entries, total.entries),
      bytes: Math.min(MOST_COPIED.bytes, total.bytes),
    };
    const room = { ...given };
    try {
      if (disk.status(source)?.type !== "link" && !fits(source, room)) return false;
      disk.copy(source, target);
    } catch {
      // Something in it may not be read, or has just gone.
      disk.remove(target);
      return false;
    }
    total.entries -= given.entries - room.entries;
    total.bytes -= given.bytes - room.bytes;
    return true;
  }
  return (today, source, target, modified) => {
    const status = disk.status(source);
    if (!status || status.type === "other") return false;
    if (status.type === "file" && hasExtension(source, ".instance")) disk.write(target, status.size);
    else if (!tryCopying(source, target)) layout.lend(today, source, target);
    disk.settle(target, { modified: modified ?? status.modified });
    return true;
  };
}
