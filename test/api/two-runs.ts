import { mkdirSync } from "node:fs";
import { NODE, type Runtime } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const AGENT = `
const { state, customer } = await (await fetch(process.argv[2] + "/order")).json();
console.log("served", customer);
if (state !== "paid") throw new RangeError("the order is " + state);`;

/** `runs/good.instance` and then `runs/bad.instance`, which fails for one field of its answer. The server is stopped. */
export async function twoRuns(runtime: Runtime) {
  const workspace = new Workspace(runtime);
  mkdirSync(workspace.path("runs"));
  let state = "paid";
  const order = (request) => request.reply(JSON.stringify({ state, customer: "cus_Acme" }));
  const upstream = await startUpstream({ routes: { "/order": order } });
  const agent = [NODE, workspace.write("agent.mjs", AGENT), upstream.origin];
  succeeded(await workspace.record(agent, { file: "runs/good.instance" }));
  state = "lost";
  await workspace.record(agent, { file: "runs/bad.instance" });
  await upstream.stop();
  return workspace;
}
