import type { Endpoint } from "../model/address.ts";
import type { Authority } from "../model/authority.ts";
import { messageOf } from "../model/errors.ts";
import type { Responder } from "../model/exchange.ts";
import type { HostPattern } from "../model/host-pattern.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Progress } from "../model/watch.ts";
import { withoutRepeats } from "../model/without-repeats.ts";
import { cachedAuthority } from "../proxy/cached-authority.ts";
import type { ServedSession } from "../proxy/connection-context.ts";
import { AddressNames } from "../proxy/gate/address-names.ts";
import { newAuthority } from "../proxy/new-authority.ts";
import { type ProxyAccess, type ProxyAddress, ProxyServer } from "../proxy/proxy.ts";
import type { Journal } from "./scopes/journal.ts";
import type { VariableFeed } from "./secrets/variable-feed.ts";
import type { ServerAccess } from "./server-access.ts";
import type { SessionCommands } from "./session-commands.ts";
import type { ValueStore } from "./values/value-store.ts";

export type Mode = "record" | "replay" | "fork";

/** A run that is being recorded, replayed or forked. It answers calls, and doesn't know who makes them. */
export interface Session {
  readonly mode: Mode;
  readonly responder: Responder;
  readonly servers: ServerAccess;
  /** The hosts whose connections the user wants left alone. */
  readonly untouched: HostPattern;
  /** The recorded program had a proxy of its own, so it may count on seeing one. */
  readonly proxied: boolean;
  readonly variables: VariableFeed;
  readonly commands: SessionCommands;
  /** Undefined where the clock and random values are left alone. */
  readonly values: ValueStore | undefined;
  /** Present where the program's requests and jobs are told apart. */
  readonly scopes?: Journal;
  /** Undefined where that can't be known, as while recording. */
  readonly expectedCalls?: number;
  /** False for an endpoint that is known not to be a server of the run's own, which takes milliseconds to ask. */
  mayBeOwn?(endpoint: Endpoint): boolean;
  /** Whether the recording says anything of this endpoint. Absent while recording. */
  knows?(endpoint: Endpoint): boolean;
  /** Whether the recording was made under the gate. Absent while recording. */
  readonly wasGated?: boolean;
}

/** What a session is told by whoever brings its clients. */
export interface SessionHost
  extends Pick<ServedSession, "isOwnClient" | "hasOpenPort" | "localSockets" | "commands" | "clients"> {
  /** A proxy to share with other sessions. Without one, the session has its own. */
  readonly proxy?: ProxyServer | undefined;
  /** For clients that go from one session to the next: their place on that proxy, and the authority that they trust. */
  readonly lasting?: { readonly address: ProxyAddress; readonly authority: Authority };
  /** Whether the run started the server at this endpoint itself. */
  readonly isOwnServer?: HostPattern;
  /** Called as each call ends. */
  onProgress?(progress: Progress): void;
  onWarning?(message: string): void;
}

/** Begins to take the session's calls, until the result is closed. */
export async function listen(runtime: Runtime, session: Session, host: SessionHost = {}): Promise<ProxyAccess> {
  const { servers, untouched, mayBeOwn } = session;
  const isOwn = (endpoint: Endpoint): boolean => (mayBeOwn?.(endpoint) ?? true) && !!host.isOwnServer?.(endpoint);
  const served: ServedSession = {
    responder: reportingProgress(session, host),
    upstream: servers.upstream,
    // A key that is kept on disk must never stand in for a real server, so only offline sessions share one.
    authority: host.lasting?.authority ?? (await (servers.offline ? cachedAuthority(runtime.cache) : newAuthority())),
    exemption: (endpoint) => (isOwn(endpoint) ? "own" : untouched(endpoint) ? "passthrough" : undefined),
    untouched,
    knows: (endpoint) => session.knows?.(endpoint) ?? false,
    hasScopes: session.scopes !== undefined,
    addressNames: new AddressNames(),
    rejections: new Set(),
    debuggerPorts: new Set(),
    doors: new Set(),
    clients: host.clients,
    hasOpenPort: host.hasOpenPort,
    localSockets: host.localSockets,
    commands: host.commands,
    isOwnClient: host.isOwnClient,
    onWarning: withoutRepeats((message) => host.onWarning?.(message)),
    onError: (error) => host.onWarning?.(`a connection was dropped: ${messageOf(error)}`),
  };
  if (host.proxy) return host.proxy.serve(served, host.lasting?.address);
  const proxy = await ProxyServer.start(runtime);
  try {
    return { ...(await proxy.serve(served)), close: () => proxy.close() };
  } catch (error) {
    await proxy.close();
    throw error;
  }
}

function reportingProgress({ responder, expectedCalls: total }: Session, { onProgress }: SessionHost): Responder {
  let done = 0;
  return {
    connect: (attempt) => responder.connect(attempt),
    lookup: (host, resolve) => responder.lookup(host, resolve),
    bypass: (endpoint, reason, process) => responder.bypass(endpoint, reason, process),
    datagram: (endpoint, sender) => responder.datagram(endpoint, sender),
    async respond(exchange): Promise<void> {
      await responder.respond(exchange);
      onProgress?.({ phase: "running", done: ++done, total });
    },
  };
}
