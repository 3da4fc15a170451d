import { expect, test } from "bun:test";
import { createServerAuthority } from "../../examples/demo/stand-in/authority.mjs";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { closedPort, type Routes, startUpstream } from "../support/upstream.ts";
import { said, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";

const SHORT_HEAD = "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n";

const routes: Routes = {
  "/short": (request) => request.send(SHORT_HEAD + request.token).then(() => request.wire.socket.end()),
  "/short-chunk": async (request) => {
    await request.startStream();
    await request.send(`40\r\n${request.token}`);
    request.wire.socket.end();
  },
  "/silent": (request) => request.wire.socket.end(),
  "/reset": (request) => request.wire.socket.resetAndDestroy(),
  "/hang": () => {},
  "/endless": (request) => request.startStream().then(() => request.sendChunk(`data: ${request.token}\n\n`)),
};

/** Says how each URL failed. */
async function tryEach({ connect, say, sleep }, urls: string[]) {
  for (const url of urls) {
    const { origin, pathname } = new URL(url);
    try {
      const wire = await connect(origin);
      await wire.request("GET", pathname);
      if (pathname === "/hang") say({ raw: await Promise.race([wire.head(), sleep(300, "gave up")]) });
      else if (pathname === "/endless") say({ raw: await wire.until("\n\n\r\n"), ending: wire.ending });
      else say({ raw: (await wire.response()).raw, ending: wire.ending });
      wire.close();
    } catch (error) {
      say({ error: error.code ?? error.message });
    }
  }
}

describeRuntimes("a failure stays the same failure", (runtime) => {
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const { identity } = await createServerAuthority(["127.0.0.1"]);
    const http = await startUpstream({ routes });
    const https = await startUpstream({ routes, secure: true });
    const untrusted = await startUpstream({ secure: true, identity });
    const closed = `127.0.0.1:${await closedPort()}`;
    const urls = [
      ...[`http://${closed}`, `https://${closed}`, untrusted.origin, `${http.origin}/reset`],
      ...[http, https].flatMap(({ origin }) => ["/short", "/silent", "/hang", "/endless"].map((path) => origin + path)),
    ];
    const { replayed } = await workspace.roundTrip(workspace.program(tryEach, urls), [http, https, untrusted]);
    const { calls } = await workspace.show();
    const outcome = (url: string) => ({ seen: said(replayed)[urls.indexOf(url)], kept: calls[urls.indexOf(url)] });
    return { http, https, untrusted, closed, outcome };
  });

  test("a refused connection is a connection error, not a 502", async () => {
    const { closed, outcome } = await run();
    const [plain, secure] = [outcome(`http://${closed}`), outcome(`https://${closed}`)];
    expect(plain.seen).toEqual({ raw: "", ending: expect.any(String) });
    expect(plain.kept).toMatchObject({ response: null, error: { side: "response", reason: "refused" } });
    expect(secure.seen).toEqual({ error: "ECONNRESET" });
    expect(secure.kept).toMatchObject({
      request: { method: "CONNECT", url: closed },
      response: null,
      error: { reason: "refused" },
    });
  });

  test("an untrusted server shows as an untrusted certificate, and is sent nothing", async () => {
    const { untrusted, outcome } = await run();
    const { seen, kept } = outcome(untrusted.origin);
    expect(seen).toEqual({ error: "UNABLE_TO_VERIFY_LEAF_SIGNATURE" });
    expect(kept).toMatchObject({ request: { method: "CONNECT" }, error: { reason: "certificate" } });
    expect(untrusted.requests).toEqual([]);
  });

  test("a reset is a reset", async () => {
    const { http, outcome } = await run();
    expect(outcome(`${http.origin}/reset`)).toMatchObject({
      seen: { raw: "", ending: "ECONNRESET" },
      kept: { response: null, error: { side: "response", reason: "reset" } },
    });
  });

  for (const scheme of ["http", "https"] as const) {
    async function outcomeOf(path: string) {
      const { outcome, [scheme]: upstream } = await run();
      const requests = upstream.requests.filter((request) => request.path === path);
      expect(requests).toHaveLength(1);
      return { ...outcome(upstream.origin + path), sent: requests[0].sent, token: requests[0].token };
    }

    test(`a body cut short is cut at the same byte, over ${scheme}`, async () => {
      const { seen, kept, sent, token } = await outcomeOf("/short");
      expect(seen).toEqual({ raw: sent, ending: "closed" });
      expect(kept).toMatchObject({ response: { body: token }, error: { side: "response", reason: "closed" } });
    });

    test(`a server that hangs up without a word does so again, over ${scheme}`, async () => {
      const { seen, kept } = await outcomeOf("/silent");
      expect(seen).toEqual({ raw: "", ending: "closed" });
      expect(kept).toMatchObject({ response: null, error: { side: "response", reason: "closed" } });
    });

    test(`a call that the program gave up on hangs until it gives up, over ${scheme}`, async () => {
      const { seen, kept } = await outcomeOf("/hang");
      expect(seen).toEqual({ raw: "gave up" });
      expect(kept).toMatchObject({ response: null, error: { side: "request" } });
    });

    test(`a stream left early is kept as far as it went, over ${scheme}`, async () => {
      const { seen, kept, sent, token } = await outcomeOf("/endless");
      expect(seen).toEqual({ raw: sent });
      expect(kept).toMatchObject({ response: { body: `data: ${token}\n\n` }, error: { side: "request" } });
    });
  }

  test("a body cut inside a chunk is cut at the same byte", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ routes });
    const program = workspace.program(tryEach, [`${upstream.origin}/short-chunk`]);
    const { replayed } = await workspace.roundTrip(program, [upstream]);
    expect(said(replayed)).toEqual([{ raw: upstream.requests[0].sent, ending: "closed" }]);
  });

  testWith("unshare")("a name that doesn't resolve is a connection error", async () => {
    const workspace = new Workspace(runtime);
    const program = workspace.program(tryEach, ["https://nowhere.invalid"]);
    const { replayed } = await workspace.roundTrip(program, [], { wrap: withoutNetwork });
    expect(said(replayed)).toEqual([{ error: "ECONNRESET" }]);
    expect((await workspace.show()).calls).toMatchObject([
      { request: { method: "CONNECT", url: "nowhere.invalid:443" }, error: { reason: "unresolved" } },
    ]);
  });
});
