// A `fetch` that sends every call to our proxy. It is written here because nothing ready-made does that safely on Node
// 20, Bun 1.5 and Deno 2.9:
// - Bun's `proxy` option and Deno's `createHttpClient` both go straight to any host that `NO_PROXY` names. Such a call
//   would be missing from a recording, and would go live during a replay.
// - Node's `fetch` takes a proxy only as a dispatcher from the undici package. Importing undici 7 replaces the default
//   dispatcher of the whole process, which belongs to our caller, and it adds 1 MB to the bundle.
// - undici's own `fetch` refuses the runtime's `Request`, sends its `FormData` as the text "[object FormData]", and on
//   Deno never ends a read of a body that was aborted.
import { concatBytes } from "../../model/bytes.ts";
import type { Runtime } from "../../model/runtime.ts";
import { basicCredential } from "../parent-proxy.ts";
import { type Outgoing, sendRequest } from "./send-request.ts";

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type"];
const CREDENTIAL_HEADERS = ["authorization", "cookie", "proxy-authorization"];

/** The runtime's `Request` and `Response` encode and decode bodies. Redirects and the HTTP/1.1 exchange are ours. */
export function proxyFetch({ network, codecs }: Runtime, proxyUrl: string, closed: Promise<void>): Fetch {
  const { hostname, port, username, password } = new URL(proxyUrl);
  const proxy = {
    network,
    codecs,
    endpoint: { host: hostname, port: Number(port) },
    authorization: basicCredential(`${username}:${password}`),
  };
  let isOpen = true;
  void closed.then(() => {
    isOpen = false;
  });
  return async (input, init) => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    if (url.protocol === "data:" || url.protocol === "blob:") return fetch(request);
    const { method, headers, signal, redirect } = request;
    // A Request follows the caller's signal only for as long as it isn't collected.
    const given = init?.signal ?? (input instanceof Request ? input.signal : signal);
    given.throwIfAborted();
    const body = request.body ? await readWhole(request.body, given) : undefined;
    let outgoing: Outgoing = { method, url, headers, body, signal: given };
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      // Its port may belong to something else by now.
      if (!isOpen) throw new TypeError("fetch failed: the proxy is closed");
      const response = await sendRequest(proxy, outgoing);
      const location = REDIRECTS.includes(response.status) ? response.headers.get("location") : null;
      if (location === null || redirect === "manual") {
        const reached = outgoing.url.href.replace(/#.*/s, "");
        return located(response, reached, redirects > 0);
      }
      // Read to its end, so that the call isn't kept as given up.
      await response.arrayBuffer();
      if (redirect === "error") throw new TypeError("fetch failed: unexpected redirect");
      outgoing = redirected(outgoing, response.status, new URL(location, outgoing.url));
    }
    throw new TypeError("fetch failed: too many redirects");
  };
}

async function readWhole(body: ReadableStream<Uint8Array>, signal: AbortSignal): Promise<Uint8Array> {
  const reader = body.getReader();
  const cancel = (): void => void reader.cancel(signal.reason).catch(() => {});
  signal.addEventListener("abort", cancel);
  try {
    const pieces: Uint8Array[] = [];
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (!ArrayBuffer.isView(next.value)) throw new TypeError("fetch failed: a body's stream must give bytes");
      pieces.push(next.value);
    }
    signal.throwIfAborted();
    return concatBytes(pieces);
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

/** A Response's constructor takes neither of these, so its own `clone` would lose them. */
function located(response: Response, url: string, redirected: boolean): Response {
  const clone = (): Response => located(Response.prototype.clone.call(response), url, redirected);
  return Object.defineProperties(response, {
    url: { value: url },
    redirected: { value: redirected },
    clone: { value: clone },
  });
}

function redirected(from: Outgoing, status: number, url: URL): Outgoing {
  const headers = new Headers(from.headers);
  if (url.origin !== from.url.origin) for (const name of CREDENTIAL_HEADERS) headers.delete(name);
  const becomesGet = status === 303 ? from.method !== "HEAD" : status < 303 && from.method === "POST";
  if (!becomesGet) return { ...from, url, headers };
  for (const name of BODY_HEADERS) headers.delete(name);
  return { ...from, url, headers, method: "GET", body: undefined };
}
