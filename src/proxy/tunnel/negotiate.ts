import type { Outcome } from "../../model/exchange.ts";
import { NetworkError } from "../../model/failure.ts";
import type { EncryptionRequest, Negotiation } from "../../protocols/negotiation.ts";
import type { WireFormat } from "../../protocols/wire-format.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { RESET, settled, type Tunnel } from "./tunnel.ts";

export interface Negotiated {
  readonly tunnel: Tunnel;
  /** Its way to the server repeats an agreed request. */
  readonly context: ConnectionContext;
  /** The server's answer leads to nothing that we can read. It is still unread, for the program to be given. */
  readonly isUnreadable: boolean;
}

/** Answers a request to encrypt as the server does, or did. Undefined if the connection failed. */
export async function negotiate(
  tunnel: Tunnel,
  format: WireFormat & { readonly negotiation: Negotiation },
  { size, isForTls }: EncryptionRequest,
  context: ConnectionContext,
): Promise<Negotiated | undefined> {
  const { program, endpoint } = tunnel;
  const { upstream, session, signal } = context;
  const { agreeing, declining } = format.negotiation;
  const input = program.take();
  const request = input.subarray(0, size);
  program.unread(input.subarray(size));
  let { server } = tunnel;
  let isUnreadable = false;

  async function answerOf(peer: Peer): Promise<number | undefined> {
    void peer.write(request);
    await peer.ready();
    if (peer.hasInput) return peer.peek()[0];
    throw new NetworkError(peer.ending?.reason ?? "closed", "the server left when it was asked for encryption");
  }

  async function askServer(): Promise<Outcome> {
    server ??= await upstream.tunnel(endpoint, signal);
    const answer = await answerOf(server);
    // Bytes behind the answer were sent before any encryption. Clients take those for an attack, and must see them.
    isUnreadable = server.peek().length > 1 || !(answer === declining || (isForTls && answer === agreeing));
    if (!isUnreadable) server.take();
    return { isDeclined: answer === declining };
  }

  async function askAgain(peer: Peer): Promise<void> {
    if ((await answerOf(peer)) === agreeing && peer.take().length === 1) return;
    peer.end();
    throw new NetworkError("tls", "the server doesn't agree to TLS any more");
  }

  const offered = isForTls && format.alpn ? [format.alpn] : [];
  const dial = (): Promise<Outcome> => settled(askServer);
  const outcome = await session.responder.connect({
    endpoint,
    layer: "request",
    offered,
    left: program.left(),
    dial,
    sender: context.sender,
  });
  if (outcome.failure) {
    server?.end();
    program.end(outcome.failure.reason === "closed" ? outcome.failure : RESET);
    return undefined;
  }
  const next = { ...tunnel, server, mayIdle: true };
  if (isUnreadable) return { tunnel: next, context, isUnreadable };
  const isAgreed = isForTls && !outcome.isDeclined;
  void program.write(Uint8Array.of(isAgreed ? agreeing : declining));
  if (!isAgreed) return { tunnel: next, context, isUnreadable };
  return {
    // Where the recording gave the answer, a server that has been dialled hasn't been asked.
    tunnel: { ...next, agreedFor: format, server: outcome.isDeclined === false ? server : undefined },
    context: { ...context, upstream: upstream.with({ prelude: askAgain }) },
    isUnreadable,
  };
}
