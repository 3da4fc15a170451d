// Where what was downloaded from a store is kept, within a bound.
import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { CodeInstancesError } from "../model/errors.ts";
import { privateFolder } from "./private-cache.ts";

const VARIABLE = "CODEINSTANCES_CACHE_MB";
const DEFAULT_MEGABYTES = 2048;
/** Looking at every file is slow, so this share of the bound is kept free, and we look again once it is used up. */
const FREE_SHARE = 0.1;
/** A small file takes a whole block of the disk. */
const BLOCK_BYTES = 4096;

/** A listing asks for thousands of files in a second, and needn't check their folder each time. */
const TRUSTED_MS = 100;

let roomLeft = 0;
let known: { readonly folder?: string | undefined; readonly until: number } = { until: -1 };

/** Undefined where there is no private place for a cache, or none is wanted. */
export function cacheFolder(): string | undefined {
  if (bound() === 0) return undefined;
  if (performance.now() > known.until) known = { folder: checkedFolder(), until: performance.now() + TRUSTED_MS };
  return known.folder;
}

function checkedFolder(): string | undefined {
  try {
    const folder = join(privateFolder(), "runs");
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  } catch {
    return undefined;
  }
}

/** Call it when a file has been added. The files that were used longest ago go first. */
export function makeRoomAfter(folder: string, addedBytes: number): void {
  roomLeft -= Math.max(addedBytes, BLOCK_BYTES);
  if (roomLeft >= 0) return;
  const found = fs.readdirSync(folder).flatMap((name) => {
    const stat = fs.statSync(join(folder, name), { throwIfNoEntry: false });
    return stat ? [{ name, size: Math.max(stat.size, BLOCK_BYTES), usedAt: stat.mtimeMs }] : [];
  });
  roomLeft = bound();
  for (const { name, size, usedAt } of found.sort((a, b) => b.usedAt - a.usedAt)) {
    // A draft that was written to just now is a download under way.
    const isInUse = name.startsWith(".") && Date.now() - usedAt < 60_000;
    if (isInUse || roomLeft - size >= bound() * FREE_SHARE) roomLeft -= size;
    else fs.rmSync(join(folder, name), { force: true });
  }
}

function bound(): number {
  const text = process.env[VARIABLE]?.trim() || String(DEFAULT_MEGABYTES);
  if (!/^\d+$/.test(text)) throw new CodeInstancesError("usage", `${VARIABLE} takes a whole number, not "${text}"`);
  return Number(text) * 1024 * 1024;
}
