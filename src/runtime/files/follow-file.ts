import fs from "node:fs";
import { NO_BYTES } from "../../model/bytes.ts";
import type { GrowingFile } from "../../model/files.ts";

export function followFile(path: string, wipes = false): GrowingFile {
  const descriptor = fs.openSync(path, wipes ? "r+" : "r");
  let position = 0;
  const buffer = new Uint8Array(256 * 1024);
  return {
    read(): Uint8Array {
      const count = fs.readSync(descriptor, buffer, 0, buffer.length, position);
      if (wipes && count > 0) fs.writeSync(descriptor, new Uint8Array(count), 0, count, position);
      position += count;
      return count > 0 ? buffer.slice(0, count) : NO_BYTES;
    },
    close: () => fs.closeSync(descriptor),
  };
}
