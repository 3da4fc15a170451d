import fs from "node:fs";
import { dirname } from "node:path";
import process from "node:process";

export const OTHERS_WRITE = 0o022;
const STICKY = 0o1000;

/**
 * Throws if another user could change this folder, or put another in its place. It needn't exist yet: ask before making it, so
 * that under sudo nothing of root's is left in a user's home.
 */
export function requireTrusted(path: string): void {
  let existing = path;
  while (!fs.existsSync(existing)) existing = dirname(existing);
  // In a user namespace, root goes by another number.
  const owners = [process.geteuid?.(), 0, fs.statSync("/").uid];
  for (let folder = fs.realpathSync(existing); ; folder = dirname(folder)) {
    const { uid, mode } = fs.lstatSync(folder);
    if (!owners.includes(uid) || (mode & OTHERS_WRITE && !(mode & STICKY)))
      throw new Error(`others can change ${folder}`);
    if (dirname(folder) === folder) return;
  }
}
