import type { Identity } from "./network.ts";

/** Vouches for the proxy to a recorded program. */
export interface Authority {
  /** PEM. */
  readonly certificate: string;
  /** The identity of a server with this name or IP address. */
  identityFor(host: string): Promise<Identity>;
}
