import { createSocket } from "node:dgram";
import { once } from "node:events";
import http from "node:http";
import { join } from "node:path";
import { cleanUpLater, temporaryFolder } from "./cleanup.ts";

/** Servers that no proxy stands before: one for UDP, and one for HTTP on a Unix socket. */
export async function startStrayServers() {
  const [udp, path] = [createSocket("udp4"), join(temporaryFolder(), "service.sock")];
  const heard: string[] = [];
  udp.on("message", (message, { port, address }) => {
    const isQuery = message.includes("\x04shop\x04test");
    heard.push(isQuery ? "query" : `${message}`);
    // The query itself, with the flags of an answer that says there is no such name.
    if (isQuery) udp.send(Buffer.from(message).fill(0x81, 2, 3).fill(0x83, 3, 4), port, address);
  });
  const unix = http.createServer((request, response) => response.end(`${heard.push(request.url)}`));
  await Promise.all([once(udp.bind(0, "127.0.0.1"), "listening"), once(unix.listen(path), "listening")]);
  cleanUpLater(() => {
    udp.close();
    unix.close().closeAllConnections();
  });
  const { port } = udp.address();
  return {
    env: { UDP_PORT: `${port}`, SOCKET: path },
    udp: `127.0.0.1:${port}`,
    path,
    /** What has arrived since the last call. Datagrams keep their order on loopback, so ours comes after all others. */
    async heard() {
      udp.send("last", port, "127.0.0.1");
      while (!heard.includes("last")) await once(udp, "message");
      return [...new Set(heard.splice(0))].filter((one) => one !== "last").sort();
    },
  };
}
