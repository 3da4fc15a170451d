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
  write: (name, text) => writePrivate(name, () => text),
};

/** Does nothing where it can't. The content is asked for only once there is a file to put it in. */
export function writePrivate(name: string, content: () => string | Uint8Array): void {
  try {
    const path = join(privateFolder(), name);
    const draft = `${path}.${process.pid}`;
    fs.writeFileSync(draft, "", { mode: 0o600 });
    try {
      fs.writeFileSync(draft, content());
      fs.renameSync(draft, path);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  } catch {
    // The folder is read-only, full or not ours.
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
