import { once } from "node:events";
import net from "node:net";
import { cleanUpLater } from "../support/cleanup.ts";

/** Stands before a store. It notes each request's first line, and `onBytes` may cut a connection by returning true. */
export async function startRelay(endpoint: string, onBytes = (_: { up: number; down: number }): unknown => false) {
  const [requests, sockets] = [[] as string[], new Set<net.Socket>()];
  const passed = { up: 0, down: 0 };
  const server = net.createServer((client) => {
    const store = net.connect(Number(new URL(endpoint).port), "127.0.0.1");
    const cut = () => [client, store].map((socket) => socket.destroy());
    for (const [from, to, way] of [
      [client, store, "up"],
      [store, client, "down"],
    ] as const) {
      sockets.add(from.on("error", cut).on("end", () => to.end()));
      from.on("data", (bytes) => {
        const line = way === "up" && /^([A-Z]+ \S+) HTTP\/1/.exec(bytes.toString("latin1", 0, 2000))?.[1];
        if (line) requests.push(decodeURIComponent(line));
        passed[way] += bytes.length;
        if (onBytes(passed)) cut();
        else to.write(bytes);
      });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpLater(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { requests, env: { AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` } };
}
