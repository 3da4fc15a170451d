import { isIP, type Socket } from "node:net";
import process from "node:process";
import type { Duplex } from "node:stream";
import tls, { type SecureContext, type TLSSocket } from "node:tls";
import type { Flaw } from "../../model/client-policy.ts";
import type { ClientTlsOptions, Identity } from "../../model/network.ts";
import { noteGarbage } from "../reclaim.ts";
import { overCarrier } from "./deno-tls-carrier.ts";
import { networkError } from "./network-error.ts";

const DENO_BYTES_PER_ROOT_CHARACTER = 3;

/**
 * Reading a key takes longer than a handshake, so a server object is used again. It takes one handshake at a time, since its
 * events don't say which connection they are about. A client may resume a session with it, as it may with a real server.
 */
const idleServers = new WeakMap<Identity, Map<string | undefined, tls.Server>>();

export async function handshakeAsServer(socket: Socket, identity: Identity, protocol?: string): Promise<TLSSocket> {
  const byProtocol = idleServers.get(identity) ?? new Map<string | undefined, tls.Server>();
  idleServers.set(identity, byProtocol);
  const server = byProtocol.get(protocol) ?? newServer(identity, protocol);
  byProtocol.delete(protocol);
  const secure = await new Promise<TLSSocket>((resolve, reject) => {
    server.once("secureConnection", resolve);
    server.removeAllListeners("tlsClientError").on("tlsClientError", (error) => reject(networkError(error, "tls")));
    socket.once("close", () => reject(networkError("the program left during the TLS handshake", "closed")));
    server.emit("connection", socket);
  });
  byProtocol.set(protocol, server);
  return secure;
}

/** A bare TLSSocket hangs now and then on Deno. `ca: []` skips loading the built-in roots. */
function newServer({ key, certificate }: Identity, protocol: string | undefined): tls.Server {
  return tls.createServer({ key, cert: certificate, ca: [], ...(protocol ? { ALPNProtocols: [protocol] } : {}) });
}

export function handshakeAsClient(
  socket: Socket,
  options: ClientTlsOptions,
): Promise<{ secure: TLSSocket; flaw: Flaw | undefined }> {
  const { serverName, protocols, roots, tolerates } = options;
  let wrongName: Error | undefined;
  return new Promise((resolve, reject) => {
    const connect = (transport: Duplex): TLSSocket =>
      tls.connect({
        socket: transport,
        host: serverName,
        ...(isIP(serverName) ? {} : { servername: serverName }),
        ...(protocols.length > 0 ? { ALPNProtocols: [...protocols] } : {}),
        secureContext: contextTrusting(roots),
        // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED can't switch it off.
        rejectUnauthorized: tolerates !== "issuer",
        checkServerIdentity(_, certificate) {
          wrongName = tls.checkServerIdentity(serverName, certificate);
          return tolerates ? undefined : wrongName;
        },
      });
    const isDeno = "deno" in process.versions;
    // Deno parses the roots anew for each connection.
    if (isDeno) noteGarbage(roots.length * DENO_BYTES_PER_ROOT_CHARACTER);
    const secure = isDeno ? overCarrier(socket, connect) : connect(socket);
    secure.once("secureConnect", () => resolve({ secure, flaw: secure.authorized ? wrongName && "name" : "issuer" }));
    secure.on("error", (error) => {
      socket.destroy();
      reject(networkError(error, "tls"));
    });
    secure.once("close", () => reject(networkError("the server left during the TLS handshake", "closed")));
  });
}

/** The usual roots, and those of a few clients with their own. */
const MOST_CONTEXTS = 8;
const contexts = new Map<string, SecureContext>();

/** Parsing a system's roots takes far longer than a handshake. */
export function contextTrusting(roots: string): SecureContext {
  // To the runtimes, no roots at all would mean their built-in ones.
  const context = contexts.get(roots) ?? tls.createSecureContext({ ca: roots || "\n" });
  if (contexts.size === MOST_CONTEXTS && !contexts.has(roots)) contexts.clear();
  contexts.set(roots, context);
  return context;
}
