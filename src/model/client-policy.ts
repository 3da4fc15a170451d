import type { Endpoint } from "./address.ts";
import type { Environment } from "./processes.ts";

/** What is wrong with a server's certificate: it is for another name, or no trusted root vouches for it. */
export type Flaw = "name" | "issuer";

export const OBSTACLES = ["client-certificate", "channel-binding", "own-checks"] as const;

/** Something that a client insists on, and that only the real server can give it. */
export type Obstacle = (typeof OBSTACLES)[number];

/** What a database client demands of its server. We stand between the two, and so have to demand the same. */
export interface ClientPolicy {
  /** The worst flaw that it accepts. Without one, it demands a flawless certificate. */
  readonly tolerates?: Flaw | undefined;
  /** The client may be stricter than `tolerates` says. Only its accepting a certificate with that flaw proves it. */
  readonly isGuess?: boolean | undefined;
  /** The PEM roots that it trusts in place of the usual ones. */
  readonly roots?: string | undefined;
  readonly obstacle?: Obstacle | undefined;
  /** The ways of logging in that it allows, in its protocol's words. It leaves checking them to us. */
  readonly logins?: string | undefined;
}

/** How the run's program was started. */
export interface Launch {
  readonly env: Environment;
  readonly command: readonly string[];
}

/** What can be learned of the clients in a run's processes. */
export interface Clients {
  readonly launch: Launch;
  /** What a shim or the gate has reported of a connection: see docs/shim-protocol.md. It is given out once. */
  reportOn(connection: string): ClientPolicy | undefined;
  /** Whether a process has loaded a shared library with this name. */
  hasLoaded(pid: number, library: string): boolean;
  /** The obstacles that connections have run into, by `host:port`. */
  readonly obstacles: Map<string, Obstacle>;
}

export type PolicyReader = (launch: Launch, endpoint: Endpoint) => ClientPolicy;
