import fs from "node:fs";
import { delimiter, dirname } from "node:path";
import type { ByteSource, Files } from "../model/files.ts";
import { errorCode } from "./error-code.ts";
import { createAtFirstWrite, createFile } from "./files/create-file.ts";
import { descriptorSource } from "./files/descriptor-source.ts";
import { extendFile } from "./files/extend-file.ts";
import { onFile } from "./files/file-error.ts";
import { followFile } from "./files/follow-file.ts";
import { realPath } from "./files/real-path.ts";
import { temporaryFolder } from "./files/temporary-folder.ts";
import { writeNew } from "./files/write-new.ts";

export const files: Files = {
  delimiter,
  open: (path) => onFile("read", path, () => openSource(path)),
  read: (path) => onFile("read", path, () => fs.readFileSync(path)),
  follow: (path, options) => onFile("read", path, () => followFile(path, options)),
  create: (path) => createFile(path),
  createAtFirstWrite,
  writeNew,
  extend: extendFile,
  writeReport: (path, text) => onFile("write", path, () => writeReport(path, text)),
  rename: (from, to) => onFile("write", to, () => fs.renameSync(from, to)),
  remove: (path) => onFile("remove", path, () => fs.rmSync(path, { recursive: true, force: true })),
  kindOf: (path) => onFile("read", path, () => kindOf(path)),
  list: (path) => onFile("read", path, () => fs.readdirSync(path).sort()),
  realPath: (path) => onFile("read", path, () => realPath(path)),
  temporaryFolder,
};

function openSource(path: string): ByteSource {
  // Checked before opening, which waits forever on a pipe that has no writer.
  const found = fs.statSync(path);
  if (!found.isFile()) throw new Error(found.isDirectory() ? "it is a folder" : "it is not a regular file");
  const descriptor = fs.openSync(path, "r");
  return descriptorSource(descriptor, path, () => fs.closeSync(descriptor));
}

function writeReport(path: string, text: string): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return fs.statSync(path).isDirectory() ? "folder" : "file";
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(errorCode(error))) return undefined;
    throw error;
  }
}
