import { formatEndpoint, formatOrigin, isUnixSocket, splitUrl } from "../../../model/address.ts";
import { failedChannel, pendingChannel } from "../../../model/channels.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { failureOf, NetworkError } from "../../../model/failure.ts";
import { headerValue, type RequestHead } from "../../../model/http.ts";
import type { Http2Client, Http2Head, Http2Request } from "../../../model/http2.ts";
import type { Peer } from "../../../wire/peer.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { ownerOf } from "./call-owner.ts";
import { http2Transport } from "./http2-transport.ts";
import { requestUrl } from "./request-url.ts";

/**
 * Serves an HTTP/2 connection, each stream as one exchange, until it is over. It pairs with one connection to the
 * server, and each of the two ends the way the other did.
 */
export async function serveHttp2(program: Peer, route: Route, serving: Serving): Promise<void> {
  const http2 = await serving.http2();
  const answering = new Set<Promise<void>>();
  const faults: unknown[] = [];
  const session = http2.serve(http2Transport(program), (request) => {
    const answered = answer(request)
      .catch((error: unknown) => {
        faults.push(error);
        return request.channel.write([{ kind: "failure", ...failureOf(error) }]);
      })
      .then(() => void answering.delete(answered));
    answering.add(answered);
  });
  const server = route.server && pair(route.server);
  let dialled: Promise<Http2Client> | undefined;

  function pair(peer: Peer): Http2Client {
    const client = http2.connect(
      http2Transport(peer),
      formatOrigin(
        route.secure ? "https" : "http",
        isUnixSocket(route.endpoint) ? { host: "localhost", port: 80 } : route.endpoint,
      ),
    );
    void client.leaving.then((code) => session.goAway(code));
    void client.ended.then((like) => session.end(like));
    void session.ended.then((like) => client.end(like));
    return client;
  }

  function forward(head: Http2Head, parts: readonly Part[]): Channel {
    if (server) return server.request(head, parts);
    dialled ??= dialHttp2(route).then(pair);
    return pendingChannel(
      dialled.then(
        (client) => client.request(head, parts),
        (error: unknown) => failedChannel(failureOf(error)),
      ),
    );
  }

  async function answer({ head: sent, arrived, channel, id }: Http2Request): Promise<void> {
    const { head, responder } = ownerOf(sent, serving);
    const request = requestOf(head, route);
    await responder.respond({
      request,
      arrived,
      program: channel,
      sender: { offset: id },
      forward: (parts) => forward(head, parts),
    });
    // The rest of an upload that was answered early.
    while ((await channel.read()).length > 0);
  }

  await session.ended;
  await Promise.all(answering);
  if (faults.length > 0) throw faults[0];
}

function requestOf({ method, authority, target, headers }: Http2Head, route: Route): RequestHead {
  const { url, via } = requestUrl(route, authority ?? headerValue(headers, "host"), target);
  const implied = authority === undefined || authority === splitUrl(url)?.authority;
  return { method, url, via, version: "2", headers: implied ? headers : [[":authority", authority], ...headers] };
}

async function dialHttp2({ endpoint, secure, dial }: Route): Promise<Peer> {
  const server = await dial(["h2"]);
  if (!secure || server.connection.protocol === "h2") return server;
  server.end();
  throw new NetworkError("protocol", `${formatEndpoint(endpoint)} doesn't speak HTTP/2`);
}
