import { afterAll, beforeAll } from "bun:test";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const bin = join(import.meta.dirname, "../../../node_modules/.bin");

export const RUNTIMES = ["node", "bun", "deno"];
export const sh = (script) => ["sh", "-c", script];

/** Gives a function that runs a bash line in a new folder. In the line, `drive` runs the driver with the plan. */
export function driverOn(runtime) {
  const launcher = { node: "node", bun: `'${bin}/bun'`, deno: `'${bin}/deno' run -A` }[runtime];
  let root = "";
  beforeAll(() => {
    root = mkdtempSync(join(tmpdir(), "process-test-"));
    const driver = join(import.meta.dirname, "driver.ts");
    execFileSync(`${bin}/bun`, ["build", "--target", "node", driver, "--outfile", `${root}/driver.mjs`]);
  });
  afterAll(() => rmSync(root, { recursive: true }));

  return async (plan, line = "drive", env = {}) => {
    const folder = mkdtempSync(join(root, "run-"));
    const report = join(folder, "report.json");
    const DRIVE = `${launcher} '${root}/driver.mjs' "$PLAN"`;
    const shell = spawn("bash", ["-c", `drive() { ${DRIVE}; }; ${line}`], {
      cwd: folder,
      env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", DRIVE, PLAN: JSON.stringify({ ...plan, report }), ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      shell[name].on("data", (bytes) => (printed[name] += bytes.toString("latin1")));
    const ending = await new Promise((resolve) => shell.on("close", (code, signal) => resolve({ code, signal })));
    return { ...printed, ending, folder, seen: existsSync(report) && JSON.parse(readFileSync(report, "utf8")) };
  };
}
