import { expect, test } from "bun:test";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";
import { resolveOptions } from "../../src/api/options/option.ts";
import { RECORD_PROXY_OPTIONS, REPLAY_PROXY_OPTIONS } from "../../src/api/proxy.ts";
import { ProxyServer } from "../../src/proxy/proxy.ts";
import { runtime as realRuntime } from "../../src/runtime/runtime.ts";
import { recordingSession } from "../../src/session/recording-session.ts";
import { replaySession } from "../../src/session/replay-session.ts";
import { listen } from "../../src/session/session.ts";
import { withRun } from "../../src/store/open-run.ts";
import { testAuthority } from "../support/authority.ts";
import { cleanUpLater, temporaryFolder } from "../support/cleanup.ts";
import { startUpstream } from "../support/upstream.ts";
import { Wire } from "../support/wire.mjs";

const runtime = { ...realRuntime, cache: { read: () => undefined, write: () => {} } };

async function sharedProxy() {
  const proxy = await ProxyServer.start(runtime);
  cleanUpLater(() => proxy.close());
  return proxy;
}

async function record(proxy) {
  const folder = temporaryFolder();
  const [output, roots] = [`${folder}/run.instance`, `${folder}/upstream.pem`];
  await Bun.write(roots, testAuthority.certificate);
  const warnings = [];
  const session = await recordingSession(
    runtime,
    {},
    resolveOptions(RECORD_PROXY_OPTIONS, { output, upstreamCa: [roots], values: false }),
  );
  const access = await listen(runtime, session, { proxy, onWarning: (warning) => warnings.push(warning) });
  session.log.begin({ command: [], directory: folder, terminals: [] });
  async function finish() {
    await access.close();
    await session.log.finish();
    return withRun(runtime, output, (run) => run.calls.map(({ request }) => new URL(request.url).pathname));
  }
  return { access, output, warnings, finish };
}

async function connect({ port }) {
  const socket = net.connect(port, "127.0.0.1");
  await once(socket, "connect");
  return socket;
}

/** A TLS connection to the upstream, opened with one session's credential. */
async function tunnel(access, upstream) {
  const socket = await connect(access);
  socket.write(`CONNECT 127.0.0.1:${upstream.port} HTTP/1.1\r\nProxy-Authorization: ${access.authorization}\r\n\r\n`);
  await once(socket, "data");
  const secure = tls.connect({ socket, host: "127.0.0.1", ca: access.certificate });
  await once(secure, "secureConnect");
  return new Wire(secure);
}

async function get(wire, target, ...headers) {
  await wire.send([`GET ${target} HTTP/1.1`, "Host: 127.0.0.1", ...headers, "", ""].join("\r\n"));
  const head = await wire.head();
  return { status: head.split(" ")[1], body: head && (await wire.body(head)) };
}

const credential = ({ authorization }) => `Proxy-Authorization: ${authorization}`;

test("each request goes to the session whose credential it carries, even on one connection", async () => {
  const [proxy, upstream] = [await sharedProxy(), await startUpstream()];
  const [one, other] = [await record(proxy), await record(proxy)];
  expect(one.access.port).toBe(other.access.port);
  const wire = new Wire(await connect(one.access));
  await get(wire, `${upstream.origin}/a`, credential(one.access));
  await get(wire, `${upstream.origin}/b`, credential(other.access));
  await get(wire, `${upstream.origin}/c`, credential(one.access));
  wire.close();
  expect([await one.finish(), await other.finish()]).toEqual([["/a", "/c"], ["/b"]]);
});

test("a call in a pooled connection names its own session, and that header goes no further", async () => {
  const [proxy, upstream] = [await sharedProxy(), await startUpstream({ secure: true })];
  const [pool, request] = [await record(proxy), await record(proxy)];
  const wire = await tunnel(pool.access, upstream);
  await get(wire, "/start-up");
  const named = await get(wire, "/ask", `Codeinstances-Session: ${request.access.id}`);
  expect(named.body).toBe(upstream.requests[1].token);
  expect(await request.finish()).toEqual(["/ask"]);

  await get(wire, "/after");
  expect((await get(wire, "/late", `Codeinstances-Session: ${request.access.id}`)).body).toBe("");
  expect(pool.warnings).toEqual([expect.stringContaining("named a session that this proxy doesn't serve")]);
  expect(await pool.finish()).toEqual(["/start-up", "/after"]);
  expect(upstream.requests.map(({ path }) => path)).toEqual(["/start-up", "/ask", "/after"]);
  expect(upstream.connections).toHaveLength(1);
  expect(upstream.requests[1].head).not.toMatch(/codeinstances/i);
  const headers = await withRun(runtime, request.output, (run) => run.calls[0].request.headers);
  expect(headers).toEqual([["Host", "127.0.0.1"]]);
  expect(readFileSync(request.output).includes(request.access.id)).toBe(false);
});

test("closing a session ends its connections and its credential, and leaves the others alone", async () => {
  const [proxy, upstream] = [await sharedProxy(), await startUpstream({ secure: true })];
  const [closing, staying] = [await record(proxy), await record(proxy)];
  const [ended, open] = [await tunnel(closing.access, upstream), await tunnel(staying.access, upstream)];
  await get(ended, "/a");
  expect(await closing.finish()).toEqual(["/a"]);
  expect(await ended.head()).toBe("");
  const refused = await get(
    new Wire(await connect(closing.access)),
    `${upstream.origin}/b`,
    credential(closing.access),
  );
  expect(refused.status).toBe("407");
  expect((await get(open, "/c")).status).toBe("200");
  open.close();
  expect(await staying.finish()).toEqual(["/c"]);
});

test("a replay and a recording share a proxy, and the replay reaches no server", async () => {
  const [proxy, gone, live] = [await sharedProxy(), await startUpstream(), await startUpstream()];
  const ask = async (access, url) => {
    const wire = new Wire(await connect(access));
    return get(wire, url, credential(access)).finally(() => wire.close());
  };
  const first = await record(proxy);
  const recorded = await ask(first.access, `${gone.origin}/a`);
  await first.finish();
  await gone.stop();

  const second = await record(proxy);
  const report = await withRun(runtime, first.output, async (run) => {
    const session = await replaySession(
      runtime,
      run,
      { env: {}, command: [] },
      resolveOptions(REPLAY_PROXY_OPTIONS, {}),
    );
    const access = await listen(runtime, session, { proxy });
    expect(await ask(access, `${gone.origin}/a`)).toEqual(recorded);
    expect((await ask(access, `${live.origin}/replayed`)).status).toBe("400");
    expect((await ask(second.access, `${live.origin}/recorded`)).status).toBe("200");
    await access.close();
    return session.finish();
  });
  expect(report.divergences.map(({ kind }) => kind)).toEqual(["unknown-request"]);
  expect(live.requests.map(({ path }) => path)).toEqual(["/recorded"]);
  expect(await second.finish()).toEqual(["/recorded"]);
});
