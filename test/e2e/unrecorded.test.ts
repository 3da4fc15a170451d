import { expect, test } from "bun:test";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { TEST_HOST, testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

/** Something like a database: it answers each line, and may greet first. */
async function startLineServer({ greets, secure }) {
  const state = { connections: 0 };
  function serve(socket) {
    state.connections++;
    socket.on("error", () => {});
    if (greets) socket.write("220 ready\n");
    socket.on("data", (line) => socket.end(`${String(line).trim()} ${randomUUID()}\n`));
  }
  const server = secure ? tls.createServer(testAuthority.identity, serve) : net.createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpLater(() => server.close());
  return Object.assign(state, { greets, secure, port: server.address().port });
}

function talkTo(workspace, servers) {
  return workspace.program(async ({ say }, targets) => {
    for (const { port, greets, secure } of targets) {
      const socket = (await import(secure ? "node:tls" : "node:net")).connect({ host: "127.0.0.1", port });
      if (greets) socket.once("data", () => socket.write("PING\n"));
      else socket.write("PING\n");
      let heard = "";
      socket.on("data", (data) => (heard += data)).on("error", (error) => (heard = error.code));
      await new Promise((resolve) => socket.on("close", resolve));
      say(heard.replace(/[0-9a-f-]{36}/, "ID"));
    }
  }, servers);
}

describeRuntimes("what can't be recorded", (runtime) => {
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const kinds = [false, true].flatMap((secure) => [false, true].map((greets) => ({ secure, greets })));
    const servers = await Promise.all(kinds.map(startLineServer));
    const recorded = succeeded(await workspace.record(talkTo(workspace, servers)));
    return { workspace, servers, recorded, endpoints: servers.map(({ port }) => `127.0.0.1:${port}`) };
  });

  test("other protocols pass through, whoever speaks first, and are named", async () => {
    const { workspace, recorded, endpoints } = await run();
    expect(said(recorded)).toEqual(["PING ID\n", "220 ready\nPING ID\n", "PING ID\n", "220 ready\nPING ID\n"]);
    for (const endpoint of endpoints)
      expect(recorded.stderr).toContain(`not recorded: ${endpoint} (it isn't HTTP, PostgreSQL or Redis)`);
    expect((await workspace.show()).unrecorded).toEqual(
      endpoints.map((endpoint) => ({ endpoint, reason: "not-http" })),
    );
  });

  test("replay refuses and reports them, though the servers are up", async () => {
    const { workspace, servers, endpoints } = await run();
    const before = servers.map(({ connections }) => connections);
    const { divergences, stderr } = await workspace.report();
    expect(divergences.filter(({ kind }) => kind === "refused-connection").map(({ endpoint }) => endpoint)).toEqual(
      endpoints,
    );
    expect(stderr.match(/ECONNREFUSED/g)).toHaveLength(4);
    expect(servers.map(({ connections }) => connections)).toEqual(before);
  });

  test("replay refuses ones that the recording never saw", async () => {
    const { workspace } = await run();
    const servers = await Promise.all([true, false].map((greets) => startLineServer({ greets, secure: false })));
    const { kinds } = await workspace.report(talkTo(workspace, servers));
    expect(kinds).toEqual(["refused-connection", "refused-connection", "stdout"]);
    expect(servers.map(({ connections }) => connections)).toEqual([0, 0]);
  });

  test("--allow lets them go live, and says so", async () => {
    const { workspace, servers } = await run();
    const flags = ["--upstream-ca", "upstream.pem", ...servers.flatMap(({ port }) => ["--allow", `localhost:${port}`])];
    const { matched, notes } = await workspace.report([], { flags });
    expect([matched, notes.filter((note) => note.includes("went live")).length]).toEqual([true, 4]);
  });

  testWith("curl")(
    "without the gate, a client with roots of its own gets a hint, and works under --passthrough",
    async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ secure: true })];
      const command = [toolchain("curl"), "-sS", "--cacert", "upstream.pem", upstream.origin];
      const rejected = await workspace.record(command, { flags: ["--no-gate"] });
      expect([rejected.code, upstream.requests.length]).toEqual([60, 0]);
      expect(rejected.stderr).toMatch(/rejected our certificate.*--passthrough/);
      const passed = succeeded(await workspace.record(command, { flags: ["--passthrough", "127.0.0.1"] }));
      expect(passed.stdout).toBe(upstream.requests[0].token);
      expect(await workspace.show()).toMatchObject({ calls: [], unrecorded: [{ reason: "passthrough" }] });
    },
  );

  testWith("curl")("a server that demands a client's certificate fails the call, and not the recorder", async () => {
    const server = https.createServer({ ...testAuthority.identity, requestCert: true }, (_, response) =>
      response.end(),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    cleanUpLater(() => server.close());
    const script = `for try in 1 2 3 4 5 6; do "$0" -s https://127.0.0.1:${server.address().port}/; done; echo survived`;
    const { stdout, stderr } = succeeded(await new Workspace(runtime).record(["sh", "-c", script, toolchain("curl")]));
    expect([stdout, stderr]).toEqual(["survived\n", expect.stringContaining("demands a client's certificate")]);
  });

  testWith("python3")("a slow server gets all that a program wrote before it ended, without the gate too", async () => {
    const server = net.createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    cleanUpLater(() => server.close());
    const script = `import socket
client, sent = socket.create_connection(("127.0.0.1", ${server.address().port})), 0
client.settimeout(0.5)
try:
    while True: sent += client.send(b"*1 x" * 16384)
except TimeoutError: print(sent, "full", flush=True)`;
    const running = new Workspace(runtime).startRecording([toolchain("python3"), "-c", script], {
      flags: ["--no-gate"],
    });
    const [socket] = await once(server, "connection");
    await running.printed("full");
    // Longer than the recorder waits for any other connection.
    await Bun.sleep(1500);
    const received = Buffer.concat(await socket.toArray()).length;
    expect(succeeded(await running.finished).stdout).toBe(`${received} full\n`);
  });

  testWith("curl")("a server that the run starts is reached for real in both modes, on any port", async () => {
    const workspace = new Workspace(runtime);
    const [node, server] = workspace.program(async ({ say }) => {
      const { createServer } = await import("node:http");
      const own = createServer((_, response) => {
        say("served");
        response.setHeader("connection", "close").end();
        own.close();
      });
      setTimeout(() => own.listen(Number(process.env.PORT), "127.0.0.1"), 300);
    });
    const script = `"$0" "$1" & until "$2" -s "http://127.0.0.1:$PORT/"; do sleep 0.05; done; wait`;
    const command = ["sh", "-c", script, node, server, toolchain("curl")];
    const recorded = succeeded(await workspace.record(command, { env: { PORT: String(await closedPort()) } }));
    const replayed = succeeded(await workspace.replay([], { env: { PORT: String(await closedPort()) } }));
    expect([said(recorded), said(replayed)]).toEqual([["served"], ["served"]]);
    expect(recorded.stderr).not.toContain("warning");
  });

  test("a name's addresses come back with no resolver", async () => {
    const workspace = new Workspace(runtime);
    const program = workspace.program(
      async ({ say }, host) => say(await (await import("node:dns/promises")).lookup(host)),
      TEST_HOST,
    );
    const { replayed } = await workspace.roundTrip(program, [], { flags: ["--resolve", `${TEST_HOST}=127.0.0.77`] });
    expect(said(replayed)).toEqual([{ address: "127.0.0.77", family: 4 }]);
  });
});
