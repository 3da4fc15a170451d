import dns from "node:dns/promises";
import { existsSync, readFileSync } from "node:fs";
import net, { type AddressInfo, type Socket } from "node:net";
import tls from "node:tls";
import { type Endpoint, isUnixSocket, socketPathOf } from "../model/address.ts";
import type { Http2 } from "../model/http2.ts";
import type { Connection, Dns, Listener, Network } from "../model/network.ts";
import { keepAccepting } from "./network/keep-accepting.ts";
import { networkError } from "./network/network-error.ts";
import { socketConnection } from "./network/socket-connection.ts";
import { checkDescriptors } from "./process/descriptors.ts";

/** Where Debian, Fedora, openSUSE, and Alpine or macOS keep their roots. */
const ROOT_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

function listen(
  onConnection: (connection: Connection, from: number, to: number) => void,
  path?: string,
): Promise<Listener> {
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
    const address = { host: "127.0.0.1", backlog: 4096 };
    server.listen(path ? { path } : { ...address, port: 0 }, () => {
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
      ...(isUnix ? { path: socketPathOf(endpoint) } : { host, port, autoSelectFamily: true }),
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

async function lookup(host: string): Promise<string[]> {
  const found = host === "" ? [] : await dns.lookup(host, { all: true }).catch(() => []);
  return [...new Set(found.map(({ address }) => address))];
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

export const network: Network = { dns: loadDns, http2, listen, connect, lookup, systemRoots };
