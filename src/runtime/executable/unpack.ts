// Other programs load the shims and run the gate, so the executable has to put those on disk. What is there gets run, so
// nobody else may be able to change it. Everybody may read it, since a recorded program may switch to another user.

import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import process from "node:process";
import { randomHex } from "../../model/bytes.ts";
import { VERSION } from "../../model/version.ts";
import { errorCode } from "../error-code.ts";
import { temporaryFolder } from "../files/temporary-folder.ts";
import { OTHERS_WRITE, requireTrusted } from "../files/trusted-path.ts";
import { EMBEDDED, unpackedDigest } from "./executable.ts";

const SOURCE = `${EMBEDDED}/unpacked`;

let unpacked: string | undefined;

/** The folder that holds `shims` and `gate`. Each build has its own, so an upgrade leaves running programs alone. */
export function unpackedFolder(): string {
  unpacked ??= unpackSomewhere();
  return unpacked;
}

function unpackSomewhere(): string {
  let withoutGate: string | undefined;
  for (const place of lastingPlaces()) {
    try {
      const folder = join(trustedFolder(place), `${VERSION}-${unpackedDigest}`);
      unpack(folder);
      if (mayRunGate(folder)) return folder;
      withoutGate ??= folder;
    } catch {
      // It is read-only, full or somebody else's.
    }
  }
  if (withoutGate) return withoutGate;
  const { path } = temporaryFolder();
  unpack(path);
  return path;
}

/** Root's home is closed to other users, so root's cache is the system's. */
function lastingPlaces(): string[] {
  const { XDG_CACHE_HOME, HOME } = process.env;
  const user = process.geteuid?.();
  const caches = XDG_CACHE_HOME ? [XDG_CACHE_HOME] : [user === 0 && "/var/cache", HOME && join(HOME, ".cache")];
  const inCaches = caches.flatMap((cache) => (cache && isAbsolute(cache) ? [join(cache, "codeinstances-files")] : []));
  return [...inCaches, join(tmpdir(), `codeinstances-files-${user}`)];
}

/** Makes the folder if need be, and gives its real path. Throws if another user could change it, or put another in its place. */
function trustedFolder(path: string): string {
  requireTrusted(path);
  makeFolders(path);
  const found = fs.lstatSync(path);
  if (!found.isDirectory() || found.uid !== process.geteuid?.() || found.mode & OTHERS_WRITE)
    throw new Error(`${path} isn't ours alone`);
  const real = fs.realpathSync(path);
  requireTrusted(real);
  return real;
}

/**
 * Checks every file's size at each start, which mends a folder that a crash or a cleaner of old files has left incomplete. A file
 * is put in place whole, so recorders that start at once need no lock.
 */
function unpack(folder: string): void {
  for (const entry of fs.readdirSync(SOURCE, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const source = `${entry.parentPath}/${entry.name}`;
    const path = folder + source.slice(SOURCE.length);
    if (fs.existsSync(path) && fs.statSync(path).size === fs.statSync(source).size) continue;
    makeFolders(dirname(path));
    const draft = `${path}.${randomHex(8)}`;
    try {
      fs.writeFileSync(draft, fs.readFileSync(source), { flag: "wx", mode: 0o600 });
      fs.chmodSync(draft, source.startsWith(`${SOURCE}/gate/`) ? 0o755 : 0o644);
      fs.renameSync(draft, path);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }
}

/** Readable by all, whatever the umask. */
function makeFolders(path: string): void {
  if (fs.existsSync(path)) return;
  makeFolders(dirname(path));
  try {
    fs.mkdirSync(path, 0o755);
    fs.chmodSync(path, 0o755);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

/** False on a file system that is mounted `noexec`. */
function mayRunGate(folder: string): boolean {
  try {
    fs.accessSync(join(folder, `gate/linux-${process.arch}`), fs.constants.X_OK);
    return true;
  } catch (error) {
    return errorCode(error) === "ENOENT";
  }
}
