// The servers stay up on replay here, to show that no call of a marked test reaches them.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { testAuthority } from "../../support/authority.ts";
import { startServer } from "../../support/http2/start-server.ts";
import { TestProject } from "../../support/javascript-runners.ts";
import { startModel } from "../../support/model-api.ts";
import { startPostgres } from "../../support/postgres.ts";
import { startRedis } from "../../support/redis.ts";
import { Running } from "../../support/running.ts";
import { NODE } from "../../support/runtimes.ts";
import { ROOT, testWith } from "../../support/toolchains.ts";
import { closedPort, startUpstream } from "../../support/upstream.ts";
import { describeRunners } from "./each-runner.ts";

async function startWebSocketServer() {
  const port = await closedPort();
  const script = `${ROOT}/test/support/websocket-server.mjs`;
  await new Running([NODE, script, `${port}`, JSON.stringify(testAuthority.identity)], { patience: 120_000 }).printed(
    "listening",
  );
  return `wss://localhost:${port}`;
}

describeRunners("calls", (runner) => {
  const isBun = runner.kind === "bun-test";

  test("clients and idle connections from before the test don't go live, and unmarked tests do", async () => {
    const upstream = await startUpstream({ secure: true });
    const env = { URL: upstream.origin, WS: await startWebSocketServer(), NO_PROXY: "127.0.0.1,localhost" };
    const project = new TestProject(runner, env);
    project.write(
      "early.cjs",
      `const { execFileSync } = require("node:child_process");
      const https = require("node:https");
      const agent = new https.Agent({ keepAlive: true, secureContext: require("node:tls").createSecureContext() });
      const taken = fetch;
      const url = process.env.URL;
      exports.early = async (path) => [
        await taken(url + path, { method: "POST", body: "fetch" }).then((response) => response.text()),
        await new Promise((resolve, reject) =>
          https.get(url + path, { agent }, (response) => resolve(response.toArray().then(String))).on("error", reject)),
        String(execFileSync(process.execPath, ["-e", \`fetch("\${url + path}").then((r) => r.text()).then(console.log)\`])),
      ];`,
    );
    project.tests(
      `import { once } from "node:events";
      import http from "node:http";
      import { Worker } from "node:worker_threads";
      import WebSocket from "ws";
      const own = http.createServer((request, response) => response.end("own"));
      beforeAll(async () => { await once(own.listen(0, "127.0.0.1"), "listening"); });
      afterAll(() => { own.close(); own.closeAllConnections(); });
      const variables = () => Object.entries(process.env).filter(([name]) => /proxy|^codeinstances_s|cert|_options|^TZ/i.test(name));
      const atStart = variables();
      const live = async () => {
        await early("/live");
        assert.deepEqual(variables(), atStart);
        structuredClone({ env: process.env });
      };
      unmarked("before", live);
      test("one", async () => see("one", await early("/marked")));
      test("two", async () => {
        const socket = new WebSocket(process.env.WS);
        const [hello] = await once(socket, "message");
        socket.send("bye");
        await once(socket, "close");
        const [fromThread] = await once(new Worker("./thread.mjs"), "message");
        see("two", [String(hello), fromThread, await early("/marked")]);
        assert.equal(await (await fetch("http://127.0.0.1:" + own.address().port)).text(), "own");
      });
      unmarked("after", live);`,
      { first: 'import { early } from "./early.cjs";' },
    );
    // The connections of this one are idle before the plugin is even loaded.
    project.write(
      "b.test.mjs",
      `import https from "node:https";
      const both = async (path) => {
        await (await fetch(process.env.URL + path)).text();
        await new Promise((resolve, reject) =>
          https.get(process.env.URL + path, (response) => response.resume().on("end", resolve)).on("error", reject));
      };
      await both("/live");
      await new Promise((resolve) => setTimeout(resolve, 20));
      const { test } = await import("codeinstances/${runner.kind}");
      test("late import", () => both("/marked"));`,
    );
    project.write(
      "thread.mjs",
      `import { parentPort } from "node:worker_threads";
      parentPort.postMessage(await (await fetch(process.env.URL + "/marked")).text());`,
    );
    const paths = () => upstream.requests.splice(0).map(({ path }) => path);
    const recorded = await project.pass("record");
    expect(paths().filter((path) => path === "/marked")).toHaveLength(9);
    expect((await project.pass()).seen).toEqual(recorded.seen);
    expect(paths()).toEqual(Array(8).fill("/live"));
  });

  test("an SDK's client that is built at import needs no key on replay, and the file holds none", async () => {
    const model = await startModel();
    const project = new TestProject(runner, { OPENAI_BASE_URL: `${model.origin}/v1` });
    project.write("agent.mjs", 'import OpenAI from "openai";\nexport const client = new OpenAI();');
    project.tests(`
      import { client } from "./agent.mjs";
      const hasKey = Boolean(process.env.OPENAI_API_KEY);
      test("chat", async () => {
        const messages = [{ role: "user", content: "Hello" }];
        see("answer", (await client.chat.completions.create({ model: "m", messages })).choices[0].message.content);
      });
      unmarked("key", () => see("key", [hasKey, process.env.OPENAI_API_KEY ?? null]));`);
    const key = "sk-made-up-0123456789abcdefghijklmnop";
    const recorded = await project.pass("record", [], { OPENAI_API_KEY: key });
    await model.stop();
    expect((await project.pass()).seen).toEqual({ answer: recorded.seen.answer, key: [false, null] });
    const shown = await project.start([
      NODE,
      "node_modules/codeinstances/dist/cli.js",
      "export",
      "a.test.mjs.instances/chat.instance",
      "-o",
      "chat.har",
    ]);
    expect(shown.code).toBe(0);
    expect(readFileSync(project.path("chat.har"), "utf8")).not.toContain(key);
  });

  test("a connection that is held open from outside is refused, and so is a call after the test's end", async () => {
    const [upstream, http2] = [await startUpstream(), await startServer("server.mjs", true)];
    const env = { URL: upstream.origin, PORT: `${upstream.port}`, H2: http2.origin, WS: await startWebSocketServer() };
    const project = new TestProject(runner, env);
    project.write(
      "early.mjs",
      `import net from "node:net";
      export const early = net.connect(Number(process.env.PORT), "127.0.0.1").on("error", () => {});`,
    );
    project.tests(
      `import { once } from "node:events";
      import http2 from "node:http2";
      import net from "node:net";
      import ws from "ws";
      let socket, session, webSocket, release;
      beforeAll(async () => {
        socket = net.connect(Number(process.env.PORT), "127.0.0.1").on("error", () => {});
        session = http2.connect(process.env.H2).on("error", () => {});
        webSocket = new ws(process.env.WS).on("error", () => {});
        await Promise.all([once(socket, "connect"), once(session, "connect"), once(webSocket, "open")]);
      });
      afterAll(() => { socket.destroy(); early.destroy(); session.destroy(); webSocket.terminate(); });
      const quietly = async (work) => { try { await work(); } catch {} await sleep(10); };
      test("socket", () => quietly(() => socket.write("GET /socket HTTP/1.1\\r\\n\\r\\n")));
      test("early", () => quietly(() => early.write("GET /early HTTP/1.1\\r\\n\\r\\n")));
      test("session", () => quietly(() => session.request({ ":path": "/" }).on("error", () => {}).end()));
      test("web_socket", () => quietly(() => webSocket.send("hello")));
      let late;
      test("leaves_work", () => {
        late = new Promise((resolve) => { release = resolve; }).then(() => ask("late")).then(() => "answered", () => "refused");
      });
      let ofHook;
      describe("suite", () => {
        beforeEach(() => { ofHook = late.then(() => ask("hook")).then(() => "answered", () => "refused"); });
        test("hook_leaves_work", () => {});
      });
      unmarked("waits", async () => { release(); see("late", await late); see("hook", await ofHook); });`,
      { first: 'import { early } from "./early.mjs";' },
    );
    const { failed, output, seen } = await project.run("record");
    expect(failed).toEqual(["early", "session", "socket", "web_socket"]);
    expect(output).toContain(`the test used a connection to 127.0.0.1:${upstream.port} that was opened outside it`);
    expect(output).toContain('refused a call that "leaves_work" made after its end');
    expect(seen).toEqual({ late: "refused", hook: "refused" });
    expect(upstream.requests).toHaveLength(0);
  });

  testWith("postgres", "redis")("database clients that tests share give each test its own connection", async () => {
    const [postgres, redis] = [await startPostgres({ tls: true }), await startRedis()];
    const project = new TestProject(runner, {
      DATABASE_URL: `${postgres.url}?sslmode=verify-full`,
      REDIS_URL: redis.url,
    });
    postgres.sql("create sequence calls");
    const write = (names: string[], whileIdle = "") =>
      project.tests(`
        import Redis from "ioredis";
        import pg from "pg";
        import postgres from "postgres";
        const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
        const sql = postgres(process.env.DATABASE_URL);
        const redis = new Redis(process.env.REDIS_URL);
        beforeAll(() => Promise.all([pool.query("select 1"), sql\`select 1\`, redis.ping()]).then(() => {}));
        afterAll(async () => { redis.disconnect(); await Promise.all([pool.end(), sql.end()]); });
        // Without it, the hooks would serve only replayed tests, and be refused.
        unmarked("live", () => {});
        for (const name of ${JSON.stringify(names)}) {
          test(name, async () => {
            if (name === "idle") { await sleep(150); ${whileIdle} return; }
            const [{ rows }, more] = [await pool.query("select nextval('calls')"), await sql\`select nextval('calls')\`];
            see(name, [rows[0].nextval, more[0].nextval, await redis.incr("calls")]);
          });
        }`);
    write(["idle", "one", "two"]);
    const recorded = await project.pass("record");
    expect(recorded.seen).toEqual({ one: ["1", "2", 1], two: ["3", "4", 2] });
    // ioredis connects again by itself, during a test that doesn't use it.
    write(["two", "idle", "one"]);
    expect((await project.pass()).seen).toEqual(recorded.seen);
    write(["two", "idle", "one"], 'await redis.get("new").catch(() => {});');
    expect((await project.run()).failed).toEqual(["idle"]);
    expect([postgres.sql("select last_value from calls"), redis.cli("get", "calls")]).toEqual(["4", "2"]);
  });

  test("a kept command runs only while recording", async () => {
    const project = new TestProject(runner);
    project.tests(`
      import { execFile, execSync } from "node:child_process";
      import { promisify } from "node:util";
      for (const name of ["one", "two"]) {
        test(name, { instance: { tool: ["mktemp *"] } }, async () =>
          see(name, [String(execSync("mktemp made.XXXXXX")), (await promisify(execFile)("mktemp", ["made.XXXXXX"])).stdout]));
      }
      unmarked("counts", () => see("made", String(execSync("ls made.* | wc -l")).trim()));`);
    const recorded = await project.pass("record");
    expect(recorded.seen.made).toBe("4");
    expect((await project.pass()).seen).toEqual(recorded.seen);
  });

  if (!isBun) return;
  test("Bun's native WebSocket is kept, and its native database clients and sockets are refused", async () => {
    const upstream = await startUpstream();
    const project = new TestProject(runner, { PORT: `${upstream.port}`, WS: await startWebSocketServer() });
    project.tests(`
      import { RedisClient, SQL } from "bun";
      const { PORT } = process.env;
      const quietly = (work) => async () => { try { await work(); } catch {} };
      test("web_socket", async () => {
        const socket = new WebSocket(process.env.WS);
        see("hello", await new Promise((resolve) => { socket.onmessage = ({ data }) => resolve(data); }));
        socket.send("bye");
        await new Promise((resolve) => { socket.onclose = resolve; });
      });
      test("own_server", async () => {
        using server = Bun.serve({ port: 0, hostname: "127.0.0.1", fetch: () => new Response("own") });
        assert.equal(await (await fetch(server.url)).text(), "own");
      });
      test("sql", quietly(() => new SQL("postgres://127.0.0.1:" + PORT + "/shop")\`select 1\`));
      test("transaction", quietly(() => new SQL("postgres://127.0.0.1:" + PORT + "/shop").begin(() => {})));
      test("sqlite", () => new SQL(":memory:")\`select 1\`.then(() => {}));
      test("redis", quietly(() => new RedisClient("redis://127.0.0.1:" + PORT).get("a")));
      test("socket", quietly(() => Bun.connect({ hostname: "127.0.0.1", port: Number(PORT), socket: { data() {} } })));`);
    const recorded = await project.run("record");
    expect(recorded.failed).toEqual(["redis", "socket", "sql", "transaction"]);
    expect(recorded.output).toContain("Bun's SQL can't be recorded or replayed in a test; use pg or postgres");
    expect(upstream.connections).toHaveLength(0);
    expect((await project.pass("replay", ["-t", "web_socket|own_server"])).seen).toEqual(recorded.seen);
  });
});
