import type { Channel, Part } from "./exchange.ts";
import type { Failure } from "./failure.ts";
import { type Header, headerValue, type RequestHead } from "./http.ts";

/** The bytes under a session. No method rejects. */
export interface Http2Transport {
  /** The next bytes, or how the input ended. */
  read(): Promise<Uint8Array | Failure>;
  write(bytes: Uint8Array): Promise<void>;
  end(like?: Failure): void;
}

export interface Http2Head {
  readonly method: string;
  readonly scheme: string;
  readonly authority: string | undefined;
  /** The path and query. */
  readonly target: string;
  /** Without the pseudo-headers. */
  readonly headers: readonly Header[];
}

export interface Http2Request {
  /** Of its stream. */
  readonly id: number | undefined;
  readonly head: Http2Head;
  readonly arrived: readonly Part[];
  readonly channel: Channel;
}

export interface Http2Session {
  /** Resolves, once the connection is over, with how it ended. */
  readonly ended: Promise<Failure>;
  /** Resolves with the error code of the peer's GOAWAY, if it sends one. */
  readonly leaving: Promise<number>;
  /** Tells the peer to open no more streams. */
  goAway(code: number): void;
  /** Ends the connection the way another one ended, once its streams are done. */
  end(like: Failure): void;
}

export interface Http2Client extends Http2Session {
  request(head: Http2Head, parts: readonly Part[]): Channel;
}

export interface Http2 {
  serve(transport: Http2Transport, onRequest: (request: Http2Request) => void): Http2Session;
  connect(transport: Http2Transport, origin: string): Http2Client;
}

/** gRPC proper. gRPC-Web keeps its status in the body, and runs over any HTTP version. */
export function isGrpc({ version, headers }: RequestHead): boolean {
  return version === "2" && /^application\/grpc($|[+;])/i.test(headerValue(headers, "content-type") ?? "");
}
