import type { Endpoint } from "./address.ts";
import type { CallHead } from "./call-head.ts";
import type { BypassReason } from "./events.ts";
import type { Failure } from "./failure.ts";
import { type Header, isInterim, type ResponseHead } from "./http.ts";
import type { Message } from "./websocket.ts";

export interface ResponsePart extends ResponseHead {
  readonly kind: "response";
}

export interface DataPart {
  readonly kind: "data";
  readonly bytes: Uint8Array;
  /** How many bytes of the sender's chunk are still to come. */
  readonly rest?: number;
  /** Set on a WebSocket: the messages that these bytes complete. */
  readonly messages?: readonly Message[];
  /** Earlier parts have already carried these bytes to the other end, as a WebSocket message that proved unreadable. */
  readonly passed?: boolean;
  /** These bytes only invite the rest of the request, like an interim response. */
  readonly isInterim?: boolean;
  /** From here on the call only carries other calls, as an MCP server's command does, and nobody waits for its end. */
  readonly carriesCalls?: boolean;
}

/** A WebSocket message for the program, where there are no bytes from a server to pass on. */
export interface MessagePart extends Message {
  readonly kind: "message";
}

export interface EndPart {
  readonly kind: "end";
  readonly trailers?: readonly Header[];
}

export interface FailurePart extends Failure {
  readonly kind: "failure";
}

/** One step of a call, however it travels. Only HTTP has `response` and `message` parts. */
export type Part = ResponsePart | DataPart | MessagePart | EndPart | FailurePart;

/** For a part from a server: whether the answer proper has begun with it, or the call has failed. */
export function beginsAnswer(part: Part): boolean {
  return part.kind === "response" ? !isInterim(part.status) : part.kind !== "data" || !part.isInterim;
}

/** An answer that the user made up: a response, or a connection that breaks. */
export type GivenAnswer =
  | { readonly status: number; readonly headers: readonly Header[]; readonly body: Uint8Array }
  | { readonly error: string };

/**
 * One end of a call. Parts that arrive together travel together, so a small message costs one read and one write.
 * Neither method rejects: a broken connection is read as a `failure`, and writing a `failure` breaks it.
 */
export interface Channel {
  /** After `end`, waits to see whether the peer leaves. Gives no parts once the call is over. One reader at a time. */
  read(): Promise<readonly Part[]>;
  /** Resolves when there is room for more. */
  write(parts: readonly Part[]): Promise<void>;
}

/** What is known of the request, job or process that made a call. */
export interface Sender {
  /** The id that a shim gave in the call itself. */
  readonly scope?: string | undefined;
  /** Whose the call is if no shim says otherwise: the one who started the server that it goes to. */
  readonly starter?: string | undefined;
  /** The name that a shim gave to the call's connection. */
  readonly connection?: string | undefined;
  /** The server's own name for the connection, which tells apart those to which a shim gave the same name. */
  readonly serversName?: string | undefined;
  /** Where several calls can be under way on a connection: how many bytes were sent on it before this one, or its HTTP/2 stream. */
  readonly offset?: number | undefined;
}

/** A call that is under way. */
export interface Exchange<Head extends CallHead = CallHead> {
  readonly request: Head;
  /** What arrived along with the head: often the whole body. The rest is read from `program`. */
  readonly arrived: readonly Part[];
  readonly program: Channel;
  /** Set if the gate caught the connection: who made it, such as `ruby (pid 4121)`. */
  readonly process?: string | undefined;
  /** What is known of the request or job that made the call. */
  readonly sender?: Sender | undefined;
  /**
   * Asked before a fork sends the call to the real server. Says why that would do harm, as when it would commit half a
   * transaction. The call is then refused.
   */
  objection?(): string | undefined;
  /**
   * Set for a call in which the server goes on giving news, such as a subscription. A fork that has replayed its
   * beginning asks for the rest from the real server. Resolves once that server is listening.
   */
  readonly resume?: (() => Promise<Channel>) | undefined;
  /**
   * For a call that proves to be a lasting one only as it goes on: whether `resume` could take over just now. It is then
   * called only to take over. Without this, it can as soon as the answer has begun.
   */
  isResumable?(): boolean;
  /** The call waits for what other calls do, as a pop from an empty queue does. If it is still waiting at a fork point, it goes live. */
  readonly mayBlock?: boolean;
  /** For a call that has proved to be a lasting one: resolves when the program begins to close it. */
  closing?(): Promise<void> | undefined;
  /** Whether the call may change files on this machine, as a command may. A workspace then keeps those changes with it. */
  changesFiles?(): boolean;
  /** Starts the same request to the real server, with these parts. */
  forward(parts: readonly Part[]): Channel;
}

/** How an `Attempt` to connect turned out. */
export interface Outcome {
  readonly failure?: Failure;
  /** The application protocol to agree on in a TLS handshake. */
  readonly protocol?: string;
  /** The endpoint is known not to speak first, so a silent connection is only idle. */
  readonly mayIdle?: boolean;
  /** The server goes on without the encryption that was asked for. Only a real server's agreeing makes this false. */
  readonly isDeclined?: boolean;
  /** The session is a fork in which calls to this endpoint go live, now or later. */
  readonly mayGoLive?: boolean;
}

/** A step of connecting, before any request can be seen. */
export interface Attempt {
  readonly endpoint: Endpoint;
  /** `request`: the program asks, inside its protocol, whether the server will speak TLS. */
  readonly layer: "tcp" | "request" | "tls";
  /** The application protocols that the program offers in its TLS handshake. */
  readonly offered: readonly string[];
  /** As in an `Exchange`. */
  readonly process?: string | undefined;
  readonly sender?: Sender | undefined;
  /** Resolves if the program gives up. */
  readonly left: Promise<void>;
  /** Takes the same step towards the real server. */
  dial(): Promise<Outcome>;
}

/** Decides what the program is told. The proxy asks it, and doesn't know whether answers are live or recorded. */
export interface Responder {
  connect(attempt: Attempt): Promise<Outcome>;
  /** Resolves when the response has been written, or the call has failed. */
  respond(exchange: Exchange): Promise<void>;
  /** The addresses of a name. `resolve` asks the real network. */
  lookup(host: string, resolve: () => Promise<string[]>): Promise<readonly string[]>;
  /** Told of a connection that can't be recorded. Returns whether it may go through untouched. */
  bypass(endpoint: Endpoint, reason: BypassReason, process?: string): boolean;
  /** Whether UDP may go to an endpoint outside the run. `sender` is undefined as long as nothing has been sent. */
  datagram(endpoint: Endpoint, sender: string | undefined): boolean;
}

/** Adds to what each call says of its sender. */
export function fromSender(responder: Pick<Responder, "respond">, sender: Sender): Pick<Responder, "respond"> {
  return { respond: (exchange) => responder.respond({ ...exchange, sender: { ...sender, ...exchange.sender } }) };
}
