import { formatOrigin, parseEndpoint, splitUrl } from "../model/address.ts";
import { randomHex } from "../model/bytes.ts";
import type { Responder } from "../model/exchange.ts";
import { failureOf } from "../model/failure.ts";
import { headerValue, withoutHeaders } from "../model/http.ts";
import type { Connection, Network } from "../model/network.ts";
import { within } from "../model/waiting.ts";
import type { Authority } from "./authority.ts";
import { answerRequest, readRequest, turnAway } from "./http1-server.ts";
import { basicCredential } from "./parent-proxy.ts";
import { Peer } from "./peer.ts";
import { ServerLink } from "./server-link.ts";
import { Tunnel, type TunnelContext } from "./tunnel.ts";
import type { Upstream } from "./upstream.ts";

export interface ProxyOptions {
  readonly network: Network;
  readonly responder: Responder;
  readonly upstream: Upstream;
  /** A fault of the proxy's own, which cost one connection. */
  onError(error: unknown): void;
}

export interface RunningProxy {
  /** With this run's credential in it. */
  readonly url: string;
  readonly port: number;
  /** The credential as a `Proxy-Authorization` value. */
  readonly authorization: string;
  /** The PEM certificate that the program must trust. */
  readonly certificate: string;
  /** Ends every connection, after a moment for those whose program has just left. */
  close(): Promise<void>;
}

/** Long enough for a request that the program didn't wait for to leave our buffers. */
const SERVER_GRACE_MS = 5000;
const CLOSING_MS = 500;

export async function startProxy({ network, responder, upstream, onError }: ProxyOptions): Promise<RunningProxy> {
  const { createAuthority } = await import("./authority.ts");
  const authority = await createAuthority();
  let strangerAuthority: Promise<Authority> | undefined;
  const stranger = (): Promise<Authority> => {
    strangerAuthority ??= createAuthority();
    return strangerAuthority;
  };
  const userInfo = `run:${randomHex(16)}`;
  const credential = basicCredential(userInfo);
  const open = new Map<AbortController, ReturnType<typeof setTimeout> | undefined>();

  const serving = new Set<Promise<void>>();

  const listener = await network.listen((connection) => {
    const served = accept(connection).then(() => void serving.delete(served));
    serving.add(served);
  });

  async function accept(connection: Connection): Promise<void> {
    const program = new Peer(connection);
    const lifetime = new AbortController();
    open.set(lifetime, undefined);
    try {
      await serve(program, credential, { responder, upstream, authority, stranger, signal: lifetime.signal });
    } catch (error) {
      program.end(failureOf(error));
      onError(error);
    }
    if (open.has(lifetime)) open.set(lifetime, setTimeout(release, SERVER_GRACE_MS, lifetime));
  }

  function release(lifetime: AbortController): void {
    clearTimeout(open.get(lifetime));
    open.delete(lifetime);
    lifetime.abort();
  }

  return {
    url: `http://${userInfo}@127.0.0.1:${listener.port}`,
    port: listener.port,
    authorization: credential,
    certificate: authority.certificate,
    async close(): Promise<void> {
      await within(CLOSING_MS, Promise.all(serving));
      listener.close();
      for (const lifetime of open.keys()) release(lifetime);
    },
  };
}

/** Serves a connection that speaks to us as a proxy: plain requests with whole URLs, or a CONNECT. */
async function serve(program: Peer, credential: string, context: TunnelContext): Promise<void> {
  const { responder, upstream, signal } = context;
  let current: { readonly origin: string; readonly link: ServerLink } | undefined;
  let answering: Promise<unknown> = Promise.resolve();
  const onIdleClose = (): void => void answering.then(() => program.hasInput || program.end());
  try {
    for (let arrived = await readRequest(program); arrived; arrived = await readRequest(program)) {
      const { head } = arrived;
      if (!isCredential(headerValue(head.headers, "proxy-authorization") ?? "", credential)) {
        const challenge = ["Proxy-Authenticate", 'Basic realm="codeinstances"'] as const;
        return turnAway(program, 407, "Proxy Authentication Required", "this proxy serves one run only", [challenge]);
      }
      const endpoint = head.method === "CONNECT" ? parseEndpoint(head.url) : undefined;
      if (endpoint) return await new Tunnel(program, endpoint, context).run();
      const url = splitUrl(head.url.replace(/^ws(s?):/i, "http$1:"));
      if (!url || (url.scheme !== "http" && url.scheme !== "https")) {
        return turnAway(program, 400, "Bad Request", "a proxy request needs an http:// or https:// URL");
      }
      const origin = formatOrigin(url.scheme, url);
      if (current?.origin !== origin) {
        current?.link.close();
        const serverName = url.scheme === "https" ? url.host : undefined;
        current = { origin, link: new ServerLink({ upstream, endpoint: url, serverName, signal, onIdleClose }) };
      }
      const { link } = current;
      const headers = withoutHeaders(head.headers, "proxy-authorization", "proxy-connection");
      const request = { ...head, url: origin + url.target, headers };
      answering = answerRequest(responder, request, arrived, (parts) => link.forward(request, parts));
      if (!(await answering)) return;
    }
  } finally {
    current?.link.close();
  }
}

/** Takes the same time wherever the first difference is. */
function isCredential(given: string, credential: string): boolean {
  const normal = given.replace(/^basic +/i, "Basic ");
  let difference = normal.length ^ credential.length;
  for (let index = 0; index < credential.length; index++) {
    difference |= normal.charCodeAt(index) ^ credential.charCodeAt(index);
  }
  return difference === 0;
}
