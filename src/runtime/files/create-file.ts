import fs from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { randomHex } from "../../model/bytes.ts";
import type { AppendFile } from "../../model/files.ts";
import { endsInSeparator } from "../../model/paths.ts";
import { errorCode } from "../error-code.ts";
import { descriptorSource } from "./descriptor-source.ts";
import { onFile } from "./file-error.ts";

const LONGEST_GAP = 100;
const SYNCED_EVERY_BYTES = 64 * 1024 * 1024;

interface Opened {
  readonly descriptor: number;
  /** The path of the new file. Undefined for a device or pipe, which was only opened. */
  readonly created?: string;
  readonly movedAside: string | undefined;
}

export function createFile(path: string, syncs = (): boolean => true): AppendFile {
  const opened = onFile("create", path, () => openOutput(path));
  return appendFile(path, opened, syncs);
}

/** The file appears only with its first bytes in it, so that a kill can't leave an empty one. */
export function createAtFirstWrite(path: string, syncs: () => boolean): AppendFile {
  let file: AppendFile | undefined;
  let closed = false;
  return {
    get movedAside(): string | undefined {
      return file?.movedAside;
    },
    get movedTo(): string | undefined {
      return file?.movedTo;
    },
    append(bytes): void {
      if (!file && closed) onFile("write", path, refuseClosed);
      const descriptor = file ? undefined : createThroughDraft(path, bytes);
      if (descriptor !== undefined) {
        file = appendFile(path, { descriptor, created: path, movedAside: undefined }, syncs);
        return;
      }
      file ??= createFile(path, syncs);
      file.append(bytes);
    },
    written: () => file?.written(),
    close(): void {
      closed = true;
      file?.close();
    },
    discard(): void {
      closed = true;
      file?.discard();
    },
  };
}

/**
 * Writes a hidden draft, and gives it the name by a hard link, which unlike a rename can't replace a rival's file.
 * Undefined if that fails, as when the name is taken or the file system has no links. `createFile` then copes, or says why not.
 */
function createThroughDraft(path: string, bytes: Uint8Array): number | undefined {
  const draft = join(dirname(path), `.${randomHex(8)}.draft`);
  const descriptor = unlessFailing(() => createExclusively(draft));
  if (descriptor === undefined) return undefined;
  try {
    writeAll(descriptor, bytes);
    fs.linkSync(draft, path);
    return descriptor;
  } catch {
    fs.closeSync(descriptor);
    return undefined;
  } finally {
    unlessFailing(() => fs.unlinkSync(draft));
  }
}

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(descriptor, bytes, done, bytes.length - done);
}

function refuseClosed(): never {
  throw new Error("it is closed");
}

function appendFile(path: string, { descriptor, created, movedAside }: Opened, syncs: () => boolean): AppendFile {
  let closed = false;
  let movedTo: string | undefined;
  let unsynced = 0;
  let syncFailure: Error | null = null;
  return {
    movedAside,
    get movedTo(): string | undefined {
      return movedTo;
    },
    append: (bytes) =>
      onFile("write", path, () => {
        // By now the descriptor's number may belong to another file.
        if (closed) refuseClosed();
        writeAll(descriptor, bytes);
        unsynced += bytes.length;
        if (unsynced < SYNCED_EVERY_BYTES || !created) return;
        unsynced = 0;
        // In the background, so that little is left to wait for at the end. A failure is told only once, so `close` passes it on.
        fs.fdatasync(descriptor, (error) => {
          syncFailure ??= error;
        });
      }),
    written: () => (created ? descriptorSource(descriptor, path, () => {}) : undefined),
    close: () =>
      onFile("write", path, () => {
        if (closed) return;
        closed = true;
        try {
          if (syncs() && fs.fstatSync(descriptor).isFile()) fs.fsyncSync(descriptor);
          if (syncFailure) throw syncFailure;
        } finally {
          if (created && !names(created, descriptor)) movedTo = findAside(created, descriptor);
          fs.closeSync(descriptor);
        }
      }),
    discard: () =>
      onFile("remove", path, () => {
        if (closed) return;
        closed = true;
        const isOurs = created !== undefined && names(created, descriptor);
        fs.closeSync(descriptor);
        if (isOurs && movedAside) fs.renameSync(movedAside, created);
        else if (isOurs) fs.unlinkSync(created);
      }),
  };
}

/** Another process may be doing the same to this path, so any step can find it changed and start again. */
function openOutput(path: string): Opened {
  if (endsInSeparator(path)) throw new Error("it names a folder");
  // Nearly always the name is free and its folder is there.
  const free = unlessFailing(() => createExclusively(path));
  if (free !== undefined) return { descriptor: free, created: path, movedAside: undefined };
  fs.mkdirSync(dirname(path), { recursive: true });
  let movedAside: string | undefined;
  for (;;) {
    const target = fs.statSync(path, { throwIfNoEntry: false });
    if (target?.isDirectory()) throw new Error("it is a folder");
    if (target && !target.isFile()) return { descriptor: fs.openSync(path, fs.constants.O_WRONLY), movedAside };
    if (fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
      return openOutput(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
    }
    const descriptor = createExclusively(path);
    if (descriptor !== undefined) return { descriptor, created: path, movedAside };
    const moved = moveAside(path);
    movedAside ??= moved;
  }
}

/** For a step whose failure is harmless, or is met again and explained by a later one. */
function unlessFailing<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

function createExclusively(path: string): number | undefined {
  try {
    return fs.openSync(path, "wx+", 0o600);
  } catch (error) {
    if (errorCode(error) === "EEXIST") return undefined;
    throw error;
  }
}

/** Claims a name, then renames onto the claim. Linking and unlinking could unlink a file that a rival just created. */
function moveAside(path: string): string | undefined {
  for (let number = 1; ; number++) {
    const aside = numbered(path, number);
    const claim = createExclusively(aside);
    if (claim === undefined) continue;
    fs.closeSync(claim);
    try {
      fs.renameSync(path, aside);
      return aside;
    } catch (error) {
      fs.unlinkSync(aside);
      if (errorCode(error) === "ENOENT") return undefined;
      throw error;
    }
  }
}

function numbered(path: string, number: number): string {
  const extension = extname(path);
  return `${path.slice(0, path.length - extension.length)}.${number}${extension}`;
}

/** Where a rival has moved the open file. A rival that lost a race can leave a gap in the numbers. */
function findAside(path: string, descriptor: number): string | undefined {
  for (let number = 1, missing = 0; missing < LONGEST_GAP; number++) {
    const aside = numbered(path, number);
    if (names(aside, descriptor)) return aside;
    missing = fs.existsSync(aside) ? 0 : missing + 1;
  }
  return undefined;
}

function names(path: string, descriptor: number): boolean {
  try {
    return fs.statSync(path).ino === fs.fstatSync(descriptor).ino;
  } catch {
    return false;
  }
}
