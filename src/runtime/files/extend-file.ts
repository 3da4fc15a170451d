// The lock is a folder that holds its owner's new copy of the file. Renaming a folder onto it works only while it is
// absent or empty, and renaming the copy out of it both commits and unlocks. So a lock that a killed process left is
// broken by deleting the copy, and an owner that was only slow finds nothing to commit and starts again.

import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ByteSource } from "../../model/files.ts";
import { errorCode } from "../error-code.ts";
import { descriptorSource } from "./descriptor-source.ts";
import { onFile } from "./file-error.ts";
import { realPath } from "./real-path.ts";

const LOCK = ".codeinstances-lock";
const LOCK_PATIENCE_MS = 500;

export async function extendFile(
  path: string,
  additionTo: (current: ByteSource) => Promise<Uint8Array | undefined>,
): Promise<boolean> {
  for (;;) {
    const { real, descriptor } = onFile("read", path, () => openRegular(path));
    try {
      // While it is open, no other file can get its inode number.
      const read = fs.fstatSync(descriptor);
      const addition = await additionTo(descriptorSource(descriptor, path, () => {}));
      if (!addition) return false;
      const replaced = await replace(real, read, addition).catch((error: unknown) =>
        onFile("write", path, () => {
          throw error;
        }),
      );
      if (replaced) return true;
    } finally {
      fs.closeSync(descriptor);
    }
  }
}

function openRegular(path: string): { real: string; descriptor: number } {
  if (!fs.statSync(path).isFile()) throw new Error("it is not a regular file");
  const real = realPath(path);
  return { real, descriptor: fs.openSync(real, "r") };
}

/** False if the file is no longer the one that was read. */
async function replace(path: string, read: fs.Stats, addition: Uint8Array): Promise<boolean> {
  const lock = join(dirname(path), LOCK);
  const staging = fs.mkdtempSync(`${lock}-`);
  const name = basename(staging);
  try {
    writeCopy(path, join(staging, name), read, addition);
    // Whoever may write in this folder may break the lock.
    tolerating(["EPERM", "ENOTSUP"], () => fs.chmodSync(staging, fs.statSync(dirname(path)).mode & 0o777));
    await acquire(staging, lock);
    const now = fs.statSync(path);
    if (now.ino !== read.ino || now.size !== read.size || now.mtimeMs !== read.mtimeMs) return false;
    return tolerating(["ENOENT"], () => fs.renameSync(join(lock, name), path));
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
    tolerating(["ENOENT"], () => fs.unlinkSync(join(lock, name)));
    tolerating(["ENOENT", "ENOTEMPTY", "EEXIST"], () => fs.rmdirSync(lock));
  }
}

function writeCopy(path: string, copy: string, { uid, gid, mode }: fs.Stats, addition: Uint8Array): void {
  fs.copyFileSync(path, copy, fs.constants.COPYFILE_FICLONE);
  const unsupported = ["EPERM", "EINVAL", "ENOTSUP"];
  tolerating(unsupported, () => fs.chmodSync(copy, 0o600));
  const descriptor = fs.openSync(copy, "a");
  try {
    fs.writeFileSync(descriptor, addition);
    // Only root can give a file away, but a member of its group can keep that.
    if (!tolerating(unsupported, () => fs.chownSync(copy, uid, gid)))
      tolerating(unsupported, () => fs.chownSync(copy, fs.fstatSync(descriptor).uid, gid));
    tolerating(unsupported, () => fs.chmodSync(copy, mode & 0o7777));
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

async function acquire(staging: string, lock: string): Promise<void> {
  let due = performance.now() + LOCK_PATIENCE_MS;
  while (!tolerating(["ENOTEMPTY", "EEXIST"], () => fs.renameSync(staging, lock))) {
    await sleep(5);
    if (performance.now() < due) continue;
    tolerating(["ENOENT"], () => {
      for (const name of fs.readdirSync(lock)) fs.unlinkSync(join(lock, name));
    });
    due = performance.now() + LOCK_PATIENCE_MS;
  }
}

/** False if the action failed with one of these codes. */
function tolerating(codes: readonly string[], action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (codes.includes(errorCode(error))) return false;
    throw error;
  }
}
