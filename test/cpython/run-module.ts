import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanEnvironment } from "../support/environment.ts";

export type Outcome = "passed" | "failed" | "skipped" | "crashed or hung";

/** By test id. */
export type Results = Record<string, { outcome: Outcome; detail: string }>;

export interface Python {
  readonly path: string;
  /** The folder of its package `test`. */
  readonly tests: string;
}

/** A test that has run for this long has hung. CPython's tests give up on their own threads after 30 seconds. */
const PATIENCE_MS = 90_000;

/**
 * The network has only a loopback. As the user's namespace is new too, the tests can't set the machine's clock or name,
 * which they try. When the first process ends, so do all others.
 */
const CONFINED = [
  ...["nice", "unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"],
  // The shell stays, because signals work differently for the process with id 1.
  ...["sh", "-c", 'ip link set lo up && "$@"; exit', "sh"],
];

/**
 * Runs a module's tests, or `only` some of them, behind the words of `prefix`. After a test that ends the process or hangs,
 * it goes on with the next.
 */
export async function runModule(python: Python, prefix: readonly string[], module: string, only?: readonly string[]) {
  const results: Results = {};
  for (;;) {
    const skip = Object.keys(results);
    const { lines, output } = await runOnce(python, prefix, { module, skip, only });
    for (const { id, outcome, detail } of lines) {
      if (outcome === "finished") return results;
      if (outcome === "started") results[id] ??= { outcome: "crashed or hung", detail: output };
      // One failed part, or a failed clean-up, fails the test.
      else if (results[id]?.outcome !== "failed") results[id] = { outcome, detail };
    }
    if (Object.keys(results).length === skip.length) throw new Error(`${module} couldn't be run:\n${output}`);
  }
}

async function runOnce(python: Python, prefix: readonly string[], plan: object) {
  const folder = mkdtempSync(join(tmpdir(), "cpython-"));
  const path = (name: string) => join(folder, name);
  try {
    for (const name of ["work", "tests", "home"]) mkdirSync(path(name));
    symlinkSync(python.tests, path("tests/test"));
    writeFileSync(path("plan"), JSON.stringify(plan));
    writeFileSync(path("results"), "");
    const runner = [join(import.meta.dirname, "run_module.py"), path("tests"), path("plan"), path("results")];
    const [command = "", ...args] = [...CONFINED, ...prefix, python.path, ...runner];
    const env = cleanEnvironment({ HOME: path("home"), TMPDIR: folder, PYTHONDONTWRITEBYTECODE: undefined });
    const child = spawn(command, args, { cwd: path("work"), env, stdio: ["ignore", "pipe", "pipe"] });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (output = (output + text).slice(-4000)));
    const hasHung = () => Date.now() - statSync(path("results")).mtimeMs > PATIENCE_MS;
    const watchdog = setInterval(() => hasHung() && child.kill("SIGKILL"), 1000);
    await once(child, "close").finally(() => clearInterval(watchdog));
    const lines = readFileSync(path("results"), "utf8").split("\n").slice(0, -1);
    return { lines: lines.map((line) => JSON.parse(line)), output };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
