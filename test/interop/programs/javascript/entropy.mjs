// Says whether the shim has noted key material: after a WebSocket's draws, and after the program's own.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import WebSocket, { WebSocketServer } from "ws";

const { log } = JSON.parse(readFileSync(process.env.CODEINSTANCES_SETTINGS, "utf8")).values;
const isNoted = () => readFileSync(log, "utf8").includes('"note":"entropy"');

const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
await once(server, "listening");
const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
await once(socket, "open");
socket.send("masked");
const afterSocket = isNoted();
randomBytes(4);
console.log(JSON.stringify([afterSocket, isNoted()]));
process.exit();
