// A lock is a folder, and whoever finds only their own claim in it holds it. Each claim has a name of its own, so removing a dead
// holder's can't free the lock of the next, however late that happens.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { randomHex } from "../../model/bytes.ts";
import type { Held } from "../../model/disk.ts";
import { errorCode } from "../error-code.ts";
import { onFile } from "../files/file-error.ts";
import { removeLater } from "./holding.ts";

const LONGEST_PAUSE_MS = 100;
const CLAIM = /^\d+-[\da-f]{16}$/;

export async function lock(wanted: string, signal: AbortSignal | undefined): Promise<Held> {
  const name = createHash("sha256").update(wanted).digest("hex").slice(0, 16);
  const folder = join(tmpdir(), `codeinstances-${name}.claims`);
  const claim = join(folder, `${process.pid}-${randomHex(8)}`);
  const held = removeLater(claim, folder);
  try {
    while (!onFile("create", claim, () => tryToClaim(claim))) {
      // Two that claim at once both give way, and mustn't come back together.
      await pause(Math.random() * LONGEST_PAUSE_MS);
      signal?.throwIfAborted();
    }
    return held;
  } catch (error) {
    held.release();
    throw error;
  }
}

function tryToClaim(claim: string): boolean {
  const folder = dirname(claim);
  try {
    fs.mkdirSync(folder);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  try {
    if (hasRival(claim)) return false;
    fs.writeFileSync(claim, "");
  } catch (error) {
    // The last holder has just removed the folder, or it is another user's, who will.
    if (errorCode(error) === "ENOENT" || errorCode(error) === "EACCES") return false;
    throw error;
  }
  if (!hasRival(claim)) return true;
  fs.rmSync(claim);
  return false;
}

/** Removes the claims of processes that have ended. */
function hasRival(claim: string): boolean {
  const folder = dirname(claim);
  const others = fs.readdirSync(folder).filter((name) => CLAIM.test(name) && name !== basename(claim));
  const dead = others.filter((name) => hasEnded(Number.parseInt(name, 10)));
  for (const name of dead) onFile("remove", join(folder, name), () => fs.rmSync(join(folder, name), { force: true }));
  return others.length > dead.length;
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
