import { type Endpoint, formatEndpoint, isUnixSocket } from "../../model/address.ts";
import type { Flaw } from "../../model/client-policy.ts";
import type { Outcome } from "../../model/exchange.ts";
import { type Failure, failureOf } from "../../model/failure.ts";
import type { Identity } from "../../model/network.ts";
import type { ClientHello } from "../../wire/client-hello.ts";
import { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { untrustedAuthority } from "../new-authority.ts";
import { letProgramJudge } from "./program-judges.ts";
import { hasRejectedUs, noteFailedHandshake } from "./rejections.ts";
import { wireFormats } from "./sniff.ts";
import { splice } from "./splice.ts";
import { mayGoUntouched, RESET, settled, type Tunnel } from "./tunnel.ts";

/** Mail, directories, queues and databases, whose clients start with TLS and name no protocol in it. */
const OTHER_TLS_PORTS = [465, 636, 853, 990, 993, 995, 5671, 6380, 6697, 8883, 9093, 27017];
/** Redis asks for a client certificate unless it is told not to, so we go inside only where a shim says there is none. */
const REDIS_TLS_PORT = 6380;
/** The name in our certificate where the server's is for another name than the client asked for. */
const OTHER_NAME = "another-name.invalid";

const TURNED_DOWN: Failure = { reason: "certificate", message: "the program rejected the server's certificate" };

/** The tunnel inside TLS, and a context whose way to the server makes the same checks each time. */
export interface Intercepted {
  readonly tunnel: Tunnel;
  readonly context: ConnectionContext;
}

/** Whether what is inside this TLS may be calls that we can keep. TLS inside TLS is left alone. */
export function mayCarryCalls(
  { endpoint, serverName, agreedFor, client }: Tunnel,
  { protocols }: ClientHello,
): boolean {
  if (serverName) return false;
  if (agreedFor) return true;
  if (protocols.length === 0)
    return !OTHER_TLS_PORTS.includes(endpoint.port) || (endpoint.port === REDIS_TLS_PORT && client !== undefined);
  // HTTP/1.0 has a name of its own, and is read as HTTP/1.1 is.
  return protocols.some((protocol) => isKnown(protocol) || protocol.startsWith("http/1."));
}

/**
 * Shakes hands with the server, if the session wants that, and then with the program in the server's name. Undefined
 * once the connection has been dealt with in another way.
 */
export async function interceptTls(
  tunnel: Tunnel,
  hello: ClientHello,
  context: ConnectionContext,
): Promise<Intercepted | undefined> {
  const { program, endpoint, client = {} } = tunnel;
  const { session, signal } = context;
  const mayPass = mayGoUntouched(tunnel);
  if (mayPass && hasRejectedUs(session, endpoint, hello) && session.responder.bypass(endpoint, "after-rejection")) {
    await leaveUntouched(tunnel, context);
    return undefined;
  }
  const offered = hello.protocols.filter(isKnown);
  const serverName = hello.serverName ?? (isUnixSocket(endpoint) ? "localhost" : endpoint.host);
  // Asked for now, so that it is made while the server's handshake is under way.
  const identity = session.authority.identityFor(serverName);
  const upstream = context.upstream.with({ client });
  let server: Peer | undefined;
  let inside: Peer | undefined;
  /** Set while the program is speaking to a server that we couldn't, or is judging a flawed certificate. */
  let judging: Promise<unknown> | undefined;

  async function accept(shown: Identity, protocol: string | undefined): Promise<Peer> {
    return new Peer(await program.connection.acceptTls(shown, protocol, program.take()));
  }

  /** Ours has the same flaw as the server's, so that the program accepts it only if it would have accepted that. */
  async function showFlawed(flaw: Flaw, secured: Peer): Promise<boolean> {
    const authority = flaw === "issuer" ? await untrustedAuthority() : session.authority;
    const shown = await authority.identityFor(flaw === "name" ? OTHER_NAME : serverName);
    const peer = await accept(shown, secured.connection.protocol).catch(() => undefined);
    // Some clients check the name after the handshake, and leave without a word.
    if (peer) await Promise.race([peer.ready(), secured.ready()]);
    if (peer && (peer.hasInput || !peer.ending)) inside = peer;
    else for (const side of [peer ?? program, secured]) side.end();
    return inside !== undefined;
  }

  async function secureServer(): Promise<Outcome> {
    const plain = tunnel.server ?? (await upstream.tunnel(endpoint, signal));
    try {
      server = await upstream.secure(plain, serverName, offered);
    } catch (error) {
      const { reason, message } = failureOf(error);
      const failure = { reason: reason === "certificate" ? reason : "tls", message } as const;
      // A broken connection says nothing about trust, and a second try would hide it from the program.
      if (reason === "reset" || reason === "closed" || !mayPass) return { failure };
      const { accepted, finished } = letProgramJudge(program, endpoint, context);
      judging = finished;
      return (await accepted) ? {} : { failure };
    }
    void warnIfTurnedAway(server, endpoint, context);
    const { flaw, protocol } = server.connection;
    if (flaw) judging = showFlawed(flaw, server);
    return !flaw || (await judging) ? { protocol } : { failure: TURNED_DOWN };
  }

  const left = new Promise<void>((resolve) => void program.left().then(() => judging ?? resolve()));
  const dial = (): Promise<Outcome> => settled(secureServer);
  const { failure, protocol } = await session.responder.connect({
    endpoint,
    layer: "tls",
    offered,
    left,
    dial,
    sender: context.sender,
  });
  if (judging) await judging;
  else if (failure && failure.reason !== "certificate") program.end(RESET);
  else {
    const shown = await (failure ? (await untrustedAuthority()).identityFor(serverName) : identity);
    try {
      inside = await accept(shown, protocol);
    } catch (error) {
      if (!failure) noteFailedHandshake(session, endpoint, hello, failureOf(error));
      program.end(RESET);
    }
  }
  if (!inside) return undefined;
  // A later connection, as a fork's, can't be put to the program. It may have only the flaws that are known to pass.
  const proven = client.isGuess ? { ...client, tolerates: server?.connection.flaw } : client;
  return {
    tunnel: { ...tunnel, program: inside, server, serverName },
    context: { ...context, upstream: upstream.with({ client: proven, protocols: offered }) },
  };
}

/** In TLS 1.3, a server says that it needs a client's certificate only after the handshake. */
async function warnIfTurnedAway(server: Peer, endpoint: Endpoint, { session }: ConnectionContext): Promise<void> {
  await server.ready();
  if (!/certificate.?required/i.test(server.ending?.message ?? "")) return;
  const name = formatEndpoint(endpoint);
  session.onWarning(`${name} demands a client's certificate, which we can't show; give --passthrough ${name}`);
}

async function leaveUntouched(tunnel: Tunnel, { upstream, signal }: ConnectionContext): Promise<void> {
  const server = tunnel.server ?? (await upstream.tunnel(tunnel.endpoint, signal).catch(() => undefined));
  if (server) await splice(tunnel.program, server);
  else tunnel.program.end(RESET);
}

function isKnown(alpn: string): boolean {
  return wireFormats().some((format) => format.alpn === alpn);
}
