import fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { randomHex } from "../../model/bytes.ts";
import type { Pieces } from "../../model/store-files.ts";
import { onFile } from "./file-error.ts";

/** The file gets its name only once it is whole. Until then it is a hidden draft. */
export async function writeWhole(path: string, pieces: Pieces, { syncs }: { readonly syncs: boolean }): Promise<void> {
  const draft = join(dirname(path), `.${randomHex(8)}.draft`);
  const descriptor = onFile("write", path, () => {
    if (!fs.existsSync(dirname(path))) fs.mkdirSync(dirname(path), { recursive: true });
    return fs.openSync(draft, "wx");
  });
  try {
    await writePieces(descriptor, path, pieces);
    // A recorder that is pushing must go on answering its program while the disk works.
    if (syncs)
      await promisify(fs.fsync)(descriptor).catch((error: unknown) => onFile("write", path, () => rethrow(error)));
    onFile("write", path, () => fs.renameSync(draft, path));
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

export async function writePieces(descriptor: number, path: string, pieces: Pieces): Promise<void> {
  for await (const piece of pieces) onFile("write", path, () => fs.writeFileSync(descriptor, piece));
}

function rethrow(error: unknown): never {
  throw error;
}
