import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { deflateSync } from "node:zlib";
import type { Disk } from "../model/disk.ts";
import { messageOf } from "../model/errors.ts";
import { copy, makeFolders, move, overwrite, remove, removeIfEmpty, settle, write } from "./disk/changing.ts";
import { git } from "./disk/git.ts";
import { moveIfWeDie, removeLater, scratch } from "./disk/holding.ts";
import { lock } from "./disk/lock.ts";
import { activityOf } from "./disk/open-files.ts";
import { indexStatus, listing, read, status } from "./disk/reading.ts";
import { onFile } from "./files/file-error.ts";
import { gatePath } from "./gate/support.ts";

export const disk: Disk = {
  status: (path) => onFile("read", path, () => status(path)),
  indexStatus: (path) => onFile("read", path, () => indexStatus(path)),
  read: (path, most) => onFile("read", path, () => read(path, most)),
  listing: (path) => onFile("read", path, () => listing(path)),
  makeFolder: (path) => onFile("create", path, () => fs.mkdirSync(path, 0o700)),
  makeFolders: (path) => onFile("create", path, () => makeFolders(path)),
  write: (path, content) => onFile("create", path, () => write(path, content)),
  overwrite: (path, content) => onFile("write", path, () => overwrite(path, content)),
  makeLink: (path, target) => onFile("create", path, () => fs.symlinkSync(Buffer.from(target as Uint8Array), path)),
  makeHardLink: (path, original) => onFile("create", path, () => fs.linkSync(original, path)),
  copy: (from, to) => onFile("copy", from, () => copy(from, to)),
  move: (from, to) => onFile("write", to, () => move(from, to)),
  settle: (path, state) => onFile("write", path, () => settle(path, state)),
  remove: (path) => onFile("remove", path, () => remove(path)),
  removeIfEmpty,
  temporaryRoot: () => onFile("read", tmpdir(), () => fs.realpathSync(tmpdir())),
  scratch,
  lock,
  removeLater,
  moveIfWeDie,
  git,
  hash: (algorithm, ...parts) => parts.reduce((hash, part) => hash.update(part), createHash(algorithm)).digest(),
  compress: (bytes) => deflateSync(bytes, { level: 1 }),
  activityOf,
  whyNotEnclosed,
};

function whyNotEnclosed(steps: readonly string[]): string | undefined {
  if (process.platform !== "linux") return "that works only on Linux";
  const helper = gatePath();
  if (!helper) return `this copy of codeinstances was built without a gate for ${process.arch}`;
  const { status: code, stderr, error } = spawnSync(helper, ["--enclose", ...steps], { env: {}, encoding: "utf8" });
  if (error) return messageOf(error);
  return code === 0 ? undefined : stderr.trim() || "the system refused";
}
