import fs from "node:fs";
import { dirname, join } from "node:path";
import type { Disk } from "../../model/disk.ts";
import { errorCode } from "../error-code.ts";
import { status } from "./reading.ts";

export function write(path: string, content: Uint8Array | number): void {
  fs.writeFileSync(path, typeof content === "number" ? "" : content, { flag: "wx", mode: 0o600 });
  if (typeof content === "number") fs.truncateSync(path, content);
}

export function overwrite(path: string, content: Uint8Array): boolean {
  const { O_WRONLY, O_TRUNC, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_NONBLOCK);
  } catch {
    // It is read-only, or a program that is running.
    return false;
  }
  try {
    fs.writeFileSync(descriptor, content);
    return true;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Node's recursive `mkdirSync` never returns for a path in /proc. */
export function makeFolders(path: string): void {
  if (fs.existsSync(path)) return;
  makeFolders(dirname(path));
  try {
    fs.mkdirSync(path);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

export const settle: Disk["settle"] = (path, { mode, modified, owner }) => {
  try {
    if (owner) fs.lchownSync(path, ...owner);
  } catch {
    // Only root may give a file away.
  }
  if (mode !== undefined) fs.chmodSync(path, mode);
  // Node takes a negative number for the present, but not a `Date` before 1970.
  const time = modified < 0 ? new Date(modified) : modified / 1000;
  fs.lutimesSync(path, time, time);
};

/** `fs.cp` keeps no folder's time, and fails on a socket. */
export function copy(from: string, to: string): void {
  const found = status(from);
  if (!found || found.type === "other") return;
  if (found.type === "link") fs.symlinkSync(fs.readlinkSync(from), to);
  else if (found.type === "file") fs.copyFileSync(from, to, fs.constants.COPYFILE_EXCL);
  else {
    fs.mkdirSync(to, 0o700);
    for (const name of fs.readdirSync(from)) copy(join(from, name), join(to, name));
  }
  settle(to, { ...found, mode: found.type === "link" ? undefined : found.mode });
}

export function move(from: string, to: string): void {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (errorCode(error) !== "EXDEV") throw error;
    if (status(to)?.type === "folder") fs.rmdirSync(to);
    else fs.rmSync(to, { force: true });
    copy(from, to);
    remove(from);
  }
}

export function remove(path: string): void {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    openUp(path);
    fs.rmSync(path, { recursive: true, force: true });
  }
}

function openUp(path: string): void {
  if (status(path)?.type !== "folder") return;
  fs.chmodSync(path, 0o700);
  for (const name of fs.readdirSync(path)) openUp(join(path, name));
}

export function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch {
    // Someone has put something there, which is theirs.
  }
}
