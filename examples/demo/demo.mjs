// Records agent.mjs, stops its model, replays it, then replays it with another prompt.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createServerAuthority } from "./stand-in/authority.mjs";
import { startModelApi } from "./stand-in/model-api.mjs";

const cli = resolve(process.argv[2] ?? join(import.meta.dirname, "../../dist/cli.js"));
const agent = ["node", join(import.meta.dirname, "agent.mjs")];
const folder = mkdtempSync(join(tmpdir(), "codeinstances-demo-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

async function step(title, args, { env, expectedStatus = 0 } = {}) {
  const shown = args.map((word) => (word.includes(" ") ? JSON.stringify(word) : word));
  console.log(`\n# ${title}\n$ codeinstances ${shown.join(" ")}`);
  const options = { cwd: folder, env: { ...process.env, ...env }, stdio: ["ignore", "inherit", "inherit"] };
  const [status] = await once(spawn(process.execPath, [cli, ...args], options), "exit");
  if (status === expectedStatus) return;
  console.error(`That should have exited with ${expectedStatus}, not ${status}.`);
  process.exit(1);
}

const { certificate, identity } = await createServerAuthority(["127.0.0.1"]);
writeFileSync(join(folder, "stand-in.pem"), certificate);
const model = await startModelApi({ identity });

await step(
  "1. Record the agent. Its model is a local stand-in that never gives the same answer twice.",
  [
    "record",
    "-o",
    "demo.instance",
    "--env",
    "MODEL_URL",
    "--upstream-ca",
    "stand-in.pem",
    "--",
    ...agent,
    "Where is my order?",
  ],
  // A company proxy couldn't reach a server on this machine.
  { env: { MODEL_URL: model.origin, no_proxy: "127.0.0.1" } },
);
await step("2. See what the file holds.", ["show", "demo.instance"]);

await model.stop();
await step("3. The model's server is now stopped. Replay gives the agent the same answers.", [
  "replay",
  "demo.instance",
]);
await step(
  "4. Change the prompt, and replay says where the run left the recording.",
  ["replay", "demo.instance", "--", ...agent, "Cancel my order."],
  { expectedStatus: 1 },
);
