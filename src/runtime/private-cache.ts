import fs from "node:fs";
import { isAbsolute, join } from "node:path";
import type { PrivateCache } from "../model/files.ts";

export const privateCache: PrivateCache = {
  read(name): string | undefined {
    try {
      return fs.readFileSync(join(privateFolder(), name), "utf8");
    } catch {
      return undefined;
    }
  },
  write: writePrivate,
};

/** Does nothing where it can't. */
export function writePrivate(name: string, content: string | Uint8Array): void {
  let draft: string | undefined;
  try {
    const path = join(privateFolder(), name);
    draft = `${path}.${process.pid}`;
    fs.writeFileSync(draft, content, { mode: 0o600 });
    fs.renameSync(draft, path);
  } catch {
    if (draft) fs.rmSync(draft, { force: true });
  }
}

/** Where the folder is, or would be. */
export function cachePath(): string {
  const { XDG_CACHE_HOME, HOME = "" } = process.env;
  const path = join(XDG_CACHE_HOME || join(HOME, ".cache"), "codeinstances");
  if (!isAbsolute(path) || !process.getuid) throw new Error("there is no cache folder");
  return path;
}

/** Throws unless the folder is this user's alone. On Windows that can't be told, so there is no cache. */
export function privateFolder(): string {
  const path = cachePath();
  if (!fs.existsSync(path)) fs.mkdirSync(path, { recursive: true, mode: 0o700 });
  const found = fs.lstatSync(path);
  if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) {
    throw new Error("the cache folder isn't private");
  }
  return path;
}
