import { type Endpoint, parseEndpoint } from "../model/address.ts";
import type { Channel, Part } from "../model/exchange.ts";
import { failureOf } from "../model/failure.ts";
import { type Header, headerValue, withoutHeaders } from "../model/http.ts";
import type { Connection, Network } from "../model/network.ts";
import { type HttpCall, requestPieces, sizeOf } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { within } from "../model/waiting.ts";
import { Http1Channel } from "../protocols/http/serve/http1-channel.ts";
import { http2Transport } from "../protocols/http/serve/http2-transport.ts";
import { Peer } from "../wire/peer.ts";

export interface Sending {
  /** These take the place of the recorded ones with their names. */
  readonly headers: readonly Header[];
  /** Aborting it hangs up. */
  readonly signal: AbortSignal;
}

const RETRY_MS = 20;

/** Sends a served request to the program again, and reads the answer to its end. The shim reports what that is. */
export async function sendAgain(
  { network, codecs }: Runtime,
  served: HttpCall,
  { at, tls = served.request.url.startsWith("https:") }: { readonly at: string; readonly tls?: boolean | undefined },
  { headers: given, signal }: Sending,
): Promise<void> {
  const { method, url, version } = served.request;
  const endpoint = parseEndpoint(at.startsWith("/") ? `unix:${at}` : `127.0.0.1:${at}`);
  if (!endpoint) throw new TypeError(`the program listens at ${at}, which is no port or path`);
  const plain = await connectOnceListening(network, endpoint, signal);
  const protocols = [version === "2" ? "h2" : "http/1.1"];
  const tolerant = { serverName: "localhost", protocols, tolerates: "issuer" } as const;
  const peer = new Peer(tls ? await plain.startTls({ ...tolerant, roots: network.systemRoots() }) : plain);
  signal.addEventListener("abort", () => peer.end());
  const [, scheme = "http", authority, target = "/"] = /^(\w+):\/\/([^/]*)(.*)$/s.exec(url) ?? [];
  const headers = headersFor(served, given);
  const channel =
    version === "2"
      ? (await network.http2())
          .connect(http2Transport(peer), `${scheme}://${authority}`)
          .request({ method, scheme, authority, target, headers: withoutHeaders(headers, "host") }, [])
      : Http1Channel.toServer(peer, { method, url: target, version, headers }, codecs, []);
  await Promise.all([sendBody(served, channel), readAnswer(channel)]);
  peer.end();
}

/** A server may take its port long before it is ready. */
async function connectOnceListening(network: Network, endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
  for (;;) {
    try {
      return await network.connect(endpoint, signal);
    } catch (error) {
      if (signal.aborted || failureOf(error).reason !== "refused") throw error;
      await within(RETRY_MS, new Promise(() => {}));
    }
  }
}

/** Placeholders change a body's length, and a server may have left part of the body unread. */
function headersFor(served: HttpCall, given: readonly Header[]): Header[] {
  const size = String(sizeOf(requestPieces(served)));
  const recorded = withoutHeaders(served.request.headers, ...given.map(([name]) => name.toLowerCase()));
  const isFramed = ["content-length", "transfer-encoding"].some((name) => headerValue(recorded, name) !== undefined);
  return [
    ...recorded
      .filter(([name]) => !name.startsWith(":"))
      .map(([name, value]): Header => [name, name.toLowerCase() === "content-length" ? size : value]),
    ...(isFramed || size === "0" ? [] : [["content-length", size] as const]),
    ...given,
  ];
}

async function sendBody(served: HttpCall, channel: Channel): Promise<void> {
  for (const piece of requestPieces(served)) await channel.write([{ kind: "data", bytes: piece.read() }]);
  await channel.write([{ kind: "end" }]);
}

async function readAnswer(channel: Channel): Promise<void> {
  const isLast = ({ kind }: Part): boolean => kind === "end" || kind === "failure";
  let parts: readonly Part[];
  do parts = await channel.read();
  while (parts.length > 0 && !parts.some(isLast));
}
