import { existsSync, readFileSync } from "node:fs";
import net, { type AddressInfo, type Socket } from "node:net";
import tls from "node:tls";
import { type Endpoint, isUnixSocket, socketPathOf } from "../model/address.ts";
import { randomHex } from "../model/bytes.ts";
import type { Http2 } from "../model/http2.ts";
import type { Connection, Dns, Listener, Network } from "../model/network.ts";
import { keepAccepting } from "./network/keep-accepting.ts";
import { lookup, lookupJustMade } from "./network/lookups.ts";
import { networkError } from "./network/network-error.ts";
import { socketConnection } from "./network/socket-connection.ts";
import { contextTrusting } from "./network/tls-handshake.ts";
import { checkDescriptors } from "./process/descriptors.ts";

/** Where Debian, Fedora, openSUSE, and Alpine or macOS keep their roots. */
const ROOT_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/**
 * Above the ports that Linux hands out by itself. A recorded server on this machine may have had one of those, and if a
 * replay's proxy got the same, the program's calls to that server would be taken for calls to the proxy.
 */
const OWN_PORTS = { first: 61_000, count: 4536 };
const PORTS_TRIED = 4;

type OnConnection = (connection: Connection, from: number, to: number) => void;

async function listen(onConnection: OnConnection, path?: string): Promise<Listener> {
  for (let tried = 0; !path && tried < PORTS_TRIED; tried++) {
    const port = OWN_PORTS.first + (Number.parseInt(randomHex(2), 16) % OWN_PORTS.count);
    const listener = await listenAt(onConnection, port).catch(() => undefined);
    if (listener) return listener;
  }
  return listenAt(onConnection, 0, path);
}

function listenAt(onConnection: OnConnection, wantedPort: number, path?: string): Promise<Listener> {
  const sockets = new Set<Socket>();
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    checkDescriptors();
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
    if (!path) socket.setNoDelay(true);
    onConnection(socketConnection(socket, path ? null : socket), socket.remotePort ?? 0, socket.localPort ?? 0);
  });
  return new Promise((resolve, reject) => {
    server.on("error", (error) => reject(networkError(error, "unreachable")));
    const address = { host: "127.0.0.1", backlog: 4096, exclusive: true };
    server.listen(path ? { path } : { ...address, port: wantedPort }, () => {
      const port = path ? 0 : (server.address() as AddressInfo).port;
      const stopAccepting = path ? undefined : keepAccepting(server, { ...address, port });
      resolve({
        port,
        close(): void {
          stopAccepting?.();
          server.close();
          for (const socket of sockets) socket.destroy();
        },
      });
    });
  });
}

function connect(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
  const { host, port } = endpoint;
  const isUnix = isUnixSocket(endpoint);
  return new Promise((resolve, reject) => {
    const abandoned = (): void => reject(networkError("the connection was given up", "closed"));
    if (signal.aborted) return abandoned();
    const socket = net.connect({
      ...(isUnix
        ? { path: socketPathOf(endpoint) }
        : { host, port, autoSelectFamily: true, lookup: lookupJustMade(host) }),
      allowHalfOpen: true,
    });
    const abort = (): void => {
      socket.destroy();
      abandoned();
    };
    signal.addEventListener("abort", abort);
    socket.once("close", () => signal.removeEventListener("abort", abort));
    socket.on("error", (error) => reject(networkError(error, "unreachable")));
    socket.once("error", checkDescriptors);
    socket.once("connect", () => {
      checkDescriptors();
      if (!isUnix) socket.setNoDelay(true);
      resolve(socketConnection(socket, isUnix ? null : socket));
    });
  });
}

function systemRoots(): string {
  const bundle = ROOT_BUNDLES.find((path) => existsSync(path));
  return bundle ? readFileSync(bundle, "latin1") : tls.rootCertificates.join("\n");
}

async function http2(): Promise<Http2> {
  return (await import("./http2.ts")).http2;
}

async function loadDns(): Promise<Dns> {
  return (await import("./dns.ts")).dns;
}

export const network: Network = {
  dns: loadDns,
  http2,
  listen,
  connect,
  lookup,
  systemRoots,
  loadRoots: contextTrusting,
};
