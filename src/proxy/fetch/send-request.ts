import type { Endpoint } from "../../model/address.ts";
import { concatBytes } from "../../model/bytes.ts";
import type { Channel, Part, ResponsePart } from "../../model/exchange.ts";
import { failureOf } from "../../model/failure.ts";
import { type Header, isInterim, type RequestHead, withoutHeaders } from "../../model/http.ts";
import type { Runtime } from "../../model/runtime.ts";
import { Http1Channel } from "../../protocols/http/serve/http1-channel.ts";
import { contentEncodings, decodeContent } from "../../wire/content-encoding.ts";
import { Peer } from "../../wire/peer.ts";

export interface Outgoing {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body: Uint8Array | undefined;
  readonly signal: AbortSignal;
}

interface ProxyAddress extends Pick<Runtime, "network" | "codecs"> {
  readonly endpoint: Endpoint;
  readonly authorization: string;
}

const BODILESS = [204, 205, 304];
const OUR_HEADERS = ["host", "content-length", "transfer-encoding", "connection", "proxy-authorization", "upgrade"];

/** One call on a connection of its own. Resolves once the response's head is there. */
export async function sendRequest(proxy: ProxyAddress, outgoing: Outgoing): Promise<Response> {
  const { url, method, body, signal } = outgoing;
  if (url.protocol !== "http:" && url.protocol !== "https:")
    throw new TypeError(`fetch failed: can't fetch ${url.protocol}`);
  const failed = (cause: unknown): unknown =>
    signal.aborted ? signal.reason : new TypeError(`fetch failed: ${failureOf(cause).message}`, { cause });
  const peer = new Peer(
    await proxy.network.connect(proxy.endpoint, signal).catch((error: unknown) => Promise.reject(failed(error))),
  );
  const parts: Part[] = [...(body?.length ? [{ kind: "data", bytes: body } as const] : []), { kind: "end" }];
  const channel = Http1Channel.toServer(peer, headOf(outgoing, proxy.authorization), proxy.codecs, parts);
  void channel.finished.then(() => peer.end());

  const incoming = partsOf(channel, failed);
  let head: ResponsePart | undefined;
  while (!head) {
    const { value: part } = await incoming.next();
    if (!part) throw failed(new Error("no response came"));
    if (part.kind === "response" && !isInterim(part.status)) head = part;
  }
  const { status, reason: statusText, headers } = head;
  if (status < 200 || status > 599) {
    peer.end();
    throw failed(new Error(`a Response can't have the status ${status}`));
  }
  const init = {
    status,
    statusText,
    headers: headers.flatMap(([name, value]): [string, string][] => (name ? [[name, value]] : [])),
  };
  const pieces = bodyOf(incoming, headers, proxy);
  if (method === "HEAD" || BODILESS.includes(status)) {
    for await (const _ of pieces);
    return new Response(null, init);
  }
  return new Response(
    streamOf(pieces, signal, () => peer.end()),
    init,
  );
}

/** Reads one piece ahead, so that a small body which nobody reads still frees its connection. An abort drops that piece. */
function streamOf(
  pieces: AsyncIterator<Uint8Array, undefined>,
  signal: AbortSignal,
  cancel: () => void,
): ReadableStream<Uint8Array> {
  function readAhead(): Promise<IteratorResult<Uint8Array, undefined>> {
    const piece = pieces.next();
    // The reader gets the failure when it comes to this piece.
    piece.catch(() => {});
    return piece;
  }
  let next = readAhead();
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    signal.throwIfAborted();
    const { done, value } = await next;
    if (done) return controller.close();
    controller.enqueue(value);
    next = readAhead();
  }
  return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
}

function headOf({ method, url, headers: given, body }: Outgoing, authorization: string): RequestHead {
  const length = body?.length ?? (["POST", "PUT", "PATCH"].includes(method) ? 0 : undefined);
  const defaults: Header[] = [
    ["accept", "*/*"],
    // An encoded body would have to be whole before it could be decoded.
    ["accept-encoding", "identity"],
    ["user-agent", "codeinstances"],
  ];
  const headers: Header[] = [
    ["host", url.host],
    ...withoutHeaders([...given], ...OUR_HEADERS),
    ...defaults.filter(([name]) => !given.has(name)),
    ...(length === undefined ? [] : [["content-length", String(length)] as const]),
    ["proxy-authorization", authorization],
  ];
  return { method, url: url.origin + url.pathname + url.search, version: "1.1", headers };
}

async function* partsOf(channel: Channel, failed: (cause: unknown) => unknown): AsyncGenerator<Part, undefined> {
  for (let parts = await channel.read(); parts.length > 0; parts = await channel.read()) {
    for (const part of parts) {
      if (part.kind === "failure") throw failed(new Error(part.message));
      if (part.kind === "end") return;
      yield part;
    }
  }
}

async function* bodyOf(
  parts: AsyncIterable<Part>,
  headers: readonly Header[],
  { codecs }: ProxyAddress,
): AsyncGenerator<Uint8Array, undefined> {
  const encoded: Uint8Array[] | undefined = contentEncodings(headers).length > 0 ? [] : undefined;
  for await (const part of parts) {
    if (part.kind === "data" && !encoded?.push(part.bytes)) yield part.bytes;
  }
  if (!encoded) return;
  const whole = concatBytes(encoded);
  yield decodeContent(whole, headers, codecs) ?? whole;
}
