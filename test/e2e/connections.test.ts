import { expect, test } from "bun:test";
import { once } from "node:events";
import net from "node:net";
import { cleanUpLater } from "../support/cleanup.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

async function listen(serve, port = 0) {
  const server = net.createServer((socket) => serve(socket.on("error", () => {})));
  await once(server.listen(port, "127.0.0.1"), "listening");
  cleanUpLater(() => server.close());
  return { port: server.address().port, stop: () => server.close() };
}

/** Says the first thing that it hears from each port, or the error. */
async function greetings({ say }, ports) {
  const { connect } = await import("node:net");
  for (const port of ports) {
    const socket = connect(port, "127.0.0.1");
    say(
      await new Promise((resolve) =>
        socket.once("data", (data) => resolve(String(data))).on("error", ({ code }) => resolve(code)),
      ),
    );
    socket.destroy();
  }
}

describeRuntimes("connections", (runtime) => {
  test("an upload isn't given the answer of a later one that was turned down early", async () => {
    const workspace = new Workspace(runtime);
    const route = (request) =>
      upstream.requests.length === 1 ? request.reply() : request.send("HTTP/1.1 429 Slow\r\nContent-Length: 0\r\n\r\n");
    const upstream = await startUpstream({ routes: { "/": route } });
    const program = workspace.program(async ({ connect, say, sleep }, origin) => {
      for (const body of ["ab", "a"]) {
        const wire = await connect(origin);
        await wire.request("POST", "/", ["Content-Length: 2"], "a");
        await sleep(100);
        await wire.send(body.slice(1));
        say((await wire.response()).status);
        wire.close();
      }
    }, upstream.origin);
    expect(said((await workspace.roundTrip(program, [upstream])).replayed)).toEqual([200, 429]);
  });

  test("handshakes that follow, overlap or fail leave each other alone", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({
      secure: true,
      routes: { "*": (request) => request.reply(request.path + request.token) },
    });
    const program = workspace.program(async ({ say }, origin) => {
      const { Agent, get } = await import("node:https");
      const agent = new Agent();
      const ask = (path, options = {}) =>
        new Promise((resolve) =>
          get(origin + path, { agent, ...options }, (response) =>
            response.once("data", (data) => resolve(String(data))),
          ).on("error", () => resolve("failed")),
        );
      say(await ask("/first"));
      say(await ask("/second"));
      say(await ask("/unfit", { maxVersion: "TLSv1.2", ciphers: "AES128-SHA" }));
      for (const answer of await Promise.all([..."abcdef"].map((name) => ask(`/${name}`)))) say(answer);
    }, upstream.origin);
    const { replayed } = await workspace.roundTrip(program, [upstream]);
    const answerTo = (path) => path + upstream.requests.find((request) => request.path === path).token;
    const expected = ["/first", "/second", ..."abcdef".split("").map((name) => `/${name}`)].map(answerTo);
    expect(said(replayed)).toEqual(expected.toSpliced(2, 0, "failed"));
  });

  test("a handshake that the server resets isn't tried again", async () => {
    let attempts = 0;
    const server = await listen((socket) => socket.once("data", () => ++attempts && socket.resetAndDestroy()));
    const workspace = new Workspace(runtime);
    const program = workspace.program(
      ({ call, say }, port) => call(`https://127.0.0.1:${port}/`).catch(({ code }) => say(code)),
      server.port,
    );
    expect([said((await workspace.roundTrip(program, [server])).replayed), attempts]).toEqual([["ECONNRESET"], 1]);
  });

  test("an inherited proxy doesn't come between a plain socket and its server", async () => {
    const [workspace, parent] = [new Workspace(runtime), await startUpstream()];
    const ports = [await closedPort(), (await listen((socket) => socket.write("220 hi"))).port];
    const recorded = await workspace.record(workspace.program(greetings, ports), {
      env: { HTTPS_PROXY: parent.origin },
    });
    expect([said(recorded), parent.connections]).toEqual([["ECONNREFUSED", "220 hi"], []]);
  });

  test("--allow reaches a server that refused at first when recorded", async () => {
    const [workspace, port] = [new Workspace(runtime), await closedPort()];
    const program = workspace.program(async ({ say, sleep }, target) => {
      const [{ connect }, { once: next }] = [await import("node:net"), await import("node:events")];
      while (!(await next(connect(target, "127.0.0.1"), "data").catch(() => say("waiting")))) await sleep(50);
    }, port);
    const recording = workspace.startRecording(program);
    await recording.printed("waiting");
    await listen((socket) => socket.end("220 hi"), port);
    succeeded(await recording.finished);
    const report = await workspace.report([], { flags: ["--allow", `127.0.0.1:${port}`, "--ignore-output"] });
    expect(report.divergences).toEqual([]);
  });

  test("a connection on which nothing is said is named, and a new one is a divergence", async () => {
    const [workspace, server] = [new Workspace(runtime), await listen(() => {})];
    const probe = (port) =>
      workspace.program(async (_, target) => {
        const socket = (await import("node:net")).connect(target, "127.0.0.1", () => socket.destroy());
      }, port);
    const { recorded } = await workspace.roundTrip(probe(server.port), [server]);
    expect(recorded.stderr).toContain("connected but sent nothing");
    expect((await workspace.report(probe(await closedPort()))).kinds).toEqual(["refused-connection"]);
  });

  testWith("curl")("a new loopback call is a divergence in a run that has a server of its own", async () => {
    const workspace = new Workspace(runtime);
    const withOwnServer = (others) =>
      workspace.program(
        async (_, { curl, urls }) => {
          const [{ createServer }, { execFile }] = [await import("node:http"), await import("node:child_process")];
          const server = createServer((_request, response) => response.end()).listen(0, "127.0.0.1", () =>
            execFile(curl, [`http://127.0.0.1:${server.address().port}/`, ...urls], () => server.close()),
          );
        },
        { curl: toolchain("curl"), urls: others },
      );
    await workspace.roundTrip(withOwnServer([]), []);
    expect((await workspace.report(withOwnServer([`http://127.0.0.1:${await closedPort()}/`]))).kinds).toEqual([
      "refused-connection",
    ]);
  });

  testWith("curl")("noproxy in .curlrc doesn't take curl round the proxy", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    workspace.write(".curlrc", 'noproxy = "127.0.0.1"\nuser-agent = "mine"');
    const options = { env: { HOME: workspace.folder }, flags: ["--no-gate"] };
    succeeded(await workspace.record([toolchain("curl"), "-s", upstream.origin], options));
    expect((await workspace.show()).calls[0].request.headers).toContainEqual(["User-Agent", "mine"]);
  });

  testWith("python")("a recorded signal is held back from a program in a debugger", async () => {
    const workspace = new Workspace(runtime);
    const python = (code) => [toolchain("python"), "-c", code];
    await workspace.record(python("import time; time.sleep(30)"), { flags: ["--timeout", "1.5s"] });
    const replay = workspace.start(["replay", "run.instance", "--stdin", "--", ...python("breakpoint(); pass")], {
      stdin: true,
    });
    await replay.printed("(Pdb) ");
    replay.type("import time; time.sleep(2)\nc\n");
    expect((await replay.finished).stderr).toMatch(/SIGTERM here; it is held back.*exit status differs: exit 0/s);
  });
});
