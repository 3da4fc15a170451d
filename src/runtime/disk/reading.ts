import fs from "node:fs";
import type { FileStatus } from "../../model/disk.ts";
import { errorCode } from "../error-code.ts";

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;

export function status(path: string): FileStatus | undefined {
  try {
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!found) return undefined;
    const type = found.isFile() ? "file" : found.isDirectory() ? "folder" : found.isSymbolicLink() ? "link" : "other";
    const { size, mtimeMs: modified, ctimeMs: changed, dev: device, ino: inode, nlink: links } = found;
    const isOurs = found.uid === process.geteuid?.() && found.gid === process.getegid?.();
    const owner = isOurs ? undefined : ([found.uid, found.gid] as const);
    return { type, mode: found.mode & 0o7777, size, modified, changed, device, inode, links, owner };
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** A folder's names in the file system's own order, which Node's `readdir` loses by sorting. */
export function listing(path: string): string[] {
  const folder = fs.opendirSync(path);
  try {
    const names: string[] = [];
    for (let entry = folder.readSync(); entry; entry = folder.readSync()) names.push(entry.name);
    return names;
  } finally {
    folder.closeSync();
  }
}

export function indexStatus(path: string): number[] {
  const { ctimeNs, mtimeNs, dev, ino, uid, gid, size } = fs.lstatSync(path, { bigint: true });
  const times = [ctimeNs, mtimeNs].flatMap((time) => [time / 1_000_000_000n, time % 1_000_000_000n]);
  return [...times, dev, ino, uid, gid, size].map((number) => Number(BigInt.asUintN(32, BigInt(number))));
}

export function read(path: string, most?: number): Uint8Array {
  if (fs.lstatSync(path).isSymbolicLink()) return fs.readlinkSync(path, { encoding: "buffer" });
  // It may have become a link or a pipe since then.
  const descriptor = fs.openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    if (most === undefined) return fs.readFileSync(descriptor);
    const start = new Uint8Array(most);
    return start.subarray(0, fs.readSync(descriptor, start));
  } finally {
    fs.closeSync(descriptor);
  }
}
