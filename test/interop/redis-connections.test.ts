import { afterAll, describe, expect } from "bun:test";
import { once } from "node:events";
import { createServer } from "node:net";
import { cleanUp, cleanUpLater } from "../support/cleanup.ts";
import { startRedis } from "../support/redis.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { stepsOn, test } from "./redis-steps.ts";

const resp = (...commands: string[]) =>
  commands
    .map((command) => command.split(" "))
    .map((words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`)
    .join("");

/** On each connection, writes the bytes at once and prints all that comes back. `ends` says that no more will be written. */
function talk(workspace: Workspace, port: number, connections: { bytes: string; ends?: boolean }[]) {
  return workspace.program(
    async ({ say }, input) => {
      const { connect } = await import("node:net");
      for (const { bytes, ends } of input.connections) {
        const socket = connect({ host: "127.0.0.1", port: input.port });
        socket[ends ? "end" : "write"](bytes);
        let heard = "";
        socket.on("data", (data) => (heard += data)).on("error", ({ code }) => (heard += code));
        await new Promise((resolve) => socket.on("close", resolve));
        say(heard);
      }
    },
    { port, connections },
  );
}

describe("a connection to Redis", () => {
  afterAll(cleanUp);
  const newWorkspace = () => new Workspace(RUNTIMES[0]);

  test("skipped replies, RESET, a half-close and the server's hanging up all replay as they came", async () => {
    const [workspace, redis] = [newWorkspace(), await startRedis()];
    const silent = [
      "CLIENT REPLY OFF",
      "INCR n",
      "INCR n",
      "CLIENT REPLY ON",
      "CLIENT REPLY SKIP",
      "INCR n",
      "GET n",
      "QUIT",
    ];
    const reset = ["SELECT 1", "SUBSCRIBE a b", "PING", "RESET", "GET n", "MULTI", "SELECT 2", "EXEC", "GET n", "QUIT"];
    const killed = ["CLIENT KILL SKIPME no TYPE normal", "GET n"];
    const connections = [
      { bytes: resp(...silent) },
      { bytes: resp(...reset) },
      { bytes: resp("INCR n", "INCR n"), ends: true },
      { bytes: resp(...killed) },
    ];
    const { recorded } = await workspace.roundTrip(talk(workspace, redis.port, connections), [redis]);
    expect(said(recorded)).toEqual([
      "+OK\r\n$1\r\n3\r\n+OK\r\n",
      expect.stringMatching(
        /pong\r\n\$0\r\n\r\n\+RESET\r\n\$1\r\n3\r\n\+OK\r\n\+QUEUED\r\n\*1\r\n\+OK\r\n\$-1\r\n\+OK\r\n$/,
      ),
      ":4\r\n:5\r\n",
      ":1\r\n",
    ]);
    const gets = (await workspace.show()).calls.filter(({ request }) => request.method === "GET");
    expect(gets.map(({ request }) => new URL(request.url).pathname)).toEqual(["/0/n", "/0/n", "/2/n", "/0/n"]);
    expect(recorded.stderr).not.toContain("not recorded");
  });

  test("writes that the program didn't wait for all reach the server after it has ended", async () => {
    const [workspace, redis] = [newWorkspace(), await startRedis()];
    const input = { port: redis.port, start: resp("CLIENT REPLY OFF"), write: resp("INCR n") };
    const program = workspace.program(async (_, { port, start, write }) => {
      const socket = (await import("node:net")).connect({ host: "127.0.0.1", port });
      socket.write(start + write.repeat(5000), () => process.exit());
    }, input);
    succeeded(await workspace.record(program));
    expect(redis.cli("GET", "n")).toBe("5000");
    await redis.stop();
    expect(await workspace.report()).toMatchObject({ matched: true, calls: { followed: 5001 } });
  });

  test("a run whose recorder was killed replays to that point, past a subscription that was still open", async () => {
    const { workspace, redis, program } = await stepsOn();
    const steps = ["s SUBSCRIBE news", "a INCR n", "a ECHO last"];
    const recording = workspace.startRecording(program([...steps, "s hear"]));
    await recording.printed("last");
    recording.kill("SIGKILL");
    await recording.finished;
    await redis.stop();
    expect(await workspace.report(program(steps))).toMatchObject({
      complete: false,
      kinds: [],
      calls: { followed: 3 },
    });
  });

  test("what can't be read goes through untouched and is named, and a replay refuses it", async () => {
    const [workspace, redis] = [newWorkspace(), await startRedis()];
    const inline = `${resp("INCR n")}INCR n\r\n${resp("INCR n", "QUIT")}`;
    const recorded = succeeded(await workspace.record(talk(workspace, redis.port, [{ bytes: inline }])));
    expect(said(recorded)).toEqual([":1\r\n:2\r\n:3\r\n+OK\r\n"]);
    expect(recorded.stderr).toContain(
      `not recorded: ${redis.endpoint} (a connection there carried something other than calls`,
    );
    const { kinds, stderr } = await workspace.report();
    expect([kinds[0], redis.cli("GET", "n")]).toEqual(["refused-connection", "3"]);
    expect(stderr).toContain(":1\\r\\n-ERR codeinstances: ");
  });

  test("a server that answers in something else reaches the program as it is", async () => {
    const workspace = newWorkspace();
    const server = createServer((socket) => socket.once("data", () => socket.end("+OK\r\n$3\r\nnot RESP\r\n")));
    await once(server.listen(0, "127.0.0.1"), "listening");
    cleanUpLater(() => server.close());
    const recorded = succeeded(
      await workspace.record(talk(workspace, server.address().port, [{ bytes: resp("GET a", "GET b", "GET c") }])),
    );
    expect(said(recorded)).toEqual(["+OK\r\n$3\r\nnot RESP\r\n"]);
    expect(recorded.stderr).toContain("not recorded");
    expect((await workspace.report()).matched).toBe(false);
  });

  test("redis-cli replays without the password that its command line had, and replication only passes through", async () => {
    const [workspace, redis] = [
      newWorkspace(),
      await startRedis({ password: "tiger9", settings: { "repl-diskless-sync-delay": 0 } }),
    ];
    const cli = (...args) => [toolchain("redis-cli"), "-p", `${redis.port}`, "-a", "tiger9", ...args];
    const copied = succeeded(await workspace.record(cli("--rdb", "copy.rdb"), { file: "copy.instance" }));
    expect([workspace.read("copy.rdb").toString("latin1", 0, 5), copied.stderr]).toEqual([
      "REDIS",
      expect.stringContaining("not recorded"),
    ]);
    const { recorded } = await workspace.roundTrip(cli("-3", "-n", "2"), [redis], {
      stdin: "HSET h f v\nHGETALL h\nTIME\n",
    });
    expect(recorded.stdout).toMatch(/^1\nf v\n\d+\n\d+\n$/);
    expect(JSON.stringify(await workspace.show())).not.toContain("tiger9");
  });

  test("a new user's password and its hash stay out of the file, though the program prints them", async () => {
    const { workspace, redis, record } = await stepsOn();
    const [password, , users] = await record([
      "a ACL GENPASS",
      "a ACL SETUSER ada on >tiger9 +@all",
      "a ACL LIST",
      "b AUTH ada tiger9",
      "b ACL WHOAMI",
    ]);
    await redis.stop();
    succeeded(await workspace.replay());
    const shown = JSON.stringify(await workspace.show());
    for (const secret of [password, /#(\w{64})/.exec(users.join())[1], "tiger9"]) expect(shown).not.toContain(secret);
  });

  test("a large value with a credential in it replays, and a changed one doesn't", async () => {
    const { workspace, redis, record, report } = await stepsOn({ password: "tiger-lily-4821-pw" });
    const value = (end: string) =>
      JSON.stringify({ before: "x".repeat(1_500_000), password: "Qx7Lm2Pz9Rt4Vb", after: "y".repeat(300_000) + end });
    const steps = (end) => [["a", "SET", "big", value(end)], "a GET big", "a STRLEN big"];
    await record(steps("1"));
    await redis.stop();
    const { before, password, after } = JSON.parse(said(succeeded(await workspace.replay()))[1]);
    expect([before.length, password, after.length]).toEqual([1_500_000, expect.stringContaining("REDACTED"), 300_001]);
    expect((await report(steps("2"))).divergences[0].changes).toMatchObject([{ path: "SET.arg2 → after" }]);
  });
});
