// Records a night's batch of agent.py, then debugs the run that crashed. docs/walkthrough.md explains each step.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { withServers } from "./servers.mjs";

const cli = resolve(process.argv[2] ?? join(import.meta.dirname, "../../dist/cli.js"));
const folder = mkdtempSync(join(tmpdir(), "overnight-"));
for (const file of ["agent.py", "fix.patch"]) copyFileSync(join(import.meta.dirname, file), join(folder, file));

async function run(line, expectedStatus = 0) {
  console.log(`\n$ ${line}`);
  const script = `codeinstances() { "$NODE" "$CLI" "$@"; }; ${line} 2>&1`;
  // A company proxy couldn't reach the stand-ins.
  const env = { ...process.env, NODE: process.execPath, CLI: cli, no_proxy: "*" };
  const shell = spawn("sh", ["-c", script], { cwd: folder, env, stdio: ["ignore", "inherit", "inherit"] });
  const [status] = await once(shell, "exit");
  if (status !== expectedStatus) throw new Error(`That should have exited with ${expectedStatus}, not ${status}.`);
}

// The night.
await withServers(folder, async () => {
  await run("codeinstances record -o runs/task-1840.instance -- python3 agent.py --task 1840");
  await run("codeinstances record -o runs/task-1841.instance -- python3 agent.py --task 1841", 1);
  await run("codeinstances record -o runs/task-1842.instance -- python3 agent.py --task 1842");
});

// The morning. The servers are down, and only the fork needs them again.
await run("codeinstances ls runs");
await run("codeinstances group runs");
await run("codeinstances grep shipment runs");
await run("codeinstances show runs/task-1841.instance");
await run("codeinstances replay runs/task-1841.instance");

await run("git apply fix.patch");
await run("codeinstances replay runs/task-1841.instance", 1);
await withServers(folder, () =>
  run("codeinstances fork runs/task-1841.instance --at divergence -o tests/unsent.instance"),
);
await run("codeinstances test tests");
await run("codeinstances replay runs/task-1840.instance");

// A later edit to the prompt doesn't go unseen.
await run("sed -i.old 's/Never promise/Offer/' agent.py");
await run("codeinstances replay runs/task-1840.instance", 1);

console.log(`\nThe agent and its runs are in ${folder}`);
