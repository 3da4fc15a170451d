// Things on disk that must not be left behind, even by `kill -9`.

import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { randomHex } from "../../model/bytes.ts";
import type { Held } from "../../model/disk.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { isWithin } from "../../model/paths.ts";
import { onFile } from "../files/file-error.ts";
import { afterOurEnd } from "../process/after-our-end.ts";
import { remove, removeIfEmpty } from "./changing.ts";

/** Removes `$1`, trying again since a process that outlives us may be writing there, then the folders up to `$2`. */
const REMOVE = `for try in 1 2 3 4 5; do rm -rf -- "$1" && break; chmod -R u+rwx -- "$1"; sleep 1; done
  up=$1; while [ "$up" != "$2" ] && up=\${up%/*} && rmdir -- "$up"; do :; done`;
const MOVE = `to=$2; number=0; while [ -e "$to" ]; do number=$((number + 1)); to="\${2%.instance}.$number.instance"; done
  mv -- "$1" "$to"; rmdir -- "\${1%/*}"`;

export function removeLater(path: string, top: string): Held {
  const callOff = afterOurEnd(REMOVE, path, top);
  return {
    path,
    release(): void {
      try {
        remove(path);
      } catch {
        // Someone is still writing there. The shell will see to it.
        return;
      }
      for (let above = dirname(path); isWithin(top, above); above = dirname(above)) removeIfEmpty(above);
      callOff();
    },
  };
}

export function moveIfWeDie(from: string, to: string): Held {
  return { path: from, release: afterOurEnd(MOVE, from, to) };
}

/**
 * Makes a temporary folder, if it can on the file system that `near` is on. The sizes of folders and the order of their
 * entries depend on the file system, and programs print both.
 */
export function scratch(near: string | undefined, avoided: readonly string[]): Held {
  const usable = [tmpdir(), "/var/tmp", "/tmp"]
    .flatMap((folder) => (isWritable(folder) ? [fs.realpathSync(folder)] : []))
    .filter((folder) => !avoided.some((path) => isWithin(path, folder)));
  const device = near && !process.env.TMPDIR ? fs.statSync(near).dev : undefined;
  const parent = usable.find((folder) => fs.statSync(folder).dev === device) ?? usable[0];
  if (!parent) throw new CodeInstancesError("file", "there is no place for a copy of the workspace: set TMPDIR to one");
  const path = join(parent, `codeinstances-${randomHex(8)}`);
  const held = removeLater(path, path);
  onFile("create a folder in", parent, () => fs.mkdirSync(path, 0o700));
  return held;
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
