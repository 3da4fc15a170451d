import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";

const cli = resolve(process.argv[2] ?? join(import.meta.dirname, "../../dist/cli.js"));

/** Runs shell lines in a folder, with `codeinstances` standing for this clone's build. `run` prints the line first. */
export function terminalIn(cwd, variables = {}) {
  // A company proxy couldn't reach the stand-ins.
  const env = { ...process.env, NODE: process.execPath, CLI: cli, no_proxy: "*", ...variables };

  async function quietly(line, expectedStatus = 0) {
    const script = `codeinstances() { "$NODE" "$CLI" "$@"; }; { ${line}; } 2>&1`;
    const [status] = await once(
      spawn("sh", ["-c", script], { cwd, env, stdio: ["ignore", "inherit", "inherit"] }),
      "exit",
    );
    if (status !== expectedStatus) throw new Error(`That should have exited with ${expectedStatus}, not ${status}.`);
  }

  function run(line, expectedStatus) {
    console.log(`\n$ ${line}`);
    return quietly(line, expectedStatus);
  }

  return { run, quietly };
}
