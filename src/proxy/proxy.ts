import type { Authority } from "../model/authority.ts";
import { randomHex } from "../model/bytes.ts";
import { failureOf } from "../model/failure.ts";
import type { PrivateCache } from "../model/files.ts";
import { headerValue, type RequestHead } from "../model/http.ts";
import type { Connection } from "../model/network.ts";
import { within } from "../model/waiting.ts";
import { cachedAuthority } from "./cached-authority.ts";
import { serveFrontDoor } from "./front-door.ts";
import { basicCredential } from "./parent-proxy.ts";
import { Peer } from "./peer.ts";
import type { TunnelContext } from "./route.ts";

export interface ProxyOptions
  extends Pick<TunnelContext, "network" | "codecs" | "responder" | "upstream" | "exemption"> {
  /** Whether a process of this run made the connection between these loopback ports. Absent if that can't be told. */
  isOwnClient?(from: number, to: number): boolean;
  /** Only for a run that can reach no real server. */
  readonly authorityCache?: PrivateCache;
  /** A fault of the proxy's own, which cost one connection. */
  onError(error: unknown): void;
}

export interface RunningProxy {
  /** With this run's credential in it. */
  readonly url: string;
  readonly port: number;
  /** The credential as a `Proxy-Authorization` value. */
  readonly authorization: string;
  /** A second port, for clients that can't send a credential. It serves only this run's own processes. */
  readonly openPort: number | undefined;
  /** The PEM certificate that the program must trust. */
  readonly certificate: string;
  /** Ends every connection, after a moment for those whose program has just left. */
  close(): Promise<void>;
}

/** Long enough for a request that the program didn't wait for to leave our buffers. */
const SERVER_GRACE_MS = 5000;
const CLOSING_MS = 500;

export async function startProxy(options: ProxyOptions): Promise<RunningProxy> {
  const { isOwnClient, onError, authorityCache, ...shared } = options;
  const authority = await (authorityCache ? cachedAuthority(authorityCache) : createAuthority());
  let strangerAuthority: Promise<Authority> | undefined;
  const stranger = (): Promise<Authority> => {
    strangerAuthority ??= createAuthority();
    return strangerAuthority;
  };
  const userInfo = `run:${randomHex(16)}`;
  const authorization = basicCredential(userInfo);
  const lifetimes = new Map<AbortController, ReturnType<typeof setTimeout> | undefined>();
  const serving = new Set<Promise<void>>();

  function accept(connection: Connection, isOwn: boolean): void {
    const program = new Peer(connection);
    const lifetime = new AbortController();
    lifetimes.set(lifetime, undefined);
    const admits = (head: RequestHead): boolean => isOwn || hasCredential(head, authorization);
    const served = serveFrontDoor(program, admits, { ...shared, authority, stranger, signal: lifetime.signal })
      .catch((error: unknown) => {
        program.end(failureOf(error));
        onError(error);
      })
      .then(() => {
        serving.delete(served);
        if (lifetimes.has(lifetime)) lifetimes.set(lifetime, setTimeout(release, SERVER_GRACE_MS, lifetime));
      });
    serving.add(served);
  }

  function release(lifetime: AbortController): void {
    clearTimeout(lifetimes.get(lifetime));
    lifetimes.delete(lifetime);
    lifetime.abort();
  }

  const main = await shared.network.listen((connection) => accept(connection, false));
  const open =
    isOwnClient && (await shared.network.listen((connection, from, to) => accept(connection, isOwnClient(from, to))));
  return {
    url: `http://${userInfo}@127.0.0.1:${main.port}`,
    port: main.port,
    authorization,
    openPort: open?.port,
    certificate: authority.certificate,
    async close(): Promise<void> {
      await within(CLOSING_MS, Promise.all(serving));
      main.close();
      open?.close();
      for (const lifetime of lifetimes.keys()) release(lifetime);
    },
  };
}

async function createAuthority(): Promise<Authority> {
  return (await import("./authority.ts")).createAuthority();
}

/** Takes the same time wherever the first difference is. */
function hasCredential({ headers }: RequestHead, authorization: string): boolean {
  const given = (headerValue(headers, "proxy-authorization") ?? "").replace(/^basic +/i, "Basic ");
  let difference = given.length ^ authorization.length;
  for (let index = 0; index < authorization.length; index++) {
    difference |= given.charCodeAt(index) ^ authorization.charCodeAt(index);
  }
  return difference === 0;
}
