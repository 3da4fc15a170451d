import { expect, test } from "bun:test";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { entry, har, pairs } from "../format/har/fixtures.ts";
import { jsonInstance, saved, signatureOn } from "../format/json-instance/fixtures.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

const WS = join(ROOT, "node_modules/ws/wrapper.mjs");

async function fetchAll({ say }, urls) {
  for (const url of urls) {
    try {
      const response = await fetch(url, url.includes("upload") ? { method: "POST", body: Uint8Array.of(0, 255) } : {});
      say([response.status, Buffer.from(await response.arrayBuffer()).toString("latin1")]);
    } catch (error) {
      say(error.cause?.code);
    }
  }
}

async function chat({ say }, { ws, url, last }) {
  const socket = new (await import(ws)).WebSocket(url);
  const next = (event) => new Promise((resolve) => socket.once(event, (data) => resolve(String(data))));
  say(await next("message"));
  socket.send("hi");
  say(await next("message"));
  if (last) socket.send(last);
  else socket.close();
  say(await next("close"));
}

async function exportAndImport(workspace) {
  succeeded(await workspace.run(["export", FILE, "--format", "har", "-o", "run.har"]));
  succeeded(await workspace.run(["import", "run.har", "-o", "imported"]));
  return JSON.parse(String(workspace.read("run.har"))).log.entries;
}

describeRuntimes("other formats", (runtime) => {
  test("a run replays after export to HAR and import", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({
      secure: true,
      routes: {
        "/gzip": (request) => request.reply(gzipSync(request.token).toString("latin1"), ["Content-Encoding: gzip"]),
        "/odd": (request) => request.reply(request.token, ["Content-Encoding: UTF-8"]),
        "/upload": (request) => request.reply(`\0\xff${request.token}`),
        async "/cut"(request) {
          await request.startStream();
          await request.sendChunk(request.token);
          request.wire.close();
        },
      },
    });
    const urls = ["/plain?a=b%20c", "/gzip", "/upload", "/cut", "/odd"].map((path) => upstream.origin + path);
    const program = workspace.program(fetchAll, [...urls, `https://127.0.0.1:${await closedPort()}/`]);
    const recorded = succeeded(await workspace.record(program));
    await upstream.stop();
    const entries = await exportAndImport(workspace);

    expect(entries).toMatchObject([
      { request: { queryString: [{ name: "a", value: "b c" }] } },
      { response: { content: { text: upstream.requests[1].token, size: 36 } } },
      { request: { postData: { text: "AP8=", _encoding: "base64" } }, response: { content: { encoding: "base64" } } },
      { response: { status: 200, _failure: { side: "response" } } },
      { response: { _headers: expect.arrayContaining(pairs({ "Content-Encoding": "UTF-8" })) } },
      { response: { status: 0, _failure: { reason: "refused" } } },
    ]);
    expect(JSON.stringify(entries[4].response.headers)).not.toContain("Content-Encoding");
    expect(JSON.stringify(await workspace.show("imported"))).toContain('["Content-Encoding","UTF-8"]');
    for (const { time, timings } of entries) expect(timings.send + timings.wait + timings.receive).toBeCloseTo(time);
    expect(statSync(workspace.path("run.har")).mode & 0o777).toBe(0o600);
    const replayed = succeeded(await workspace.replay(program, { file: "imported" }));
    expect(replayed.stdout).toBe(recorded.stdout);
    expect(replayed.stderr).toContain("no output or ending to compare");
    expect(replayed.stderr).not.toMatch(/unfinished|overlapped/);

    const before = String(workspace.read("run.har"));
    expect((await workspace.run(["export", FILE, "--format", "har"])).stdout).toBe(before);
    for (const [args, cause] of [
      [["export", "imported", "-o", "run.har"], "run.har already exists"],
      [["import", "run.har", "-o", "run.har"], "run.har already exists"],
      [["show", "run.har"], "codeinstances import run.har -o OUT"],
      [["replay", "imported"], "give one after --"],
      [["import", FILE, "-o", "never"], "it is an instance already"],
    ]) {
      const { code, stderr } = await workspace.run(args);
      expect([code, stderr.trimEnd().split("\n")]).toEqual([2, [expect.stringContaining(cause)]]);
    }
    expect([String(workspace.read("run.har")), existsSync(workspace.path("never"))]).toEqual([before, false]);
  });

  test("a WebSocket goes through HAR, with its closing or as Chrome saves it", async () => {
    const workspace = new Workspace(runtime);
    const port = await closedPort();
    const server = new Running([NODE, join(ROOT, "test/support/websocket-server.mjs"), String(port)]);
    await server.printed("listening");
    const input = { ws: WS, url: `ws://127.0.0.1:${port}/live` };
    const program = workspace.program(chat, { ...input, last: "bye" });
    const recorded = succeeded(await workspace.record(program));
    server.kill("SIGKILL");
    await server.finished;
    const [socket] = await exportAndImport(workspace);
    expect(socket.request.url).toBe(input.url);
    expect(socket._webSocketMessages[1]).toEqual({ type: "send", time: expect.any(Number), opcode: 1, data: "hi" });
    expect(succeeded(await workspace.replay(program, { file: "imported" })).stdout).toBe(recorded.stdout);

    const _webSocketMessages = socket._webSocketMessages.slice(0, 3);
    workspace.write("chrome.har", har({ ...socket, _webSocketMessages, _webSocketControl: undefined }));
    succeeded(await workspace.run(["import", "chrome.har", "-o", "chrome"]));
    const replayed = succeeded(await workspace.replay(workspace.program(chat, input), { file: "chrome" }));
    expect(said(replayed)).toEqual([...said(recorded).slice(0, 2), "1000"]);
  });

  test("a browser's HTTP/2 HAR loses its credentials, and replays to an HTTP/1.1 client", async () => {
    const workspace = new Workspace(runtime);
    const url = `https://localhost:${await closedPort()}/me`;
    const secrets = ["tok-5f2a9c81d7e34b60", "session-8c1d44e09b7a", "cus_12345"];
    const sent = { ":method": "GET", authorization: `Bearer ${secrets[0]}`, cookie: `id=${secrets[1]}` };
    const headers = pairs({ "content-encoding": "gzip", "content-length": "3" });
    const response = { httpVersion: "http/2.0", headers, content: { text: `hello ${secrets[2]}` } };
    workspace.write("b.har", har(entry({ request: { url, httpVersion: "http/2.0", headers: pairs(sent) }, response })));
    succeeded(await workspace.run(["import", "b.har", "-o", FILE, "--redact", "cus_\\d+"]));
    succeeded(await workspace.run(["import", "b.har", "-o", "kept", "--keep-secrets"]));
    const [clean, kept] = [JSON.stringify(await workspace.show()), JSON.stringify(await workspace.show("kept"))];
    expect(secrets.filter((secret) => clean.includes(secret) || !kept.includes(secret))).toEqual([]);
    const replayed = succeeded(await workspace.replay(workspace.program(fetchAll, [url])));
    expect(said(replayed)).toEqual([[200, expect.stringMatching(/^hello REDACTED\S*$/)]]);
  });

  test("an answer that the HAR has only part of is broken off, also after another export and import", async () => {
    const workspace = new Workspace(runtime);
    const origin = `https://localhost:${await closedPort()}`;
    const contents = { cut: { text: "the first", size: 900 }, absent: { size: 900 }, whole: { text: "all", size: 3 } };
    const urls = Object.keys(contents).map((path) => `${origin}/${path}`);
    const entries = Object.values(contents).map((content, n) =>
      entry({ request: { url: urls[n] }, response: { content } }),
    );
    workspace.write("b.har", har(...entries));
    const { stderr } = succeeded(await workspace.run(["import", "b.har", "-o", FILE]));
    expect(stderr).toContain("warning: the HAR has only part of the response body of call 1 (has 9 of 900 bytes)");
    await exportAndImport(workspace);
    for (const file of [FILE, "imported"]) {
      const report = await workspace.report(workspace.program(fetchAll, urls), { file });
      expect(report).toMatchObject({ code: 1, kinds: ["no-answer", "no-answer"] });
      expect(report.notes.join()).toContain("a replay breaks off that answer");
      expect(report.stderr.match(/^\[.*/gm)).toEqual(['[200,"all"]']);
    }
  });

  test("show says what an import left out", async () => {
    const workspace = new Workspace(runtime);
    const entries = ["https://localhost/me", "data:,hi"].map((url) => entry({ request: { url } }));
    workspace.write("b.har", har(...entries));
    succeeded(await workspace.run(["import", "b.har", "-o", FILE]));
    expect(succeeded(await workspace.run(["show", FILE])).stdout).toMatch(/^note +left out, as no HTTP call/m);
    expect((await workspace.show()).caveats).toEqual([expect.stringContaining("left out")]);
  });

  test("the Go tool's instances verify and replay", async () => {
    const workspace = new Workspace(runtime);
    const url = `https://localhost:${await closedPort()}/a`;
    const request = { method: "GET", url };
    const instance = jsonInstance({
      command: { argv: workspace.program(fetchAll, [url, url]) },
      calls: [
        { seq: 1, kind: "http", at_ms: 1, request, error: "connection refused" },
        { seq: 2, kind: "http", at_ms: 2, request, response: { status: 200, body: { text: "second" } } },
      ],
      values: [{ seq: 1, kind: "random", value: "7" }],
      result: { exit_code: 0, duration_ms: 5, stdout: { text: '[502,"conn' }, stdout_truncated: true },
    });
    const signature = signatureOn(instance);
    workspace.write(FILE, saved({ ...instance, signatures: [signature] }));
    expect(succeeded(await workspace.run(["verify", FILE])).stdout).toContain(
      `signed with the key ${signature.public_key} at ${signature.signed_at}, as "Release bot"`,
    );
    const replayed = succeeded(await workspace.replay());
    expect(replayed.stdout).toBe('[502,"connection refused"]\n[200,"second"]\n');
    expect(replayed.stderr).toContain("1 clock or random value, which can't be given back");

    workspace.write("whole", saved({ ...instance, result: { ...instance.result, stdout_truncated: false } }));
    expect((await workspace.report([], { file: "whole" })).kinds).toEqual(["stdout"]);
    workspace.write("changed", String(workspace.read()).replace("second", "other"));
    expect(await workspace.run(["verify", "changed"])).toMatchObject({
      code: 1,
      stderr: "codeinstances: changed is damaged: its content doesn't match its id\n",
    });
  });
});
