// Records agent.mjs as it fixes a bug in a small repository, then replays it. README.md explains each step.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { startModel } from "./model.mjs";

const cli = resolve(process.argv[2] ?? join(import.meta.dirname, "../../dist/cli.js"));
const folder = mkdtempSync(join(tmpdir(), "coding-agent-"));
const shop = join(folder, "shop");
cpSync(join(import.meta.dirname, "project"), shop, { recursive: true });
cpSync(join(import.meta.dirname, "agent.mjs"), join(folder, "agent.mjs"));
const model = await startModel();

async function shell(line, expectedStatus = 0) {
  const script = `codeinstances() { "$NODE" "$CLI" "$@"; }; { ${line}; } 2>&1`;
  // A company proxy couldn't reach the stand-in, and the user's git settings might sign commits or run hooks.
  const own = { NODE: process.execPath, CLI: cli, MODEL_URL: model.url, no_proxy: "*", GIT_CONFIG_GLOBAL: "/dev/null" };
  const options = {
    cwd: shop,
    env: { ...process.env, ...own, GIT_PAGER: "cat" },
    stdio: ["ignore", "inherit", "inherit"],
  };
  const [status] = await once(spawn("sh", ["-c", script], options), "exit");
  if (status !== expectedStatus) throw new Error(`That should have exited with ${expectedStatus}, not ${status}.`);
}

function run(line, expectedStatus) {
  console.log(`\n$ ${line}`);
  return shell(line, expectedStatus);
}

await shell(
  "git init -q -b main && git add . && git -c user.name=Shop -c user.email=shop@example.com commit -qm Start",
);
await run('codeinstances record --workspace . --env MODEL_URL -o ../fix.instance -- node ../agent.mjs "Fix the test"');
model.stop();
await run("codeinstances show --files ../fix.instance");

// The bug is gone from the repository, and the model is down.
await run("codeinstances replay ../fix.instance");

// An edit to the agent doesn't go unseen.
await run("sed -i.old 's/as little as you can/whatever you like/' ../agent.mjs");
await run("codeinstances replay ../fix.instance", 1);

console.log(`\nThe agent, the repository and the run are in ${folder}`);
