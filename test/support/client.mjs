// What a test program is handed: an HTTP client that speaks to the proxy itself and hides no byte.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";
import { Wire } from "./wire.mjs";

export { createHash } from "node:crypto";
export * as fs from "node:fs";
export { text as readText } from "node:stream/consumers";
export { setTimeout as sleep } from "node:timers/promises";

// The shim hides the proxy variables, which these programs need.
if (process.env.CODEINSTANCES_SETTINGS) {
  const { set } = JSON.parse(readFileSync(process.env.CODEINSTANCES_SETTINGS, "utf8"));
  for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) process.env[name] ??= set[name];
}

/** Prints a line of JSON, which `said` reads back. */
export function say(value) {
  console.log(JSON.stringify(value));
}

export function forever() {
  return new Promise(() => setInterval(() => {}, 1000));
}

export async function connectToProxy(variable = "HTTP_PROXY") {
  const { hostname, port, username, password } = new URL(process.env[variable]);
  const socket = net.connect(Number(port), hostname);
  await once(socket, "connect");
  return { socket, credential: `Proxy-Authorization: Basic ${btoa(`${username}:${password}`)}\r\n` };
}

/** A `Wire` to an origin, by way of the proxy, with `request` and `response` added. */
export async function connect(origin) {
  const { protocol, host, hostname, port } = new URL(origin);
  const secure = protocol === "https:";
  const { socket, credential } = await connectToProxy(secure ? "HTTPS_PROXY" : "HTTP_PROXY");
  const wire = new Wire(secure ? await tunnel(socket, credential, hostname, port || 443) : socket);
  return Object.assign(wire, {
    request(method, path, headers = [], body = "") {
      const start = `${method} ${secure ? "" : origin}${path} HTTP/1.1\r\nHost: ${host}\r\n${secure ? "" : credential}`;
      return wire.send(`${start}${headers.map((line) => `${line}\r\n`).join("")}\r\n${body}`);
    },
    /** The final response. `raw` also holds the interim ones. */
    async response(method) {
      let [interim, head] = ["", await wire.head()];
      while (/^HTTP\/1.1 1/.test(head)) [interim, head] = [interim + head, await wire.head()];
      const status = Number(/^HTTP\/1.\d (\d+)/.exec(head)?.[1] ?? 0);
      const body = method === "HEAD" || status === 204 || status === 304 ? "" : await wire.body(head);
      return { status, head, body, raw: interim + head + body };
    },
  });
}

async function tunnel(socket, credential, hostname, port) {
  socket.write(`CONNECT ${hostname}:${port} HTTP/1.1\r\nHost: ${hostname}:${port}\r\n${credential}\r\n`);
  const [answer] = await once(socket, "data");
  if (!/^HTTP\/1.1 200/.test(answer)) throw new Error(`the proxy answered ${answer}`);
  const host = hostname.replace(/^\[|\]$/g, "");
  // Node 20 misreads an IPv6 literal when it compares names.
  const checkServerIdentity = (name, certificate) =>
    net.isIPv6(host) && secured.getPeerX509Certificate().checkIP(host)
      ? undefined
      : tls.checkServerIdentity(name, certificate);
  const secured = tls.connect({ socket, host, servername: net.isIP(host) ? undefined : host, checkServerIdentity });
  await once(secured, "secureConnect");
  return secured;
}

/** One call on a connection of its own: a POST if it has a body. */
export async function call(url, { body, headers = [], method = body === undefined ? "GET" : "POST" } = {}) {
  const { origin, pathname, search } = new URL(url);
  const wire = await connect(origin);
  const framing = body === undefined ? [] : [`Content-Length: ${body.length}`];
  await wire.request(method, pathname + search, [...headers, ...framing], body);
  const response = await wire.response(method);
  wire.close();
  return response;
}
