// Usage: package.ts [TARGET...]. Writes the npm tarball to build/, and an executable and a wheel for each target.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf } from "../../src/model/errors.ts";
import { bunNotice, thirdPartyNotices } from "../notices.ts";
import { buildExecutable } from "./executable.ts";
import { isThisMachine, TARGETS, type Target } from "./targets.ts";
import { writeWheel } from "./wheel.ts";

const OUTDIR = "build";

function targetNamed(name: string): Target {
  const target = TARGETS.find((one) => (name === "host" ? isThisMachine(one) : one.name === name));
  if (target) return target;
  console.error(`There is no target "${name}" here: give host or ${TARGETS.map((one) => one.name).join(", ")}`);
  return process.exit(2);
}

async function build(target: Target): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "codeinstances-package-"));
  try {
    const folder = isThisMachine(target) ? OUTDIR : join(OUTDIR, target.name);
    const executable = join(folder, "codeinstances");
    const notices = thirdPartyNotices(await buildExecutable(target, resolve(executable), scratch), [bunNotice()]);
    writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), notices);
    const wheel = writeWheel(target, readFileSync(executable), notices, OUTDIR);
    if (isThisMachine(target)) tryOut(executable);
    console.log(`${executable}\n${wheel}\n  ${isThisMachine(target) ? "started here" : "cross-built, and not run"}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** With the variables that it must not read, since a new Bun may come to read them in another way. */
function tryOut(executable: string): void {
  const env = { BUN_BE_BUN: "1", BUN_OPTIONS: "--preload=./no-such-file.js" };
  const printed = execFileSync(executable, ["--version"], { env, encoding: "utf8" });
  if (!printed.startsWith("codeinstances ")) throw new Error(`${executable} --version printed ${printed}`);
}

const named = process.argv.slice(2).map(targetNamed);
rmSync(OUTDIR, { recursive: true, force: true });
mkdirSync(OUTDIR);
// Packing builds dist/, from which the executables take the shims, the gate and the viewer.
const words = ["pack", "--silent", "--ignore-scripts=false", "--pack-destination", OUTDIR];
console.log(join(OUTDIR, execFileSync("npm", words, { encoding: "utf8" }).trim().split("\n").at(-1) ?? ""));
for (const target of named.length > 0 ? named : TARGETS) {
  try {
    await build(target);
  } catch (error) {
    if (named.length > 0 || isThisMachine(target)) throw error;
    console.error(`Nothing was built for ${target.name}: ${messageOf(error)}`);
  }
}
