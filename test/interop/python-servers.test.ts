import { afterAll, describe, expect } from "bun:test";
import { dirname, join } from "node:path";
import { testAuthority } from "../support/authority.ts";
import { cleanUp } from "../support/cleanup.ts";
import { startServer } from "../support/http2/start-server.ts";
import { startPostgres } from "../support/postgres.ts";
import { startRedis } from "../support/redis.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { runsIn, startSplit, until } from "../support/split.ts";
import { extended } from "../support/suites.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const PROGRAMS = join(import.meta.dirname, "programs/servers");
const SLOW = 120_000;
const SERVICE_TOKEN = "svc-8d1f0c77e2b94a6f9c3d5e7a";
const NUMBERS = Array.from({ length: 8 }, (_, n) => n + 1);
const test = testWith("servers");

const bin = (name) => join(dirname(toolchain("servers")), name);
const uvicorn =
  (app, ...flags) =>
  (port) => [bin("uvicorn"), `${app}:app`, "--port", `${port}`, ...flags];
const gunicorn =
  (app, ...flags) =>
  (port) => [bin("gunicorn"), `${app}:app`, "-b", `127.0.0.1:${port}`, ...flags];

async function service(runtime, command, { routes = {}, flags = [], env: more = {}, files = {} } = {}) {
  const workspace = new Workspace(runtime);
  for (const [name, text] of Object.entries(files)) workspace.write(name, text);
  const upstream = await startUpstream({
    secure: true,
    routes: { "/quote": (request) => request.reply(`{"id":"${request.token}"}`), ...routes },
  });
  const env = {
    API: upstream.origin,
    PYTHONPATH: PROGRAMS,
    HOME: workspace.folder,
    SSL_CERT_FILE: "upstream.pem",
    ...more,
  };
  const server = await startSplit(workspace, command, { flags, env: { ...env, SERVICE_TOKEN } });
  async function stop() {
    const stopped = await server.stop();
    await upstream.stop();
    return stopped;
  }
  const report = (file, { flags = [], ...changed } = {}) =>
    workspace.report([], { file, flags, env: { ...env, ...changed } });
  async function matches({ file }) {
    const found = await report(file);
    expect(found.divergences, found.stderr).toEqual([]);
    return found;
  }
  return { ...server, workspace, upstream, env, stop, report, matches };
}

const lines = ({ own }) => own.map(({ line }) => line.replace(/\?.*/, "")).sort();

describeRuntimes("FastAPI on uvicorn", (runtime) => {
  test(
    "requests that overlap each get their own calls, values and output, and replay alone",
    async () => {
      const server = await service(runtime, uvicorn("fastapi_app"));
      await server.fetch("/health");
      const answers = await Promise.all(NUMBERS.map(async (n) => (await server.post("/ask", { n })).text()));
      const { runs, stderr } = await server.stop();
      expect(stderr).toContain("kept 8 of 9 runs in runs (0 failed");
      expect(stderr).not.toContain("warning");
      for (const run of runs) {
        const { n } = JSON.parse(run.served.sent);
        expect(run.file).toMatch(/^runs\/\d{4}-\d\d-\d\dT\d{6}-POST-ask-[\da-f]{4}\.instance$/);
        expect(lines(run)).toEqual([`GET /queued/${n}`, `GET /second/${n}`, `GET /third/${n}`, `POST /first/${n}`]);
        expect(run).toMatchObject({
          outcome: "status 200",
          stdout: `asked ${n}\n`,
          served: { answer: answers[n - 1] },
        });
        expect(run.calls[0]).toMatchObject({ role: "start-up", line: "GET /config" });
      }
      expect(await server.matches(runs.at(-1))).toMatchObject({ calls: { recorded: 4, followed: 4 }, notes: [] });
    },
    SLOW,
  );
});

describe("Python's servers", () => {
  const [runtime] = RUNTIMES;
  afterAll(cleanUp);

  test(
    "threads, commands and work after the response stay with their request",
    async () => {
      const server = await service(runtime, uvicorn("fastapi_app", "--loop", "asyncio", "--http", "h11"));
      const paths = ["/sync/1", "/sync/2", "/sync/3", "/later/12", "/later/13", "/child/4", "/child/5"];
      await Promise.all(paths.map(async (path) => (await server.post(path, {})).text()));
      await until(() => server.upstream.requests.filter(({ path }) => path.startsWith("/thread/")).length === 2);
      const { runs } = await server.stop();
      const byName = Object.fromEntries(runs.map((run) => [run.name.slice(5), run]));
      expect(lines(byName["/sync/3"])).toEqual(["GET /pool/3", "GET /sync/3"]);
      expect(lines(byName["/child/5"])).toEqual(["GET /child/5"]);
      expect(lines(byName["/later/12"])).toEqual(["GET /background/12", "GET /task/12", "GET /thread/12"]);
      expect([byName["/later/12"].outcome, byName["/later/13"].outcome]).toEqual([
        "status 200",
        "status 200, LookupError",
      ]);
      for (const path of ["/sync/3", "/child/5", "/later/13"]) await server.matches(byName[path]);
    },
    SLOW,
  );

  test(
    "a streamed response stays streamed, and one that its client left replays too",
    async () => {
      const held = [];
      const server = await service(runtime, uvicorn("fastapi_app"), {
        routes: { "/piece/1": (one) => held.push(one) },
      });
      const [whole, left] = [(await server.fetch("/stream")).body.getReader(), new AbortController()];
      expect(new TextDecoder().decode((await whole.read()).value)).toStartWith("data: ");
      await (await until(() => held.shift())).reply();
      while (!(await whole.read()).done);
      await (await server.fetch("/stream", { signal: left.signal })).body.getReader().read();
      const abandoned = await until(() => held.shift());
      left.abort();
      await abandoned.wire.head();
      const { runs } = await server.stop();
      expect(runs.map(({ served }) => served.error).sort()).toEqual(["the client left", undefined]);
      for (const run of runs) await server.matches(run);
    },
    SLOW,
  );

  test(
    "credentials stay out, a cached token is lent, and other missing state is explained",
    async () => {
      const [token, session] = ["tok_5f2a9c1e7b3d4f6a8c0e2b4d", "s3ss10n7f6e5d4c3b2a1908"];
      const routes = { "/token": (request) => request.reply(`{"access_token":"${token}"}`) };
      const server = await service(runtime, uvicorn("fastapi_app"), { routes });
      const ask = (path, key = SERVICE_TOKEN) =>
        server.fetch(path, { headers: { authorization: `Bearer ${key}`, cookie: `lang=de; session=${session}` } });
      for (const path of ["/private?cached=first", "/private?second", "/private?cached=third"]) await ask(path);
      await ask("/private?fourth", "k3y-from-the-code-0123");
      const { runs } = await server.stop();
      const [second, third, fourth] = ["second", "third", "fourth"].map((word) =>
        runs.find(({ served }) => served.line.endsWith(word)),
      );
      for (const { file } of runs)
        for (const secret of [token, session, SERVICE_TOKEN, "from-the-code"])
          expect(server.workspace.read(file).toString("latin1")).not.toContain(secret);
      expect(second.calls.filter(({ role }) => role === "borrowed")).toMatchObject([{ line: "POST /token" }]);
      await server.matches(second);
      const uncached = await server.report(third.file);
      expect(uncached.divergences[0].message).toContain("/cached isn't in the recording");
      expect(uncached.notes.join()).toContain("its process had begun 2 earlier requests");
      expect((await server.report(fourth.file)).notes.join()).toContain("--header 'authorization: …'");
      const flags = ["--header", "Authorization: Bearer other-from-the-code-0123"];
      expect((await server.report(fourth.file, { flags })).divergences).toEqual([]);
    },
    SLOW,
  );

  test(
    "what a server does beside a request stays out of its file, its replay and its fork",
    async () => {
      const server = await service(runtime, uvicorn("busy_app"));
      const { workspace, upstream, env } = server;
      const socket = new WebSocket(`ws://127.0.0.1:${server.port}/chat`);
      socket.onopen = () => socket.send("another user's words");
      await new Promise((resolve) => socket.addEventListener("message", resolve));
      for (const path of ["/beside", "/download", "/own-loop"]) await (await server.post(path, {})).text();
      const runs = await until(async () => {
        const found = await runsIn(workspace).catch(() => []);
        return found.filter(({ id }) => id).length === 3 && found;
      });
      const [beside, download] = ["POST /beside", "POST /download"].map((name) =>
        runs.find((run) => run.name === name),
      );
      expect(beside.calls.map(({ line }) => line)).toEqual(["POST /beside", "GET /first", "GET /second"]);

      const jobsTaken = () => upstream.requests.filter(({ path }) => path === "/take-a-job").length;
      const fork = (more, ...flags) =>
        workspace.run(["fork", beside.file, "--at", "2", "-o", "f.instance", ...flags], { env: { ...env, ...more } });
      const { host } = new URL(upstream.origin);
      succeeded(await fork({}));
      const { stderr } = await fork({ WAITS: "1" });
      expect(stderr).toContain(`calls to ${host} were held back`);
      expect(stderr).toContain(`give --live ${host}`);
      expect(jobsTaken()).toBe(1);
      succeeded(await fork({ WAITS: "1" }, "--live", host));
      expect(jobsTaken()).toBe(2);
      await server.stop();
      await server.matches(beside);

      expect(download.served.answer).toHaveLength(4 * 1024 * 1024);
      await server.matches(download);
      expect((await server.report(download.file, { LAST: "b" })).kinds).toEqual(["response"]);
    },
    SLOW,
  );

  testWith("python")(
    "requests that take turns on a connection of pyOpenSSL's each get their call",
    async () => {
      const server = await service(runtime, (port) => [
        toolchain("python"),
        join(PROGRAMS, "pyopenssl_app.py"),
        `${port}`,
      ]);
      for (const path of ["/one", "/two"]) await (await server.fetch(path)).text();
      expect((await server.stop()).runs.map(lines)).toEqual([["GET /one"], ["GET /two"]]);
    },
    SLOW,
  );

  for (const [name, ...words] of [
    ["hypercorn", "fastapi_app:app", "-b", "unix:app.sock", "-w", "2"],
    ["waitress-serve", "--unix-socket=app.sock", "flask_app:app"],
    ["flask", "--app", "flask_app", "run", "-h", "unix://app.sock"],
  ]) {
    test(
      extended(`a replay on ${name} leaves a running copy's Unix socket alone`),
      async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
        const env = { API: upstream.origin, PYTHONPATH: PROGRAMS };
        const running = workspace.startRecording([bin(name), ...words], { file: "runs", flags: ["--split"], env });
        const ask = (path) => fetch(`http://shop.test${path}`, { unix: workspace.path("app.sock") });
        await (await until(() => ask("/stream").catch(() => false))).text();
        const { file } = await until(async () => (await runsIn(workspace).catch(() => [])).find(({ id }) => id));
        await upstream.stop();
        expect((await workspace.report([], { file, env })).divergences).toEqual([]);
        expect((await ask("/none")).status).toBe(404);
        running.kill("SIGTERM");
        await running.finished;
      },
      SLOW,
    );
  }

  for (const [whom, kinds] of [
    ["the server", []],
    ["the recorder too", ["no-answer"]],
  ]) {
    test(
      `a request in flight when ${whom} is killed is unfinished, and replays as far as it came`,
      async () => {
        const options = { routes: { "/never": () => {} }, flags: ["--keep", "failed"] };
        const server = await service(runtime, uvicorn("fastapi_app"), options);
        const pid = Number(await (await server.fetch("/pid")).text());
        server.post("/hang", {}).catch(() => {});
        await until(() => server.upstream.requests.some(({ path }) => path === "/never"));
        await until(async () => (await runsIn(server.workspace).catch(() => []))[0]?.own.length === 2);
        process.kill(kinds.length > 0 ? -server.running.pid : pid, "SIGKILL");
        await server.running.finished;
        await server.upstream.stop();
        const [run, ...others] = await runsIn(server.workspace);
        expect([run, others]).toMatchObject([{ id: undefined, name: "POST /hang" }, []]);
        expect(await server.report(run.file)).toMatchObject({ complete: false, calls: { followed: 2 }, kinds });
      },
      SLOW,
    );
  }

  for (const [title, command] of [
    ["uvicorn", uvicorn("fastapi_app")],
    ["gunicorn", gunicorn("flask_app")],
  ]) {
    test(
      `a failed request on ${title} becomes a regression test, while the server still has its port`,
      async () => {
        const server = await service(runtime, command, { flags: ["--keep", "failed"] });
        const { workspace, env } = server;
        await server.post("/ask", { n: 1 });
        expect((await server.post("/price", { item: "tea" })).status).toBe(500);
        const [run, ...others] = await until(async () => {
          const runs = await runsIn(workspace).catch(() => []);
          return runs.length > 0 && runs.every(({ id }) => id) && runs;
        });
        await server.upstream.stop();
        expect(others).toEqual([]);
        expect(run).toMatchObject({ outcome: "status 500, KeyError", served: { sent: '{"item":"tea"}' } });
        expect(run.stderr.match(/KeyError: 'price'/g)).toHaveLength(1);
        expect(succeeded(await workspace.run(["group", "runs"])).stdout).toContain("KeyError: 'price'");
        expect((await workspace.run(["test", "runs"], { env })).stdout).toContain(
          "still fails with status 500, KeyError",
        );
        const fixed = succeeded(await workspace.run(["test", "runs"], { env: { ...env, FIXED: "1" } }));
        expect(fixed.stdout).toContain("now ends with status 200");
        expect((await server.report(run.file, { FIXED: "1" })).kinds).toEqual(["response", "exit"]);
        expect((await server.stop()).stderr).toContain("kept 1 of 2 runs");
      },
      SLOW,
    );
  }

  for (const [title, command, isExtended] of [
    ["gunicorn's workers", gunicorn("flask_app", "-w", "3")],
    ["gunicorn's threads", gunicorn("flask_app", "-w", "2", "--threads", "4", "--preload", "--keep-alive", "0"), true],
    ["waitress", (port) => [bin("waitress-serve"), `--listen=127.0.0.1:${port}`, "flask_app:app"], true],
    ["Flask's own server", (port) => [bin("flask"), "--app", "flask_app", "run", "-p", `${port}`], true],
  ]) {
    test(
      `Flask on ${title}${isExtended ? extended("") : ""}`,
      async () => {
        const server = await service(runtime, command, { env: { REQUESTS_CA_BUNDLE: "upstream.pem" } });
        await Promise.all(NUMBERS.map(async (n) => (await server.post("/ask?q=%C3%BC+x", { n })).text()));
        const streamed = await (await server.fetch("/stream")).text();
        const { runs } = await server.stop();
        const [stream, asks] = [
          runs.find(({ name }) => name === "GET /stream"),
          runs.filter(({ name }) => name === "POST /ask"),
        ];
        expect(stream.served.answer).toBe(streamed);
        expect(asks.map(lines)).toEqual(asks.map(({ served }) => [`POST /own/${JSON.parse(served.sent).n}`]));
        // Each worker's answers show its own start-up.
        const ofEachWorker = new Map(asks.map((run) => [JSON.parse(run.served.answer).boot[0], run]));
        for (const run of [stream, ...ofEachWorker.values()]) await server.matches(run);
      },
      SLOW,
    );
  }

  for (const [title, command] of [
    ["uvicorn's workers", uvicorn("fastapi_app", "--workers", "2")],
    ["uvicorn under gunicorn", gunicorn("fastapi_app", "-w", "2", "-k", "uvicorn.workers.UvicornWorker")],
    ["Hypercorn", (port) => [bin("hypercorn"), "fastapi_app:app", "-b", `127.0.0.1:${port}`]],
  ]) {
    test(
      extended(`FastAPI on ${title}`),
      async () => {
        const server = await service(runtime, command);
        await Promise.all(NUMBERS.map(async (n) => (await server.post("/ask", { n })).text()));
        const { runs } = await server.stop();
        expect(runs.map(({ own }) => own.length)).toEqual(NUMBERS.map(() => 4));
        const ofEachWorker = new Map(runs.map((run) => [JSON.parse(run.served.answer).boot, run]));
        for (const run of ofEachWorker.values()) await server.matches(run);
      },
      SLOW,
    );
  }

  testWith("servers", "curl")(
    "Django replays over TLS, and beside a running copy whose Unix socket it leaves alone",
    async () => {
      const { cert, key } = testAuthority.identity;
      const flags = ["--ssl-certfile", "cert.pem", "--ssl-keyfile", "key.pem", "--root-path", "/api"];
      const servers = await Promise.all([
        service(runtime, (port) => [bin("uvicorn"), "django_app:asgi", "--port", `${port}`, ...flags], {
          files: { "cert.pem": cert, "key.pem": key },
        }),
        service(runtime, (port) => [
          bin("gunicorn"),
          "django_app:wsgi",
          "-b",
          "unix:app.sock",
          "-b",
          `127.0.0.1:${port}`,
          "--pid",
          "app.pid",
        ]),
      ]);
      const [secure, local] = servers;
      const curl = async (...words) =>
        succeeded(
          await new Running([
            toolchain("curl"),
            "-sk",
            "--compressed",
            "-F",
            "question=why",
            "-w",
            "%{http_code}",
            ...words,
          ]).finished,
        ).stdout.slice(-3);
      const askLocal = (count) =>
        curl("--unix-socket", local.workspace.path("app.sock"), `http://shop.test/ask/${count}`);
      for (const count of [1, 0])
        await Promise.all([askLocal(count), curl(`https://127.0.0.1:${secure.port}/ask/${count}`)]);
      for (const server of servers) {
        const runs = await until(async () => {
          const found = await runsIn(server.workspace).catch(() => []);
          return found.filter(({ id }) => id).length === 2 && found.sort((a, b) => a.outcome.localeCompare(b.outcome));
        });
        await server.upstream.stop();
        expect(runs.map(({ outcome }) => outcome)).toEqual(["status 200", "status 500, ZeroDivisionError"]);
        await server.matches(runs[0]);
        const [group] = JSON.parse(succeeded(await server.workspace.run(["group", "runs", "--json"])).stdout).groups;
        expect(group.fingerprint).toMatch(/^status 500 \| ZeroDivisionError: .* \| POST \/ask\/\S+: 500$/);
      }
      expect(await askLocal("none")).toBe("404");
    },
    SLOW,
  );

  for (const loop of ["uvloop", "asyncio"]) {
    const title = `requests on ${loop} share an HTTP/2 connection, a Redis connection and pools`;
    testWith(
      "servers",
      "postgres",
      "redis",
      "unshare",
    )(
      loop === "uvloop" ? title : extended(title),
      async () => {
        const stores = await Promise.all([startServer("server.mjs", true), startRedis(), startPostgres()]);
        const env = { H2: stores[0].origin, REDIS_URL: stores[1].url, DATABASE_URL: stores[2].url };
        const server = await service(runtime, uvicorn("stores_app", "--loop", loop), { env });
        const paths = NUMBERS.flatMap((n) => [`/async/${n}`, `/sync/${n}`]);
        await Promise.all(paths.map(async (path) => (await server.post(path, {})).text()));
        const { runs, stderr } = await server.stop();
        for (const store of stores) await store.stop();
        expect(stderr).not.toContain("is in no file");
        for (const run of runs) {
          const [, kind, n] = run.name.split("/");
          const asked = run.own.flatMap(
            ({ line, sent }) => /(?:own\/|total |random\(\) . )(\d+)/.exec(`${sent} ${line}`)?.[1] ?? [],
          );
          expect([...new Set(asked)], run.name).toEqual([n]);
          expect(asked.length).toBeGreaterThanOrEqual(kind === "sync" ? 1 : 5);
        }
        for (const name of ["POST /async/8", "POST /sync/8"])
          await server.matches(runs.find((run) => run.name === name));
      },
      SLOW,
    );
  }

  testWith("python")(
    "MCP tool calls belong to their requests, over shared sessions too",
    async () => {
      const [python, port] = [toolchain("python"), await closedPort()];
      const remote = new Running([python, join(PROGRAMS, "mcp_app.py"), `${port}`]);
      await until(() => fetch(`http://127.0.0.1:${port}/`).catch(() => false));
      const server = await service(runtime, (own) => [python, "-m", "uvicorn", "mcp_app:app", "--port", `${own}`], {
        env: { MCP: `http://127.0.0.1:${port}/mcp` },
        flags: ["--tool", "*mcp_app.py"],
      });
      const paths = ["/local/1", "/local/2", "/remote/1", "/remote/2", "/own/1", "/own/2"];
      await Promise.all(paths.map(async (path) => (await server.post(path, {})).text()));
      const { runs } = await server.stop();
      remote.kill("SIGKILL");

      for (const { name, own } of runs)
        expect(own.flatMap(({ sent }) => /"word": ?"(.*?)"/.exec(sent)?.[1] ?? [])).toEqual([name.slice(5)]);
      for (const run of runs.filter(({ name }) => name.endsWith("2"))) await server.matches(run);
    },
    SLOW,
  );

  testWith("servers", "redis")(
    "a worker's job replays by itself, and a fork takes no job off the real queue",
    async () => {
      const [workspace, upstream, redis] = [new Workspace(runtime), await startUpstream(), await startRedis()];
      const env = { API: upstream.origin, REDIS_URL: redis.url, PYTHONPATH: join(ROOT, "src/shims/python_package") };
      const command = [toolchain("servers"), join(PROGRAMS, "worker.py")];
      redis.cli("rpush", "jobs", "job-1", "job-2", "job-3");
      succeeded(await workspace.record(command, { file: "runs", flags: ["--split"], env }));
      const runs = await runsIn(workspace);
      expect(runs.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
        "job-1 done",
        "job-2 ValueError",
        "job-3 done",
      ]);
      const [first, failed, last] = runs.map(({ file }) => file);

      redis.cli("rpush", "jobs", "job-4");
      const at = `${runs[1].own[0].seq}`;
      succeeded(
        await workspace.run(["fork", failed, "--at", at, "-o", "forks/a.instance"], { env: { ...env, FIXED: "1" } }),
      );
      expect(await runsIn(workspace, "forks")).toMatchObject([{ name: "job-2", outcome: "done" }]);
      expect(redis.cli("lrange", "jobs", "0", "-1")).toBe("job-4");

      await Promise.all([upstream.stop(), redis.stop()]);
      for (const file of [first, failed, last])
        expect((await workspace.report([], { file, env })).divergences).toEqual([]);
      expect(
        (await workspace.report([], { file: "forks/a.instance", env: { ...env, FIXED: "1" } })).divergences,
      ).toEqual([]);
      expect((await workspace.report([...command, "job-3"], { file: last, env })).divergences).toEqual([]);
      const other = await workspace.report([...command, "job-9"], { file: last, env });
      expect(other.ending.outcome).toStartWith("the job never began: the program began job-9 instead");
    },
    SLOW,
  );
});
