import type { Codecs } from "../../../model/codecs.ts";
import type { Part, Responder } from "../../../model/exchange.ts";
import { headerValue, type RequestHead } from "../../../model/http.ts";
import { Http1Parser } from "../../../wire/http1-parser.ts";
import type { Peer } from "../../../wire/peer.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { ownerOf } from "./call-owner.ts";
import { Http1Channel } from "./http1-channel.ts";
import { turnAway } from "./own-answer.ts";
import { requestUrl } from "./request-url.ts";
import { ServerLink } from "./server-link.ts";

export interface ArrivedRequest {
  /** Its `url` is the request target as written. */
  readonly head: RequestHead;
  readonly parts: readonly Part[];
  readonly channel: Http1Channel;
}

/** Serves the requests in a tunnel. */
export async function serveHttp1(program: Peer, route: Route, serving: Serving): Promise<void> {
  const link = new ServerLink(program, route, serving.codecs);
  for await (const arrived of requestsOn(program, serving.codecs)) {
    const { head, responder } = ownerOf(arrived.head, serving);
    const request = { ...head, ...requestUrl(route, headerValue(head.headers, "host"), head.url) };
    await answerRequest(responder, request, head.url, arrived, link);
  }
  link.close();
}

/** Each request in turn, for as long as the connection can carry another. One that can't be read is turned away. */
export async function* requestsOn(program: Peer, codecs: Codecs): AsyncGenerator<ArrivedRequest> {
  let parser = new Http1Parser();
  for (await program.ready(); program.hasInput; await program.ready()) {
    const parts = parser.feed(program.take());
    program.unread(parser.leftover);
    const [head, last] = [parser.request, parts.at(-1)];
    if (last?.kind === "failure") return turnAway(program, 400, "Bad Request", last.message);
    if (head) {
      const channel = Http1Channel.fromProgram(program, head, codecs, parser, parts);
      yield { head, parts, channel };
      if (!channel.reusable) return;
      parser = new Http1Parser();
    }
  }
  program.end();
}

/** `target` is the request target for a server that is reached directly. */
export async function answerRequest(
  responder: Pick<Responder, "respond">,
  request: RequestHead,
  target: string,
  { parts: arrived, channel: program }: ArrivedRequest,
  link: ServerLink,
): Promise<void> {
  link.answering = program.finished;
  await responder.respond({ request, arrived, program, forward: (parts) => link.forward(request, target, parts) });
  // The rest of an upload that was answered early.
  while ((await program.read()).length > 0);
}
