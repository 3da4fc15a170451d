import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { concatBytes } from "../../model/bytes.ts";
import type { Connection } from "../../model/network.ts";
import { socketStreams } from "./socket-streams.ts";
import { handshakeAsClient, handshakeAsServer } from "./tls-handshake.ts";

/** Closing with input unread sends a reset, which can overtake our last bytes. So input is read for this long first. */
const LINGER_MS = 250;

/** `tcp` is the socket underneath: only it can send a reset. A Unix socket has none. */
export function socketConnection(socket: Socket | TLSSocket, tcp: Socket | null = socket): Connection {
  const { readable, writable, detach } = socketStreams(socket);
  return {
    readable,
    writable,
    protocol: ("alpnProtocol" in socket && socket.alpnProtocol) || undefined,
    close(): void {
      detach();
      if (socket.destroyed) return;
      socket.resume();
      const linger = (): void => void setTimeout(() => socket.destroy(), LINGER_MS).unref();
      if (socket.writableFinished) linger();
      else socket.end(linger);
    },
    reset(): void {
      const now = (): void => {
        try {
          if (tcp && !tcp.destroyed) tcp.resetAndDestroy();
        } finally {
          socket.destroy();
        }
      };
      // We may have been called from inside the TLS library, and Node crashes if the socket under it goes then.
      if (tcp && tcp !== socket) setImmediate(now);
      else now();
    },
    async acceptTls(identity, protocol, unread): Promise<Connection> {
      socket.unshift(Buffer.from(concatBytes([unread, ...detach()])));
      return socketConnection(await handshakeAsServer(socket, identity, protocol), tcp);
    },
    async startTls(options): Promise<Connection> {
      detach();
      const { secure, flaw } = await handshakeAsClient(socket, options);
      return { ...socketConnection(secure, tcp), flaw, serverCertificate: () => secure.getPeerCertificate().raw };
    },
  };
}
