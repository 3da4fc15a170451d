import fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { randomHex } from "../model/bytes.ts";
import type { ByteSource } from "../model/files.ts";
import type { Pieces, StoreFiles } from "../model/store-files.ts";
import { descriptorSource } from "./files/descriptor-source.ts";
import { onFile } from "./files/file-error.ts";
import { writePieces, writeWhole } from "./files/write-whole.ts";
import { files } from "./files.ts";
import { stagedStores } from "./isolation/handover.ts";
import { cacheFolder, makeRoomAfter } from "./run-cache.ts";

export const storeFiles: StoreFiles = {
  get defaultStore(): string {
    return join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "codeinstances", "store");
  },
  get staged(): string | undefined {
    return stagedStores();
  },
  async write(folder, name, pieces): Promise<void> {
    onFile("create", folder, () => fs.mkdirSync(folder, { recursive: true, mode: 0o700 }));
    await writeWhole(join(folder, name), pieces, { syncs: true });
  },
  modifiedAt: (path) => onFile("read", path, () => fs.statSync(path).mtimeMs),
  unnamed,
  async cached(name, download): Promise<ByteSource> {
    const folder = cacheFolder();
    if (!folder) return unnamed(download());
    const path = join(folder, name);
    const kept = openIfKept(path);
    if (kept) return kept;
    await writeWhole(path, download(), { syncs: false });
    const source = files.open(path);
    makeRoomAfter(folder, source.size);
    return source;
  },
  uncache(name): void {
    const folder = cacheFolder();
    if (folder) files.remove(join(folder, name));
  },
};

function openIfKept(path: string): ByteSource | undefined {
  if (!fs.existsSync(path)) return undefined;
  try {
    // The time says which files were used last, and so are kept longest.
    fs.utimesSync(path, new Date(), new Date());
    return files.open(path);
  } catch {
    // Another process has just made room.
    return undefined;
  }
}

async function unnamed(pieces: Pieces): Promise<ByteSource> {
  const path = join(tmpdir(), `codeinstances-${randomHex(8)}`);
  const descriptor = onFile("create", path, () => fs.openSync(path, "wx+", 0o600));
  try {
    files.remove(path);
    await writePieces(descriptor, path, pieces);
  } catch (error) {
    fs.closeSync(descriptor);
    throw error;
  }
  return descriptorSource(descriptor, path, () => fs.closeSync(descriptor));
}
