// Usage: clients.mjs CLIENT,CLIENT… ORIGIN…. Prints what each client got from each origin.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import { text } from "node:stream/consumers";

async function get(url, options = {}) {
  const [response] = await once((url.startsWith("https") ? https : http).get(url, options), "response");
  return text(response);
}

function converse(Socket, url) {
  const socket = new Socket(url.replace("http", "ws"));
  return new Promise((resolve, reject) => {
    socket.onopen = () => socket.send("hello");
    socket.onerror = ({ message }) => reject(new Error(`${url}: ${message}`));
    socket.onmessage = ({ data }) => {
      socket.onclose = () => resolve(String(data));
      socket.close(1000);
    };
  });
}

const clients = {
  fetch: async (url) => (await fetch(url)).text(),
  https: get,
  "https-with-ca": (url) => get(url, { ca: readFileSync("upstream.pem"), agent: false }),
  undici: async (url) => (await (await import("undici")).request(url)).body.text(),
  axios: async (url) => (await (await import("axios")).default.get(url)).data,
  ws: async (url) => converse((await import("ws")).default, url),
  WebSocket: (url) => converse(WebSocket, url),
  async http2(url) {
    const session = http2.connect(url);
    const body = await text(session.request({ ":path": "/http2" }));
    session.close();
    return body;
  },
};

const [names, ...origins] = process.argv.slice(2);
for (const name of names.split(",")) {
  for (const origin of origins) console.log(JSON.stringify(await clients[name](`${origin}/${name}`)));
}
