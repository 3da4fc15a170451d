import type { Endpoint } from "../model/address.ts";
import type { Authority } from "../model/authority.ts";
import type { Clock } from "../model/clock.ts";
import type { Codecs } from "../model/codecs.ts";
import type { BypassReason } from "../model/events.ts";
import type { Responder } from "../model/exchange.ts";
import type { Network } from "../model/network.ts";
import type { Upstream } from "./upstream.ts";

/** All that the proxy knows of a session. */
export interface ServedSession {
  readonly responder: Responder;
  readonly upstream: Upstream;
  /** Issues the certificates that the session's clients trust. */
  readonly authority: Authority;
  /** Why connections to this endpoint are left untouched, if they are. */
  exemption(endpoint: Endpoint): BypassReason | undefined;
  /** Whether a process of the run made the connection between these loopback ports. Absent if that can't be told. */
  readonly isOwnClient?: ((from: number, to: number) => boolean) | undefined;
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
  /** Any session that the proxy serves now. */
  sessionNamed(id: string): ServedSession | undefined;
  /** Aborted when the program's connection has ended. */
  readonly signal: AbortSignal;
}
