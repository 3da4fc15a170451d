import { expect, test } from "bun:test";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import { testAuthority } from "../support/authority.ts";
import { lazily } from "../support/lazily.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

async function startServer(scheme) {
  const port = await closedPort();
  const identity = scheme === "wss" ? [JSON.stringify(testAuthority.identity)] : [];
  const server = new Running([NODE, join(ROOT, "test/support/websocket-server.mjs"), String(port), ...identity]);
  await server.printed("listening");
  function stop() {
    server.kill("SIGKILL");
    return server.finished;
  }
  return { url: `${scheme}://localhost:${port}/realtime?model=m`, stop };
}

function conversation(workspace, url, words) {
  const ws = join(ROOT, "node_modules/ws/wrapper.mjs");
  return workspace.program(
    async ({ say, sleep, createHash }, input) => {
      const { WebSocket } = await import(input.ws);
      const socket = new WebSocket(input.url, ["v1", "v2"], { perMessageDeflate: { threshold: 0 } });
      const next = (event) => new Promise((resolve) => socket.once(event, resolve));
      socket.on("ping", (data) => say(`ping ${data}`));
      socket.on("message", (data, binary) =>
        say(binary ? createHash("sha256").update(data).digest("hex") : String(data)),
      );
      socket.on("close", (code, reason) => say([code, String(reason), socket.protocol, socket.extensions]));
      await next("message");
      // An answer that isn't held back for its question would be printed before this.
      await sleep(100);
      for (const word of input.words) {
        say(`sending ${word}`);
        socket.send(word.slice(0, 2), { fin: false });
        socket.send(word.slice(2), { fin: true });
        await next("message");
      }
      const nonce = String(Math.random());
      socket.ping(nonce);
      say(String(await next("pong")) === nonce);
      socket.send(Buffer.from([0, 255, 1]));
      await next("message");
      socket.send("bye");
    },
    { ws, url, words },
  );
}

describeRuntimes("WebSocket", (runtime) => {
  test.each([
    ["the closing handshake", true],
    ["a close that got no answer", false],
  ])("a program that hung up first after %s may wait for the server on replay", async (_, isAnswered) => {
    const head = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n";
    // A ping lets the program go on, and closes nothing.
    const answer = Buffer.of(isAnswered ? 0x88 : 0x89, 0);
    const server = net.createServer((socket) =>
      socket.on("error", () => {}).on("data", (bytes) => socket.write(bytes[0] === 0x88 ? answer : head)),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const workspace = new Workspace(runtime);
    const program = workspace.program(async (_, port) => {
      const [{ connect }, { once }] = [await import("node:net"), await import("node:events")];
      const socket = connect(port, "127.0.0.1");
      socket.write("GET / HTTP/1.1\r\nHost: here\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n");
      await once(socket, "data");
      socket.write(Buffer.of(0x88, 0x80, 0, 0, 0, 0));
      await once(socket, "data");
      if (process.env.HANGS_UP) socket.resetAndDestroy();
    }, server.address().port);
    succeeded(await workspace.record(program, { env: { HANGS_UP: "yes" } }));
    server.close();
    expect((await workspace.show()).calls[0].error).toMatchObject({ side: "request" });
    succeeded(await workspace.replay());
  });

  for (const scheme of ["ws", "wss"]) {
    const run = lazily(async () => {
      const [workspace, server] = [new Workspace(runtime), await startServer(scheme)];
      const program = conversation(workspace, server.url, ["first", "second"]);
      return { workspace, url: server.url, ...(await workspace.roundTrip(program, [server])) };
    });

    test(`${scheme} replays text, binary, fragments, compression, pings, the subprotocol and the close code`, async () => {
      const lines = said((await run()).replayed);
      const session = lines[0].replace("hello ", "");
      expect(lines).toEqual([
        `hello ${session}`,
        ...["first", "second"].flatMap((word) => [`sending ${word}`, `ping ${session}`, `${word} in ${session}`]),
        true,
        expect.stringMatching(/^[0-9a-f]{64}$/),
        [4001, `done ${session}`, "v2", "permessage-deflate"],
      ]);
    });

    if (scheme === "ws") continue;

    test("each message is kept whole, with its time", async () => {
      const [{ messages, error }] = (await (await run()).workspace.show()).calls;
      const sent = messages.filter(({ from, type }) => from === "program" && !["ping", "pong"].includes(type));
      expect(sent.map(({ data, code }) => data ?? code)).toEqual(["first", "second", { base64: "AP8B" }, "bye", 4001]);
      expect(atob(messages.findLast(({ type }) => type === "binary").data.base64)).toHaveLength(1_200_003);
      expect(sent[1].at_ms).toBeGreaterThan(sent[0].at_ms);
      expect(error).toBeUndefined();
    });

    test("a fork keeps a replayed conversation, and it replays again", async () => {
      const { workspace, recorded } = await run();
      succeeded(await workspace.run(["fork", "run.instance", "--at", "1", "--offline"]));
      expect(succeeded(await workspace.replay([], { file: "run.fork.instance" })).stdout).toBe(recorded.stdout);
    });

    test("a changed message is named, and the program is told", async () => {
      const { workspace, url } = await run();
      const report = await workspace.report(conversation(workspace, url, ["first", "sequel"]));
      expect(report.divergences[0]).toMatchObject({
        kind: "changed-message",
        number: 2,
        recorded: "second",
        actual: "sequel",
      });
      expect(report.stderr).toContain('[1008,"codeinstances: WebSocket message 2 from the program differs');
      expect(report.code).toBe(1);
    });
  }
});
