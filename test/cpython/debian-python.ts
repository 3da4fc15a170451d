import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

/**
 * Unpacks Debian's Python and its tests into a folder, unless they are there. Nothing is installed, so this needs no root,
 * and the interpreter is of exactly the tests' version.
 * @returns The interpreter's path.
 */
export function fetchDebianPython(folder: string) {
  const python = `python${debiansVersion()}`;
  const interpreter = join(folder, "usr/bin", python);
  if (existsSync(interpreter)) return interpreter;
  const unfinished = `${folder}.part`;
  rmSync(unfinished, { recursive: true, force: true });
  mkdirSync(unfinished, { recursive: true });
  const packages = [`${python}-minimal`, `lib${python}-minimal`, `lib${python}-stdlib`, `lib${python}-testsuite`];
  execFileSync("apt-get", ["download", "-qq", ...packages], { cwd: unfinished, stdio: "inherit" });
  for (const file of readdirSync(unfinished)) {
    execFileSync("dpkg-deb", ["--extract", file, "."], { cwd: unfinished });
    rmSync(join(unfinished, file));
  }
  rmSync(folder, { recursive: true, force: true });
  renameSync(unfinished, folder);
  return interpreter;
}

function debiansVersion() {
  const hint = "Run `apt-get update`, or give --python an interpreter that has its `test` package";
  if (!Bun.which("apt-cache")) throw new Error(`CPython's tests come from Debian, and there is no apt here. ${hint}`);
  const version = /python(3\.\d+)/.exec(execFileSync("apt-cache", ["depends", "python3"], { encoding: "utf8" }))?.[1];
  if (!version) throw new Error(`apt doesn't know which Python is this system's. ${hint}`);
  return version;
}
