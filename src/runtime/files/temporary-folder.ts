import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { randomHex } from "../../model/bytes.ts";
import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import type { TemporaryFolder } from "../../model/files.ts";
import { afterOurEnd } from "../process/after-our-end.ts";
import { onFile } from "./file-error.ts";

/** A process that outlives us may add a file while the folder is being emptied. */
const SWEEP = 'for try in 1 2 3 4 5; do rm -rf -- "$1" && break; sleep 1; done';
/** Some file systems refuse a write while they still report a few free blocks. */
const LEAST_ROOM_BYTES = 64 * 1024;

export function temporaryFolder({ lasting = false } = {}): TemporaryFolder {
  const path = resolve(tmpdir(), `codeinstances-${randomHex(8)}`);
  // Arranged first, so that there is no moment at which a kill leaves the folder behind.
  const callOffSweep = lasting ? (): void => {} : afterOurEnd(SWEEP, path);
  try {
    inTemporary("create a folder in", tmpdir(), () => fs.mkdirSync(path, 0o700));
  } catch (error) {
    callOffSweep();
    throw error;
  }
  return {
    path,
    write(name, content): string {
      const file = join(path, name);
      inTemporary("write", file, () => fs.writeFileSync(file, content, { mode: 0o600 }));
      return file;
    },
    makeFolder: (name) => inTemporary("create a folder in", path, () => fs.mkdirSync(join(path, name), 0o700)),
    isFull: () => isFull(path),
    handOver: callOffSweep,
    remove(): void {
      try {
        fs.rmSync(path, { recursive: true, force: true });
        if (!fs.existsSync(path)) callOffSweep();
      } catch {
        // We are out of descriptors, or someone is still writing there. The sweep will see to it.
      }
    },
  };
}

function inTemporary(verb: string, path: string, action: () => void): void {
  try {
    onFile(verb, path, action);
  } catch (error) {
    throw new CodeInstancesError("file", `${messageOf(error)} (TMPDIR says where temporary files go)`, {
      cause: error,
    });
  }
}

function isFull(path: string): boolean {
  try {
    const { blocks, bsize, bavail, bfree } = fs.statfsSync(path);
    // A file system with no fixed size reports no blocks at all.
    return blocks > 0 && (process.getuid?.() === 0 ? bfree : bavail) * bsize < LEAST_ROOM_BYTES;
  } catch {
    return false;
  }
}
