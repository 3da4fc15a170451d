import fs from "node:fs";
import { dirname } from "node:path";
import type { NewFile } from "../../model/files.ts";
import { endsInSeparator } from "../../model/paths.ts";
import { errorCode } from "../error-code.ts";
import { onFile } from "./file-error.ts";

export function writeNew(wanted: readonly NewFile[]): void {
  const created: string[] = [];
  try {
    for (const { path, content, mode } of wanted) {
      onFile("create", path, () => {
        const descriptor = openNew(path, mode);
        created.push(path);
        try {
          fs.writeFileSync(descriptor, content);
          fs.fsyncSync(descriptor);
        } finally {
          fs.closeSync(descriptor);
        }
      });
    }
  } catch (error) {
    for (const path of created) fs.rmSync(path, { force: true });
    throw error;
  }
}

function openNew(path: string, mode: number): number {
  if (endsInSeparator(path)) throw new Error("it names a folder");
  fs.mkdirSync(dirname(path), { recursive: true });
  try {
    return fs.openSync(path, "wx", mode);
  } catch (error) {
    throw errorCode(error) === "EEXIST" ? new Error("it already exists") : error;
  }
}
