import { isUnixSocket } from "../../model/address.ts";
import type { Outcome } from "../../model/exchange.ts";
import { failureOf } from "../../model/failure.ts";
import type { ClientHello } from "../../wire/client-hello.ts";
import { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { untrustedAuthority } from "../new-authority.ts";
import { letProgramJudge } from "./program-judges.ts";
import { hasRejectedUs, noteFailedHandshake } from "./rejections.ts";
import { wireFormats } from "./sniff.ts";
import { splice } from "./splice.ts";
import { RESET, settled, type Tunnel } from "./tunnel.ts";

/** Mail, directories, queues and databases, whose clients start with TLS and name no protocol in it. */
const OTHER_TLS_PORTS = [465, 636, 853, 990, 993, 995, 5671, 6380, 6697, 8883, 9093, 27017];

/** Whether what is inside this TLS may be calls that we can keep. TLS inside TLS is left alone. */
export function mayCarryCalls({ endpoint, serverName }: Tunnel, { protocols }: ClientHello): boolean {
  if (serverName) return false;
  if (protocols.length === 0) return !OTHER_TLS_PORTS.includes(endpoint.port);
  // HTTP/1.0 has a name of its own, and is read as HTTP/1.1 is.
  return protocols.some((protocol) => isKnown(protocol) || protocol.startsWith("http/1."));
}

/**
 * Shakes hands with the server, if the session wants that, and then with the program in the server's name. Gives the
 * tunnel inside, or undefined once the connection has been dealt with in another way.
 */
export async function interceptTls(
  tunnel: Tunnel,
  hello: ClientHello,
  context: ConnectionContext,
): Promise<Tunnel | undefined> {
  const { program, endpoint } = tunnel;
  const { upstream, session, signal } = context;
  if (hasRejectedUs(session, endpoint, hello) && session.responder.bypass(endpoint, "after-rejection")) {
    await leaveUntouched(tunnel, context);
    return undefined;
  }
  const offered = hello.protocols.filter(isKnown);
  const serverName = hello.serverName ?? (isUnixSocket(endpoint) ? "localhost" : endpoint.host);
  // Asked for now, so that it is made while the server's handshake is under way.
  const identity = session.authority.identityFor(serverName);
  let { server } = tunnel;
  /** Set while the program is speaking to a server that we couldn't. */
  let judging: Promise<void> | undefined;

  async function secureServer(): Promise<Outcome> {
    const plain = server ?? (await upstream.tunnel(endpoint, signal));
    try {
      server = await upstream.secure(plain, serverName, offered);
      return { protocol: server.connection.protocol };
    } catch (error) {
      const { reason, message } = failureOf(error);
      // A broken connection says nothing about trust, and a second try would hide it from the program.
      if (reason === "reset" || reason === "closed") return { failure: { reason: "tls", message } };
      const { accepted, finished } = letProgramJudge(program, endpoint, context);
      judging = finished;
      return (await accepted) ? {} : { failure: { reason: reason === "certificate" ? reason : "tls", message } };
    }
  }

  const left = new Promise<void>((resolve) => void program.left().then(() => judging ?? resolve()));
  const dial = (): Promise<Outcome> => settled(secureServer);
  const { failure, protocol } = await session.responder.connect({ endpoint, layer: "tls", offered, left, dial });
  if (judging) await judging;
  else if (failure && failure.reason !== "certificate") program.end(RESET);
  else {
    const shown = await (failure ? (await untrustedAuthority()).identityFor(serverName) : identity);
    try {
      const inside = new Peer(await program.connection.acceptTls(shown, protocol, program.take()));
      return { ...tunnel, program: inside, server, serverName };
    } catch (error) {
      if (!failure) noteFailedHandshake(session, endpoint, hello, failureOf(error));
      program.end(RESET);
    }
  }
  return undefined;
}

async function leaveUntouched(tunnel: Tunnel, { upstream, signal }: ConnectionContext): Promise<void> {
  const server = tunnel.server ?? (await upstream.tunnel(tunnel.endpoint, signal).catch(() => undefined));
  if (server) await splice(tunnel.program, server);
  else tunnel.program.end(RESET);
}

function isKnown(alpn: string): boolean {
  return wireFormats().some((format) => format.alpn === alpn);
}
