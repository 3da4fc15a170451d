import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import { embed } from "../support/embedding.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const routes = {
  "/zipped": (request) => request.reply(gzipSync(request.token).toString("latin1"), ["Content-Encoding: gzip"]),
  async "/moved"(request) {
    await request.readBody();
    await request.send("HTTP/1.1 303 See Other\r\nLocation: /target\r\nContent-Length: 2\r\n\r\nno");
  },
  "/empty": (request) => request.send("HTTP/1.1 204 No Content\r\nSet-Cookie: a=\r\nSet-Cookie: b=\r\n\r\n"),
  async "/endless"(request) {
    await request.startStream();
    await request.sendChunk(request.token);
  },
};

async function useProxy({ startRecordProxy, startReplayProxy }, { mode, origin, refused, model, node, sdk }) {
  const { execFile } = await import("node:child_process");
  const { promisify } = await import("node:util");
  const proxy = await (mode === "record"
    ? startRecordProxy({ output: "run.instance", upstreamCa: ["upstream.pem"] })
    : startReplayProxy("run.instance"));
  const seen = {};
  seen.zipped = await (await proxy.fetch(`${origin}/zipped`)).text();
  const moved = await proxy.fetch(new Request(`${origin}/moved`, { method: "POST", body: "order" }));
  const copy = moved.clone().clone();
  seen.moved = [copy.url, copy.redirected, await moved.text()];
  const stuck = new AbortController();
  const upload = { method: "POST", body: new ReadableStream(), duplex: "half", signal: stuck.signal };
  const uploading = proxy.fetch(origin, upload).catch((error) => error.name);
  stuck.abort();
  seen.stuckUpload = await uploading;
  seen.cookies = (await proxy.fetch(`${origin}/empty`)).headers.getSetCookie();
  seen.refused = await proxy.fetch(refused).catch((error) => error.name);

  const controller = new AbortController();
  const reader = (await proxy.fetch(`${origin}/endless`, { signal: controller.signal })).body.getReader();
  seen.firstChunk = new TextDecoder().decode((await reader.read()).value);
  controller.abort();
  seen.aborted = await reader.read().catch((error) => error.name);

  const { OpenAI } = await import(sdk);
  const client = new OpenAI({ baseURL: `${model}/v1`, apiKey: "none", fetch: proxy.fetch });
  const messages = [{ role: "user", content: "hello" }];
  seen.reply = "";
  for await (const { choices } of await client.chat.completions.create({ model: "m", messages, stream: true })) {
    seen.reply += choices[0]?.delta.content ?? "";
  }

  const child = `fetch("${origin}/?at=" + Date.now()).then((response) => response.text()).then(console.log)`;
  seen.child = (await promisify(execFile)(node, ["-e", child], { env: proxy.env })).stdout;
  await proxy[Symbol.asyncDispose]();
  seen.closed = await proxy.fetch(origin).catch((error) => error.message);
  return { seen, result: await proxy.close() };
}

describeRuntimes("a proxy that a tool starts", (runtime) => {
  test("catches its fetch and its children, and replays them", async () => {
    const [workspace, upstream, model] = [
      new Workspace(runtime),
      await startUpstream({ secure: true, routes }),
      await startModel(),
    ];
    const input = {
      origin: upstream.origin,
      refused: `http://127.0.0.1:${await closedPort()}`,
      model: model.origin,
      node: NODE,
      sdk: `file://${ROOT}/node_modules/openai/index.mjs`,
    };
    const recorded = await embed(workspace, useProxy, { ...input, mode: "record" });
    await Promise.all([upstream.stop(), model.stop()]);
    const tokenOf = (path) => upstream.requests.find((request) => request.path.startsWith(path)).token;
    expect(recorded.seen).toEqual({
      zipped: tokenOf("/zipped"),
      moved: [`${upstream.origin}/target`, true, tokenOf("/target")],
      stuckUpload: "AbortError",
      cookies: ["a=", "b="],
      refused: "TypeError",
      firstChunk: tokenOf("/endless"),
      aborted: "AbortError",
      reply: expect.stringMatching(/\w/),
      child: `${tokenOf("/?at")}\n`,
      closed: "fetch failed: the proxy is closed",
    });
    expect(upstream.requests[2].head).toStartWith("GET /target");
    expect(recorded.result).toMatchObject({ calls: 8, id: expect.stringMatching(/^sha256:/) });

    const replayed = await embed(workspace, useProxy, { ...input, mode: "replay" });
    expect(replayed.seen).toEqual(recorded.seen);
    expect(replayed.result).toMatchObject({ matched: true, calls: { recorded: 8, followed: 8 }, divergences: [] });
  });

  test("an abort closes it and keeps the run, and disposing of it then adds no error", async () => {
    const found = await embed(new Workspace(runtime), async ({ startRecordProxy, verify }) => {
      const controller = new AbortController();
      const proxy = await startRecordProxy({ output: "run.instance", signal: controller.signal });
      controller.abort();
      await proxy[Symbol.asyncDispose]();
      return [await proxy.close().catch((error) => error.name), (await verify("run.instance")).status];
    });
    expect(found).toEqual(["AbortError", "intact"]);
  });

  test("an abort fails a body that has come but wasn't read", async () => {
    const { origin } = await startUpstream();
    const main = async ({ startRecordProxy }, { origin }) => {
      const [proxy, controller] = [await startRecordProxy({ output: "run.instance" }), new AbortController()];
      const response = await proxy.fetch(origin, { signal: controller.signal });
      await proxy.close();
      controller.abort();
      return response.text().catch((error) => error.name);
    };
    expect(await embed(new Workspace(runtime), main, { origin })).toBe("AbortError");
  });

  test("replays a program's run, and tells of a call that isn't in it", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const { stdout } = succeeded(await workspace.record(["curl", "-s", `${upstream.origin}/a`]));
    await upstream.stop();
    const found = await embed(
      workspace,
      async ({ startReplayProxy }, { origin }) => {
        const [good, bad] = await Promise.all([1, 2].map(() => startReplayProxy("run.instance")));
        const [answer, refusal] = [await (await good.fetch(`${origin}/a`)).text(), await bad.fetch(`${origin}/b`)];
        const missing = await startReplayProxy("missing.instance").catch(({ code }) => code);
        return { answer, status: refusal.status, good: await good.close(), bad: await bad.close(), missing };
      },
      { origin: upstream.origin },
    );
    expect(found).toMatchObject({ answer: stdout, status: 400, good: { matched: true }, missing: "file" });
    expect(found.bad.divergences.map(({ kind }) => kind)).toEqual(["unknown-request", "never-made"]);
  });
});
