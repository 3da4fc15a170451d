import { type Endpoint, formatOrigin, parseEndpoint, type SplitUrl, splitUrl } from "../model/address.ts";
import { relay } from "../model/channels.ts";
import type { Codecs } from "../model/codecs.ts";
import type { Exchange } from "../model/exchange.ts";
import { headerValue, type RequestHead, withoutHeaders } from "../model/http.ts";
import { ownerOf, scopeNamedIn } from "../protocols/http/serve/call-owner.ts";
import { answerRequest, requestsOn } from "../protocols/http/serve/http1-server.ts";
import { answerAndClose, turnAway } from "../protocols/http/serve/own-answer.ts";
import { ServerLink } from "../protocols/http/serve/server-link.ts";
import type { Peer } from "../wire/peer.ts";
import type { ConnectionContext } from "./connection-context.ts";
import { answererFor } from "./questions.ts";
import { routeTo, servingFor } from "./route.ts";
import { serveTunnel } from "./tunnel/serve-tunnel.ts";

const UNTOUCHED = {
  respond: ({ program, arrived, forward }: Exchange): Promise<void> => relay(program, forward(arrived)),
};

/** Where a connection's latest plain request went. The next one uses the same link if it goes there too. */
interface LatestOrigin {
  readonly origin: string;
  readonly context: ConnectionContext;
  readonly link: ServerLink;
  readonly exempt: boolean;
}

/**
 * Serves a connection that speaks to us as a proxy: plain requests with whole URLs, a CONNECT, or a question from a
 * shim or the gate.
 * `admit` finds the session of a request by its credential.
 */
export async function serveFrontDoor(
  program: Peer,
  codecs: Codecs,
  admit: (head: RequestHead) => ConnectionContext | undefined,
): Promise<void> {
  let current: LatestOrigin | undefined;
  try {
    for await (const arrived of requestsOn(program, codecs)) {
      const context = admit(arrived.head);
      if (!context) {
        const challenge = ["Proxy-Authenticate", 'Basic realm="codeinstances"'] as const;
        return turnAway(program, 407, "Proxy Authentication Required", "this proxy serves one run only", [challenge]);
      }
      const { head, responder } = ownerOf(arrived.head, servingFor(context));
      const endpoint = head.method === "CONNECT" ? endpointIn(head.url) : undefined;
      const fromShim = headerValue(head.headers, "codeinstances-shim") !== undefined;
      const connection = headerValue(head.headers, "codeinstances-connection");
      const isMissing = headerValue(head.headers, "codeinstances-missing") !== undefined;
      if (endpoint && isMissing && !context.session.knows(endpoint))
        return answerAndClose(program, 502, "Bad Gateway", [["Codeinstances-Failure", "missing"]], "");
      const sender = { connection, scope: scopeNamedIn(arrived.head) };
      if (endpoint) return await serveTunnel({ program, endpoint, fromShim, connection }, { ...context, sender });
      if (head.method === "CONNECT") return turnAway(program, 400, "Bad Request", "CONNECT needs HOST:PORT");
      const answer = answererFor(head.url, context);
      if (answer) return await answer(program, head.url, context);
      const url = urlOf(head);
      if (!url || (url.scheme !== "http" && url.scheme !== "https")) {
        return turnAway(program, 400, "Bad Request", "a proxy request needs an http:// or https:// URL");
      }
      const origin = formatOrigin(url.scheme, url);
      if (current?.origin !== origin || current.context !== context) {
        current?.link.close();
        const { session } = context;
        const reason = session.exemption(url);
        const serverName = url.scheme === "https" ? url.host : undefined;
        const route = routeTo({ endpoint: url, serverName, server: undefined, direct: reason === "own" }, context);
        const link = new ServerLink(program, route, codecs);
        current = { origin, context, link, exempt: reason !== undefined && session.responder.bypass(url, reason) };
      }
      const headers = withoutHeaders(head.headers, "proxy-authorization", "proxy-connection");
      const target = asksAboutServer(head) ? "*" : url.target;
      const request = { ...head, url: origin + (target === "*" ? "/*" : target), headers };
      await answerRequest(current.exempt ? UNTOUCHED : responder, request, target, arrived, current.link);
    }
  } finally {
    current?.link.close();
  }
}

/** A Unix socket's path is percent-encoded. */
function endpointIn(target: string): Endpoint | undefined {
  return parseEndpoint(target.startsWith("unix:") ? (new URLSearchParams(`to=${target}`).get("to") ?? "") : target);
}

function urlOf({ url, headers }: RequestHead): SplitUrl | undefined {
  // curl sends a proxy the asterisk itself.
  return splitUrl(url === "*" ? `http://${headerValue(headers, "host") ?? ""}` : url.replace(/^ws(s?):/i, "http$1:"));
}

/** A proxy is sent `OPTIONS *` as a URL with no path (RFC 9112, section 3.2.4). */
function asksAboutServer({ method, url }: RequestHead): boolean {
  return url === "*" || (method === "OPTIONS" && /^\w+:\/\/[^/?#]*$/.test(url));
}
