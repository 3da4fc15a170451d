import { expect, test } from "bun:test";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { startServer } from "../support/http2/start-server.ts";
import { lazily } from "../support/lazily.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

async function agent({ call, say }, calls) {
  for (const { url, silent, ...options } of calls) {
    const { status, head, body } = await call(url, options);
    if (!silent) say({ status, encoded: /content-encoding/i.test(head), body });
  }
}

const WS = join(ROOT, "node_modules/ws/wrapper.mjs");

const zipped = (text) => gzipSync(text).toString("latin1");

async function recorded(runtime, calls, options?) {
  const [workspace, upstream] = [new Workspace(runtime), await startUpstream(options)];
  const program = (list) =>
    workspace.program(
      agent,
      list.map(({ path, ...rest }) => ({ url: upstream.origin + path, ...rest })),
    );
  const answers = said(succeeded(await workspace.record(program(calls))));
  await upstream.stop();
  return { workspace, upstream, program, answers };
}

describeRuntimes("matching", (runtime) => {
  test("respelled requests match, and ranges and conditions get their own answers", async () => {
    const range = { path: "/file", headers: ["Range: bytes=0-9"] };
    const conditional = { path: "/file", headers: ['If-None-Match: "a"'] };
    const { workspace, program, answers } = await recorded(runtime, [
      { path: "/file" },
      range,
      conditional,
      { path: "/ask?a=1&b=2", body: '{"x":1,"y":"z"}' },
    ]);
    const respelled = {
      path: "/ask?b=2&a=1",
      body: zipped('{"y": "z", "x": 1.0}'),
      headers: ["Content-Encoding: gzip"],
    };
    const replayed = await workspace.replay(program([respelled, conditional, range, { path: "/file" }]), {
      flags: ["--ignore-output"],
    });
    expect(said(succeeded(replayed))).toEqual(answers.toReversed());
  });

  test("FormData matches under a new boundary", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const program = workspace.program(async ({ say }, url) => {
      const body = new FormData();
      body.set("file", new Blob([Uint8Array.of(0, 255, 13, 10)]), "a.bin");
      say(await (await fetch(url, { method: "POST", body })).text());
    }, upstream.origin);
    const { replayed } = await workspace.roundTrip(program, [upstream], { flags: ["--no-values"] });
    expect(said(replayed)).toEqual([upstream.requests[0].token]);
  });

  test("an answer is decoded only for a changed client that doesn't accept it", async () => {
    const offering = (path, offer) => ({ path, headers: [`Accept-Encoding: ${offer}`] });
    async function chunked(request) {
      const body = zipped(request.token);
      await request.send("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n");
      for (const chunk of [body.slice(0, 9), body.slice(9), ""]) await request.sendChunk(chunk);
    }
    const routes = {
      "/chunked": chunked,
      "*": (request) => request.reply(zipped(request.token), ["Content-Encoding: gzip"]),
    };
    const paths = ["/sized", "/chunked", "/any"];
    const calls = [...paths.map((path) => offering(path, "gzip")), offering("/deaf", "identity")];
    const { workspace, upstream, program, answers } = await recorded(runtime, calls, { routes });
    const changed = [{ path: "/sized" }, offering("/chunked", "*, gzip;q=0"), offering("/any", "br, *"), calls[3]];
    const [sized, streamed, ...rest] = said(await workspace.replay(program(changed)));
    expect(sized).toEqual({ status: 200, encoded: false, body: upstream.requests[0].token });
    expect(streamed).toMatchObject({ encoded: false, body: expect.stringContaining(upstream.requests[1].token) });
    expect(rest).toEqual(answers.slice(2));
  });

  const ask = (prompt, id = 1) => ({ path: "/ask", body: JSON.stringify({ prompt, metadata: { id } }) });
  const prompts = ["name three red fruits", "translate this into French"];
  const chat = lazily(() =>
    recorded(
      runtime,
      prompts.map((prompt) => ask(prompt)),
    ),
  );

  test("--ignore lets a value vary, notes an idle rule and refuses a bad one", async () => {
    const { workspace, program } = await chat();
    const changed = program(prompts.map((prompt) => ask(prompt, 2)));
    const [miss] = (await workspace.report(changed)).divergences;
    expect(miss).toMatchObject({ kind: "unknown-request", nearest: { seq: 1 }, changes: [{ path: "metadata.id" }] });
    const flags = ["--ignore", "metadata.id", "--ignore", "metdata.id"];
    const notes = ['--ignore "metdata.id" matched nothing (read as a JSON path or a parameter)'];
    expect(await workspace.report(changed, { flags })).toMatchObject({ code: 0, notes });
    expect(await workspace.report([], { flags })).toMatchObject({ code: 0, notes });
    expect(await workspace.replay([], { flags: ["--ignore", "a[*"] })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`--ignore "a[*" isn't a JSON path`),
    });
  });

  test("--loose gives the nearest unused answer of the same endpoint, and exits 1", async () => {
    const { workspace, program, answers } = await chat();
    const changed = program([
      ask("translate this into German"),
      { path: "/other", body: "x" },
      ask(prompts[0]),
      ask("more"),
    ]);
    const refused = expect.objectContaining({ status: 400 });
    expect(said(await workspace.replay(changed, { flags: ["--loose"] }))).toEqual([
      answers[1],
      refused,
      answers[0],
      refused,
    ]);
    const report = await workspace.report(changed, { flags: ["--loose"] });
    expect(report).toMatchObject({ code: 1, kinds: ["loose-match", "unknown-request", "unknown-request", "stdout"] });
    expect(report.divergences[0]).toMatchObject({ nearest: { seq: 2 }, changes: [{ path: "prompt" }] });
  });

  test("calls to an ignored host neither count nor go out, even if it is allowed", async () => {
    const telemetry = await startUpstream({ secure: true });
    const event = (body, silent) => ({ url: `${telemetry.origin}/events`, body, silent });
    const { workspace, program, answers } = await recorded(runtime, [
      event("old", true),
      ask("hi"),
      event("old", true),
    ]);
    const [host, connections] = [`127.0.0.1:${telemetry.port}`, telemetry.connections.length];
    const flags = ["--ignore-host", host, "--allow", host];
    const report = await workspace.report(program([ask("hi"), event("new", true)]), { flags });
    expect(report).toMatchObject({ code: 0, calls: { recorded: 1, followed: 1 } });
    const talker = workspace.program(
      async ({ call, say }, { ws, origin }) => {
        say((await call(origin, { body: "new" })).body);
        const socket = new (await import(ws)).WebSocket(origin.replace("http", "ws"), "v1");
        socket.on("open", () => socket.send("event", () => socket.close(1000))).on("close", (code) => say(code));
      },
      { ws: WS, origin: telemetry.origin },
    );
    expect(said(await workspace.replay(talker, { flags }))).toEqual(["{}", 1000]);
    expect([answers.length, telemetry.connections.length]).toEqual([1, connections]);
  });

  test("another credential is the same request, even after --keep-secrets", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const program = (key) =>
      workspace.program(agent, [{ url: `${upstream.origin}/?api_key=${key}`, body: `{"client_secret":"${key}"}` }]);
    const { stdout } = succeeded(await workspace.record(program("first-0123456789"), { flags: ["--keep-secrets"] }));
    await upstream.stop();
    expect(succeeded(await workspace.replay(program("second-0123456789"))).stdout).toBe(stdout);
  });

  test("rules apply to WebSocket messages, and a changed one is shown without its credential", async () => {
    const [workspace, port] = [new Workspace(runtime), await closedPort()];
    const server = new Running([NODE, join(ROOT, "test/support/websocket-server.mjs"), String(port)]);
    await server.printed("listening");
    const program = (message) =>
      workspace.program(
        async (_, { ws, port, message }) => {
          const socket = new (await import(ws)).WebSocket(`ws://127.0.0.1:${port}`);
          socket.once("message", () => socket.once("message", () => socket.send("bye")).send(JSON.stringify(message)));
        },
        { ws: WS, port, message },
      );
    succeeded(await workspace.record(program({ event_id: 1, text: "hi" })));
    server.kill("SIGKILL");
    const flags = ["--ignore", "event_id"];
    expect(await workspace.report(program({ text: "hi", event_id: 2 }), { flags })).toMatchObject({
      code: 0,
      notes: [],
    });
    const report = await workspace.report(program({ api_key: "hidden-0123456789" }), { flags });
    expect(report.kinds).toEqual(["changed-message"]);
    expect(JSON.stringify(report)).not.toContain("hidden");
  });

  test("a gRPC stream is refused if it fits no call, not if it is only slow, and succeeds if ignored", async () => {
    const [workspace, server] = [new Workspace(runtime), await startServer("grpc-server.mjs", false)];
    const client = (word, pause) =>
      workspace.program(
        async ({ say, sleep }, { root, target, word, pause }) => {
          const grpc = (await import(`${root}/node_modules/@grpc/grpc-js/build/src/index.js`)).default;
          const { service } = await import(`${root}/test/support/http2/grpc-service.mjs`);
          const echo = new (grpc.makeGenericClientConstructor(service))(target, grpc.credentials.createInsecure());
          const chat = echo.chat().on("error", () => {});
          chat.on("data", () => chat.end()).write(word);
          say((await new Promise((resolve) => chat.on("status", resolve))).code);
          const upload = echo.upload((error) => {
            say(error?.code ?? 0);
            echo.close();
          });
          upload.write("a");
          await sleep(pause);
          upload.end("b");
        },
        { root: ROOT, target: new URL(server.origin).host, word, pause },
      );
    await workspace.roundTrip(client("one", 0), [server]);
    expect(said(await workspace.replay(client("other", 1300)))).toEqual([9, 0]);
    const flags = ["--ignore-host", "localhost"];
    expect(said(succeeded(await workspace.replay(client("other", 0), { flags })))).toEqual([0, 0]);
  });
});
