import { afterAll, beforeAll, describe } from "bun:test";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BUN, DENO, NODE, RUNTIMES, titleOn } from "../../support/runtimes.ts";
import { describeWith, type ToolchainName, toolchain } from "../../support/toolchains.ts";

export const sh = (script) => ["sh", "-c", script];

/** Declares a suite for each runtime. Its tests mostly wait, so they overlap. */
export function describeDriver(title: string, needs: ToolchainName[], declare: (drive, runtime: string) => void) {
  describeWith("bash", ...needs)(title, () => {
    for (const runtime of RUNTIMES) {
      describe.concurrent(titleOn(runtime), () => declare(driverOn(runtime.name), runtime.name));
    }
  });
}

/** Few enough at once that a short sleep in a test still means something. */
const lanes: Promise<unknown>[] = Array(4).fill(Promise.resolve());

function inTurn<T>(task: () => Promise<T>) {
  const done = lanes.shift().then(task, task);
  lanes.push(done);
  return done;
}

/** Gives a function that runs a bash line in a new folder. In the line, `drive` runs the driver with the plan. */
function driverOn(runtime) {
  const launcher = { node: `'${NODE}'`, bun: `'${BUN}'`, deno: `'${DENO}' run -A` }[runtime];
  let root = "";
  beforeAll(() => {
    root = mkdtempSync(join(tmpdir(), "process-test-"));
    const driver = join(import.meta.dirname, "driver.ts");
    execFileSync(BUN, ["build", "--target", "node", driver, "--outfile", `${root}/driver.mjs`]);
  });
  afterAll(() => rmSync(root, { recursive: true }));

  async function drive(plan, line, env) {
    const folder = mkdtempSync(join(root, "run-"));
    const report = join(folder, "report.json");
    const DRIVE = `${launcher} '${root}/driver.mjs' "$PLAN"`;
    const shell = spawn(toolchain("bash"), ["-c", `drive() { ${DRIVE}; }; ${line}`], {
      cwd: folder,
      env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", DRIVE, PLAN: JSON.stringify({ ...plan, report }), ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      shell[name].on("data", (bytes) => (printed[name] += bytes.toString("latin1")));
    const ending = await new Promise((resolve) => shell.on("close", (code, signal) => resolve({ code, signal })));
    return { ...printed, ending, folder, seen: existsSync(report) && JSON.parse(readFileSync(report, "utf8")) };
  }
  return (plan, line = "drive", env = {}) => inTurn(() => drive(plan, line, env));
}
