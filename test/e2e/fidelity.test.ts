import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { type Incoming, startUpstream } from "../support/upstream.ts";
import { said, Workspace } from "../support/workspace.ts";

const EVERY_BYTE = String.fromCharCode(...Array(256).keys());
const CHUNKED = "Transfer-Encoding: chunked";
const sized = (body: string, start = "200 OK") => `HTTP/1.1 ${start}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;

/** Made in this order on one connection. Each `answer` is given a fresh token. */
const CALLS = [
  {
    name: "header order, case and repeats",
    path: "/headers",
    headers: ["x-ZULU: 1", "X-alpha: 2", "x-ZULU: 3", "X-Empty: ", "X-Latin: caf\xe9"],
    answer: (token) => sized(token, "200 All Good\r\nx-B: 1\r\nX-a: na\xefve\r\nx-B: 2"),
  },
  { name: "the path as written", path: "/a/../b//%2f%7E;c?z=1&a=%20+&z", answer: sized },
  {
    name: "every byte value",
    method: "PUT",
    path: "/bytes",
    headers: ["Content-Length: 256"],
    body: EVERY_BYTE,
    answer: (token) => sized(EVERY_BYTE + token),
  },
  {
    name: "a gzip body",
    path: "/gzip",
    answer: (token) => sized(gzipSync(token).toString("latin1"), "200 OK\r\nContent-Encoding: gzip"),
  },
  {
    name: "HEAD",
    method: "HEAD",
    path: "/head",
    answer: (token) => `HTTP/1.1 200 OK\r\nETag: ${token}\r\nContent-Length: 99\r\n\r\n`,
  },
  { name: "204", path: "/204", answer: (token) => `HTTP/1.1 204 No Content\r\nETag: ${token}\r\n\r\n` },
  {
    name: "304",
    path: "/304",
    answer: (token) => `HTTP/1.1 304 Not Modified\r\nETag: ${token}\r\nContent-Length: 7\r\n\r\n`,
  },
  { name: "a redirect", path: "/moved", answer: (token) => sized(token, "302 Found\r\nLocation: /headers") },
  { name: "an error status", path: "/503", answer: (token) => sized(token, "503 Busy\r\nRetry-After: 1") },
  {
    name: "interim responses",
    path: "/hints",
    answer: (token) => `HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${sized(token)}`,
  },
  {
    name: "Expect: 100-continue",
    method: "POST",
    path: "/expect",
    headers: ["Expect: 100-continue", "Content-Length: 5"],
    body: "hello",
    waits: true,
    answer: sized,
  },
  {
    name: "a chunked upload with trailers",
    method: "POST",
    path: "/upload",
    headers: [CHUNKED, "Trailer: X-Sum"],
    body: "3\r\none\r\n5\r\n, two\r\n0\r\nX-Sum: 3\r\n\r\n",
    answer: sized,
  },
  {
    name: "a chunked response with trailers",
    path: "/trailers",
    answer: (token) =>
      `HTTP/1.1 200 OK\r\n${CHUNKED}\r\n\r\n2\r\nab\r\n24\r\n${token}\r\n0\r\nx-Sum: 1\r\nx-Sum: 2\r\n\r\n`,
  },
  { name: "a body that ends with the connection", path: "/last", answer: (token) => `HTTP/1.0 200 OK\r\n\r\n${token}` },
].map((call) => ({ method: "GET", headers: [], body: "", waits: false, ...call }));

async function answer(request: Incoming) {
  const call = CALLS.find(({ path }) => path === request.path);
  if (call?.waits) await request.send("HTTP/1.1 100 Continue\r\n\r\n");
  await request.readBody();
  await request.send(call ? call.answer(request.token) : sized("", "404 Not Found"));
  if (call === CALLS.at(-1)) request.wire.socket.end();
}

describeRuntimes("what passes through", (runtime) => {
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const routes = { "*": answer };
    const upstreams = { http: await startUpstream({ routes }), https: await startUpstream({ routes, secure: true }) };
    const program = workspace.program(
      async ({ connect, say }, { origins, calls }) => {
        for (const origin of origins) {
          const wire = await connect(origin);
          const seen = [];
          for (const { method, path, headers, body, waits } of calls) {
            await wire.request(method, path, headers, waits ? "" : body);
            const interim = waits ? await wire.head() : "";
            if (waits) await wire.send(body);
            seen.push(interim + (await wire.response(method)).raw);
          }
          say(seen);
        }
      },
      { origins: [upstreams.http.origin, upstreams.https.origin], calls: CALLS },
    );
    const [http, https] = said((await workspace.roundTrip(program, Object.values(upstreams))).replayed);
    return { workspace, upstreams, seen: { http, https } };
  });

  for (const scheme of ["http", "https"] as const) {
    CALLS.forEach(({ name, method, path, headers, body }, index) => {
      test(`${name}, over ${scheme}`, async () => {
        const { upstreams, seen } = await run();
        const request = upstreams[scheme].requests[index];
        const lines = [`${method} ${path} HTTP/1.1`, `Host: 127.0.0.1:${upstreams[scheme].port}`, ...headers, "", body];
        expect(request.head + request.body).toBe(lines.join("\r\n"));
        expect(seen[scheme][index]).toBe(request.sent);
      });
    });

    test(`one connection stays one connection, over ${scheme}`, async () => {
      const { connections, requests } = (await run()).upstreams[scheme];
      expect([connections.length, requests.length]).toEqual([1, CALLS.length]);
    });
  }

  test("show --json has every call, with bodies decoded", async () => {
    const { workspace, upstreams } = await run();
    const { origin, requests } = upstreams.https;
    const { calls } = await workspace.show();
    const shown = (path: string) => calls.find(({ request }) => request.url === origin + path);
    expect(calls.map(({ seq }) => seq)).toEqual([...CALLS, ...CALLS].map((_, index) => index + 1));
    expect(CALLS.map(({ path }) => shown(path)?.request.method)).toEqual(CALLS.map(({ method }) => method));
    expect(shown("/headers").response.headers.slice(0, 3)).toEqual([
      ["x-B", "1"],
      ["X-a", "na\xefve"],
      ["x-B", "2"],
    ]);
    expect(shown("/gzip").response.body).toBe(requests.find(({ path }) => path === "/gzip").token);
    expect(shown("/bytes").request.body).toEqual({ base64: btoa(EVERY_BYTE) });
    expect(shown("/upload").request.body).toBe("one, two");
    expect(shown("/hints").response.status).toBe(200);
  });
});
