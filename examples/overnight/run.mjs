// Records a night's batch of agent.py, then debugs the run that crashed. docs/walkthrough.md explains each step.
import { copyFileSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { terminalIn } from "../shared/terminal.mjs";
import { withServers } from "./servers.mjs";

const folder = mkdtempSync(join(tmpdir(), "overnight-"));
for (const file of ["agent.py", "fix.patch"]) copyFileSync(join(import.meta.dirname, file), join(folder, file));
const { run } = terminalIn(folder);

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
