import type { Endpoint } from "../model/address.ts";
import type { Authority } from "../model/authority.ts";
import type { Clients } from "../model/client-policy.ts";
import type { Clock } from "../model/clock.ts";
import type { Codecs } from "../model/codecs.ts";
import type { BypassReason } from "../model/events.ts";
import type { Responder, Sender } from "../model/exchange.ts";
import type { Network } from "../model/network.ts";
import type { SocketOwner } from "../model/processes.ts";
import type { Peer } from "../wire/peer.ts";
import type { AddressNames } from "./gate/address-names.ts";
import type { Upstream } from "./upstream.ts";

/** Whose a socket on this machine is. Undefined if there is none. */
export interface LocalSockets {
  unix(endpoint: Endpoint): SocketOwner;
  udp(port: number): SocketOwner;
}

/** The commands that a session keeps as calls. */
export interface ServedCommands {
  /** Serves a connection from a command's stand-in. */
  serve(standIn: Peer, target: string, responder: Responder): Promise<void>;
  /** Whether a process is such a command, or was started by one. Its connections are no part of the run. */
  isInside(pid: number): boolean;
  /** The gate has seen that a process of the run is about to become this command. */
  onStarting(pid: number, command: readonly string[]): void;
}

/** All that the proxy knows of a session. */
export interface ServedSession {
  readonly responder: Responder;
  readonly upstream: Upstream;
  /** Issues the certificates that the session's clients trust. */
  readonly authority: Authority;
  /** Why connections to this endpoint are left untouched, if they are. */
  exemption(endpoint: Endpoint): BypassReason | undefined;
  /** Whether the user wants it left alone. Unlike `exemption`, this asks nothing of the system. */
  untouched(endpoint: Endpoint): boolean;
  /** Whether the recording that is being replayed says anything of this endpoint. */
  knows(endpoint: Endpoint): boolean;
  /** Whether it asks which request or job made each call. */
  readonly hasScopes?: boolean;
  readonly addressNames: AddressNames;
  /** The clients that have turned our certificate down, as tunnel/rejections.ts spells them. */
  readonly rejections: Set<string>;
  /** The ports to which a debugger in the program connects. A shim names them, so that the gate lets those pass. */
  readonly debuggerPorts: Set<number>;
  /** The addresses of the session's doors, which the gate lets pass too. */
  readonly doors: Set<string>;
  /** Absent where the session has no processes. */
  readonly clients?: Clients | undefined;
  /** Absent where the system won't tell. */
  readonly localSockets?: LocalSockets | undefined;
  readonly commands?: ServedCommands | undefined;
  onWarning(message: string): void;
  /** Whether a process of the run made the connection between these loopback ports. Absent if that can't be told. */
  readonly isOwnClient?: ((from: number, to: number) => boolean) | undefined;
  /** Whether clients that can't send a credential need a port of their own. That takes `isOwnClient`. */
  readonly hasOpenPort?: boolean | undefined;
  /** A fault of the proxy's own, which cost one connection or call. */
  onError(error: unknown): void;
}

/** What serving one of the program's connections takes. */
export interface ConnectionContext {
  readonly network: Network;
  readonly codecs: Codecs;
  readonly clock: Clock;
  /** The session whose credential opened the connection. */
  readonly session: ServedSession;
  /** The session's way to servers, or one through a proxy that the program chose itself. */
  readonly upstream: Upstream;
  /** What the shim said of the connection. */
  readonly sender?: Sender | undefined;
  /** Any session that the proxy serves now. */
  sessionNamed(id: string): ServedSession | undefined;
  /** Listens for the run's processes until the session ends: at a Unix socket's path, or else on a port that it gives. */
  openDoor(
    path: string | undefined,
    serve: (program: Peer, context: ConnectionContext) => Promise<void>,
  ): Promise<number>;
  /** As in a `Serving`. */
  keepOpenWhile(isDelivering: () => boolean): void;
  /** Aborted when the program's connection has ended. */
  readonly signal: AbortSignal;
}
