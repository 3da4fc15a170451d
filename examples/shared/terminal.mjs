import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";

const cli = resolve(process.argv[2] ?? join(import.meta.dirname, "../../dist/cli.js"));

/** Runs shell lines in a folder, with `codeinstances` standing for this clone's build. `run` prints the line first. */
export function terminalIn(cwd, variables = {}) {
  // A company proxy couldn't reach the stand-ins.
  const env = { ...process.env, NODE: process.execPath, CLI: cli, no_proxy: "*", ...variables };

  const stdio = ["ignore", "inherit", "inherit"];

  async function quietly(line, expectedStatus = 0) {
    const script = `codeinstances() { "$NODE" "$CLI" "$@"; }; { ${line}; } 2>&1`;
    const [status] = await once(spawn("sh", ["-c", script], { cwd, env, stdio }), "exit");
    if (status !== expectedStatus) throw new Error(`That should have exited with ${expectedStatus}, not ${status}.`);
  }

  function run(line, expectedStatus) {
    console.log(`\n$ ${line}`);
    return quietly(line, expectedStatus);
  }

  /** For one `codeinstances` command that runs until it is stopped. Gives the function that stops it. */
  function serve(line) {
    console.log(`\n$ ${line}`);
    const script = `codeinstances() { exec "$NODE" "$CLI" "$@"; }; ${line} 2>&1`;
    const child = spawn("sh", ["-c", script], { cwd, env, stdio });
    const exited = once(child, "exit");
    return () => child.kill("SIGTERM") && exited;
  }

  return { run, quietly, serve };
}
