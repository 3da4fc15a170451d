// Records agent.mjs as it fixes a bug in a small repository, then replays it. README.md explains each step.
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModel } from "../shared/planned-model.mjs";
import { terminalIn } from "../shared/terminal.mjs";

const PLAN = [
  ["run_tests", {}],
  ["read_file", { path: "basket.mjs" }],
  ["replace_text", { path: "basket.mjs", from: "sum + item.price", to: "sum + item.price * item.count" }],
  ["run_tests", {}],
];

const folder = mkdtempSync(join(tmpdir(), "coding-agent-"));
const shop = join(folder, "shop");
cpSync(join(import.meta.dirname, "project"), shop, { recursive: true });
cpSync(join(import.meta.dirname, "agent.mjs"), join(folder, "agent.mjs"));
const model = await startModel(PLAN);

// The user's git settings might sign commits or run hooks.
const { run, quietly } = terminalIn(shop, { MODEL_URL: model.url, GIT_CONFIG_GLOBAL: "/dev/null", GIT_PAGER: "cat" });

await quietly(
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
