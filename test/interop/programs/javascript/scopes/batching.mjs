// Does the work of several requests in the context of the first. `/queue/hold` stays under way until that work is done.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const waiting = [];
const signals = new EventEmitter();

async function drain() {
  // While recording, the list isn't drained before the second request has come.
  while (waiting.length < Number(process.env.EXPECTED ?? 1)) await sleep(10);
  while (waiting.length > 0) await (await fetch(`${process.env.API}/work/${waiting.shift()}`)).text();
  signals.emit("done");
}

createServer(async ({ url }, response) => {
  const name = url.split("/").at(-1);
  if (waiting.push(name) === 1) setTimeout(drain, 800);
  if (name === "hold") {
    console.log("holding");
    await once(signals, "done");
  }
  response.end();
}).listen(Number(process.argv[2]), "127.0.0.1");
