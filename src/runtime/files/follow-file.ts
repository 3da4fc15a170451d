import fs from "node:fs";
import type { GrowingFile } from "../../model/files.ts";

export function followFile(path: string): GrowingFile {
  const descriptor = fs.openSync(path, "r");
  const buffer = new Uint8Array(256 * 1024);
  return {
    read: () => buffer.slice(0, fs.readSync(descriptor, buffer, 0, buffer.length, null)),
    close: () => fs.closeSync(descriptor),
  };
}
