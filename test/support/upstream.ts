import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { testAuthority } from "./authority.ts";
import { cleanUpLater } from "./cleanup.ts";
import { Wire } from "./wire.mjs";

/** A request whose head has arrived, and the means to answer it byte by byte. */
export class Incoming {
  /** Different for every request. */
  readonly token = randomUUID();
  readonly path: string;
  /** With its framing. Empty until it is read. */
  body = "";
  sent = "";

  constructor(
    readonly wire: Wire,
    readonly head: string,
  ) {
    this.path = head.split(" ")[1];
  }

  async readBody() {
    this.body = await this.wire.body(this.head);
  }

  send(text: string) {
    this.sent += text;
    return this.wire.send(text);
  }

  /** Reads the body and sends a whole 200. */
  async reply(body: string = this.token, headers: string[] = []) {
    await this.readBody();
    await this.send(["HTTP/1.1 200 OK", ...headers, `Content-Length: ${body.length}`, "", body].join("\r\n"));
  }

  startStream() {
    return this.send("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
  }

  /** An empty chunk ends the stream. */
  sendChunk(text: string) {
    return this.send(`${text.length.toString(16)}\r\n${text}\r\n`);
  }
}

export type Routes = Record<string, (request: Incoming) => unknown>;

export interface UpstreamOptions {
  /** By path, or `*`. Any other request gets its token as the answer. */
  readonly routes?: Routes;
  readonly secure?: boolean;
  readonly identity?: { cert: string; key: string };
  readonly host?: "127.0.0.1" | "::1";
  readonly port?: number;
}

/** A loopback HTTP or HTTPS server on raw sockets. */
export async function startUpstream(options: UpstreamOptions = {}) {
  const { routes = {}, secure = false, identity = testAuthority.identity, host = "127.0.0.1" } = options;
  const requests: Incoming[] = [];
  const connections: Wire[] = [];
  async function serve(socket: net.Socket) {
    const wire = new Wire(socket);
    connections.push(wire);
    for (let head = await wire.head(); head; head = await wire.head()) {
      const request = new Incoming(wire, head);
      requests.push(request);
      const route = routes[request.path] ?? routes["*"];
      await (route ? route(request) : request.reply());
    }
  }
  const server = secure ? tls.createServer(identity, serve) : net.createServer(serve);
  await once(server.listen(options.port ?? 0, host), "listening");
  const { port } = server.address() as net.AddressInfo;
  async function stop() {
    server.close();
    for (const wire of connections) wire.close();
  }
  cleanUpLater(stop);
  const origin = `${secure ? "https" : "http"}://${host === "::1" ? "[::1]" : host}:${port}`;
  return { origin, port, requests, connections, stop };
}

/**
 * A loopback port on which nothing listens. It is below the range that the system hands out, so that a server of a test
 * in another worker isn't given it a moment later.
 */
export async function closedPort(): Promise<number> {
  try {
    const { port, stop } = await startUpstream({ port: randomInt(20_000, 32_768) });
    await stop();
    return port;
  } catch (error) {
    if (error.code !== "EADDRINUSE") throw error;
    return closedPort();
  }
}
