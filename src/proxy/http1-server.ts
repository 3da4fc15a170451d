import { concatBytes, encodeUtf8 } from "../model/bytes.ts";
import type { Exchange, Part, Responder } from "../model/exchange.ts";
import type { Header, RequestHead } from "../model/http.ts";
import { encodeResponseHead } from "../wire/http1-encoder.ts";
import { Http1Parser } from "../wire/http1-parser.ts";
import { Http1Channel } from "./http1-channel.ts";
import type { Peer } from "./peer.ts";

export interface ArrivedRequest {
  /** Its `url` is the request target as written. */
  readonly head: RequestHead;
  readonly parts: readonly Part[];
  readonly channel: Http1Channel;
}

/** The next request on a connection. Undefined once the connection has been ended, for want of a good one. */
export async function readRequest(program: Peer): Promise<ArrivedRequest | undefined> {
  const parser = new Http1Parser();
  for (await program.ready(); program.hasInput; await program.ready()) {
    const parts = parser.feed(program.take());
    program.unread(parser.leftover);
    const head = parser.request;
    if (head) return { head, parts, channel: Http1Channel.fromProgram(program, head, parser, parts) };
    if (parts[0]?.kind === "failure") {
      turnAway(program, 400, "Bad Request", parts[0].message);
      return undefined;
    }
  }
  program.end();
  return undefined;
}

/** Has the responder answer. Returns whether the connection can carry another request. */
export async function answerRequest(
  responder: Responder,
  request: RequestHead,
  { parts, channel: program }: ArrivedRequest,
  forward: Exchange["forward"],
): Promise<boolean> {
  await responder.respond({ request, arrived: parts, program, forward });
  // The rest of an upload that was answered early.
  while ((await program.read()).length > 0);
  return program.reusable;
}

/** The proxy's own answer to something that it won't pass on. */
export function turnAway(program: Peer, status: number, reason: string, why: string, extra: Header[] = []): void {
  const body = encodeUtf8(`codeinstances: ${why}\n`);
  const headers: Header[] = [
    ["Content-Type", "text/plain; charset=utf-8"],
    ["Content-Length", String(body.length)],
    ["Connection", "close"],
    ...extra,
  ];
  void program.write(concatBytes([encodeResponseHead({ status, reason, version: "1.1", headers }), body]));
  program.end();
}
