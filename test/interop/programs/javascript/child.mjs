import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { parentPort, workerData } from "node:worker_threads";

const url = workerData ?? process.argv[2];
const response = globalThis.Deno ? (await fetch(url)).body : (await once(get(url, { agent: false }), "response"))[0];
const { OWN, NO_PROXY, NODE_OPTIONS = "" } = process.env;
const preloads = NODE_OPTIONS.split("preload.cjs").length - 1;
const report = JSON.stringify({ answer: await text(response), OWN, NO_PROXY, preloads });
if (parentPort) parentPort.postMessage(report);
else console.log(report);
