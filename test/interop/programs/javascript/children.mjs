// Usage: children.mjs NODE URL. Starts a child in every way, with nothing in its environment but a way round proxies.
import { execFile, execFileSync, execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";

const [node, url] = process.argv.slice(2);
const child = fileURLToPath(new URL("child.mjs", import.meta.url));
const args = [child, url];
const env = { NO_PROXY: "*", OWN: "a=b" };
const print = (output) => console.log((typeof output === "string" ? output : Buffer.from(output)).toString().trim());

print(await text(spawn(node, args, { env }).stdout));
print((await promisify(execFile)(node, args, { env })).stdout);
print(spawnSync(node, args, { env }).stdout);
print(execFileSync(node, args, { env: { ...process.env, ...env } }));
print(execSync(`"${node}" "${child}" ${url}`, { env }));
if (globalThis.Bun) {
  print(await new Response(Bun.spawn([node, ...args], { env }).stdout).text());
  print(await Bun.$`${node} ${args}`.env(env).text());
  print(Bun.spawnSync({ cmd: [node, ...args], env }).stdout);
}
if (globalThis.Deno) print(new Deno.Command(node, { args, env, clearEnv: true }).outputSync().stdout);
const worker = new Worker(child, { env, workerData: url });
print((await once(worker, "message"))[0]);
await worker.terminate();
