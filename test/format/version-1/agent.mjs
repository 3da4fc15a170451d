// The program of traffic.instance. Its source lines key the recorded values, so it is as frozen as they are.
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import { text } from "node:stream/consumers";
import { WebSocket } from "ws";

const API = "https://api.example.test";
const headers = { authorization: `Bearer ${process.env.FIXTURE_API_KEY}`, "content-type": "application/json" };

const messages = [{ role: "user", content: await text(process.stdin) }];
for (let turn = 1; turn <= 4; turn++) {
  const body = JSON.stringify({ model: "gpt-4o", messages, user: crypto.randomUUID(), seed: Date.now() });
  const { choices } = await (await fetch(`${API}/v1/chat/completions`, { method: "POST", headers, body })).json();
  console.log(turn, choices[0].message.content.slice(0, 20), Math.random());
  messages.push(choices[0].message, { role: "user", content: `Go on, ${process.env.AGENT_MODE}.` });
}

for (const path of ["/stream", "/gzip", "/token"]) console.log(await (await fetch(API + path)).text());
for (const url of [`${API}/reset`, "https://closed.example.test"]) console.log(await fetch(url).catch(() => "failed"));

const hinted = https.get(`${API}/hints`).on("information", ({ statusCode }) => console.log(statusCode));
const [response] = await once(hinted, "response");
console.log(await text(response), response.trailers);

const session = http2.connect("https://h2.example.test");
console.log(await text(session.request({ ":path": "/" })));
session.close();

const socket = new WebSocket("wss://api.example.test/realtime");
await once(socket, "open");
for (const message of ["hello", Uint8Array.of(0, 255)]) {
  socket.send(message);
  console.log((await once(socket, "message"))[0].toString("hex"));
}
socket.close(1000, "done");
await once(socket, "close");

const own = http.createServer((_, answer) => answer.end("own")).listen(0, "127.0.0.1");
await once(own, "listening");
console.log(await (await fetch(`http://127.0.0.1:${own.address().port}`)).text());
console.error("finished");
process.exit(0);
