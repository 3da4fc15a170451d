import { expect, test } from "bun:test";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { type Incoming, startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const CHUNKED = "Transfer-Encoding: chunked";
const switching = (protocol: string) => `HTTP/1.1 101 Go\r\nConnection: Upgrade\r\nUpgrade: ${protocol}\r\n\r\n`;

const AMBIGUOUS = [
  { headers: ["Content-Length: 1", CHUNKED], body: "0\r\n\r\n", cause: "both Content-Length and Transfer-Encoding" },
  { headers: ["Host: other"], body: "", cause: "more than one Host" },
  { headers: ["X: 1", " Content-Length: 1"], body: "a", cause: "folded" },
  { headers: [CHUNKED], body: "1\r\na\r\nzz\r\n", cause: "not a chunk size" },
  { headers: [`X: ${"a".repeat(2 ** 20)}`], body: "", cause: "over the limit of 1 MiB" },
];

const routes = {
  async "/early"(request: Incoming) {
    await request.send(switching("echo"));
    await request.send((await request.wire.take(5)) + request.token);
    request.wire.socket.end();
  },
  async "/broken"(request: Incoming) {
    await request.send(`${switching("websocket")}\x81\x24${request.token}\x01\x01a`);
    await request.wire.take(6);
    await request.send("\x81\x81maskb");
    request.wire.socket.end();
  },
  "/length": (request: Incoming) =>
    request.send(`HTTP/1.1 200 OK\r\nContent-Length: 36\r\nContent-Length: 9\r\n\r\n${request.token}`),
  "/slow": (request: Incoming) => request.send("HTTP/1.1 100 Continue\r\n\r\n").then(() => request.readBody()),
};

describeRuntimes("the rules of HTTP", (runtime) => {
  test("a request with ambiguous framing gets 400, and the server never has it whole", async () => {
    const workspace = new Workspace(runtime);
    const upstreams = [await startUpstream({ routes }), await startUpstream({ routes, secure: true })];
    const program = workspace.program(
      async ({ connect, say }, { origins, cases }) => {
        for (const origin of origins) {
          for (const { headers, body } of cases) {
            const wire = await connect(origin);
            await wire.request("POST", "/", headers, body);
            say((await wire.response()).raw);
          }
          const wire = await connect(origin);
          await wire.request("POST", "/slow", ["Transfer-Encoding: chunked"]);
          await wire.head();
          await wire.send("zz\r\n");
          say((await wire.response()).raw);
        }
      },
      { origins: upstreams.map(({ origin }) => origin), cases: AMBIGUOUS },
    );
    const causes = [...AMBIGUOUS.map(({ cause }) => cause), "not a chunk size"];
    expect(said(succeeded(await workspace.record(program)))).toEqual(
      [...causes, ...causes].map((cause) => expect.stringMatching(new RegExp(`^HTTP/1.1 400 .*${cause}`, "s"))),
    );
    for (const { requests } of upstreams) expect(requests.map(({ path, body }) => path + body)).toEqual(["/slow"]);
  });

  const run = lazily(async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ routes })];
    const program = workspace.program(async ({ connect, connectToProxy, call, say }, origin) => {
      const { socket, credential } = await connectToProxy();
      socket.destroy();
      const sent = async (...lines) => {
        const wire = await connect(origin);
        await wire.send(lines.map((line) => `${line}\r\nHost: ${new URL(origin).host}\r\n${credential}\r\n`).join(""));
        const bodies = [];
        for (const _ of lines) bodies.push((await wire.response()).body);
        wire.close();
        return bodies;
      };
      const options = await sent("OPTIONS * HTTP/1.1", `OPTIONS ${origin} HTTP/1.1`, `OPTIONS ${origin}/ HTTP/1.1`);
      const [tunnel] = await sent(`CONNECT ${origin}/ HTTP/1.1`);
      const eager = await connect(origin);
      await eager.request("GET", "/early", ["Connection: Upgrade", "Upgrade: echo"], "hello");
      const early = await eager.take(Infinity);
      const live = await connect(origin);
      await live.request("GET", "/broken", ["Connection: Upgrade", "Upgrade: websocket"]);
      const opening = (await live.head()) + (await live.take(38));
      await live.send("\x81\x80mask");
      const broken = opening + (await live.take(Infinity));
      say({ options, tunnel, early, broken, length: (await call(`${origin}/length`)).raw });
    }, upstream.origin);
    const [seen] = said((await workspace.roundTrip(program, [upstream])).replayed);
    return { seen, requests: upstream.requests };
  });

  test("pipelined OPTIONS reach the server with the asterisk where they mean it, and are answered in order", async () => {
    const { seen, requests } = await run();
    expect(requests.slice(0, 3).map(({ path }) => path)).toEqual(["*", "*", "/"]);
    expect(seen.options).toEqual(requests.slice(0, 3).map(({ token }) => token));
  });

  test("CONNECT with a URL is refused", async () => {
    expect((await run()).seen.tunnel).toBe("codeinstances: CONNECT needs HOST:PORT\n");
  });

  test.each([
    ["bytes sent ahead of a 101 reach the server", "early"],
    ["a broken WebSocket frame replays as it came, with the fragment before it", "broken"],
    ["a response with two lengths is the program's to judge", "length"],
  ])("%s", async (_, name) => {
    const { seen, requests } = await run();
    expect(seen[name]).toBe(requests.find(({ path }) => path === `/${name}`).sent);
  });
});
