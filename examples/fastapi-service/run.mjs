// Records app.py as it serves a few requests, and turns the one that failed into a test. README.md explains each step.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { terminalIn } from "../shared/terminal.mjs";

const folder = mkdtempSync(join(tmpdir(), "fastapi-service-"));
cpSync(join(import.meta.dirname, "app.py"), join(folder, "app.py"));

// Plays both the shop and the model. No two of its answers are alike, and order 1841 hasn't been sent yet.
const outside = createServer((request, response) => {
  const id = randomBytes(4).toString("hex");
  const order = request.url === "/orders/1841" ? { title: "Emma" } : { title: "Persuasion", parcel: id };
  const message = { role: "assistant", content: `I have looked it up. Your reference is ${id}.` };
  const completion = { object: "chat.completion", model: "stand-in", choices: [{ message, finish_reason: "stop" }] };
  response.setHeader("Content-Type", "application/json");
  request.resume().on("end", () => response.end(JSON.stringify(request.method === "GET" ? order : completion)));
});

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

const url = `http://127.0.0.1:${await listening(outside)}`;
const spare = createServer();
const port = await listening(spare);
await once(spare.close(), "close");
const { run, serve } = terminalIn(folder, {
  SHOP_URL: url,
  MODEL_URL: url,
  UVICORN_PORT: port,
  UVICORN_LOG_LEVEL: "critical",
});

const stop = serve("codeinstances record --split --keep failed -o runs/ -- uvicorn app:app");
const isUp = () => fetch(`http://127.0.0.1:${port}/health`).catch(() => false);
for (let tries = 0; tries < 600 && !(await isUp()); tries++) await sleep(100);
const headers = { "Content-Type": "application/json" };
const ask = (order) => ({ method: "POST", headers, body: JSON.stringify({ order, text: "Where is my book?" }) });
await Promise.all([1840, 1841, 1842].map((order) => fetch(`http://127.0.0.1:${port}/ask`, ask(order))));
await stop();
outside.close();
outside.closeAllConnections();

await run("codeinstances show runs/*.instance");
await run("codeinstances replay runs/*.instance");

await run("mkdir tests && mv runs/*.instance tests/unsent-order.instance");
await run("codeinstances test tests/", 1);
await run(`sed -i.old 's/order\\["parcel"\\]/order.get("parcel")/' app.py`);
await run("codeinstances test tests/");

console.log(`\nThe service and its test are in ${folder}`);
