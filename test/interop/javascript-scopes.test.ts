import { expect } from "bun:test";
import { join } from "node:path";
import { startModel } from "../support/model-api.ts";
import { startPostgres } from "../support/postgres.ts";
import { startRedis } from "../support/redis.ts";
import { Running } from "../support/running.ts";
import { BUNDLE, describeRuntimes } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { expectMatch, readRuns, recordServer, startApi, startHttp2, startSplit } from "./javascript-scopes.ts";
import { ENGINES, ONE_CLI, program } from "./javascript-servers.ts";

const LIBRARY = join(BUNDLE, "../mod.js");
/** How many of each client's calls hold the request's tag. */
const CALLS = {
  ...{ fetch: 1, undici: 1, https: 2, http2: 2, ws: 2, WebSocket: 1, openai: 1 },
  ...{ ioredis: 3, pipelining: 2, redis: 2, pg: 2, postgres: 2 },
  ...{ mcp: 1, child: 1, kept: 1, shell: 1 },
};

type Client = keyof typeof CALLS;

/** Sends overlapping requests. Each file must hold exactly its own, and the last must replay with nothing running. */
async function expectApart(workspace: Workspace, command: string[], clients: Client[], more = {}) {
  const { upstreams = [], env = {}, flags = [], count = 12 } = more;
  const api = startApi();
  const server = await recordServer(workspace, command, { API: api.origin, CLIENTS: clients.join(), ...env }, flags);
  const tags = Array.from({ length: count }, (_, index) => `tag-${index}`);
  const post = async (tag) => {
    const headers = { "content-type": "application/json" };
    return (await fetch(`${server.origin}/work`, { method: "POST", headers, body: JSON.stringify({ tag }) })).text();
  };
  // The second wave finds connections that the first has opened.
  const answers = await Promise.all(tags.slice(0, count / 2).map(post));
  answers.push(...(await Promise.all(tags.slice(count / 2).map(post))));
  const { runs, stderr } = await server.stop();
  for (const upstream of [api, ...upstreams]) await upstream.stop();

  expect(runs.map(({ tag }) => tag).sort(), stderr).toEqual(tags.toSorted());
  const calls = clients.reduce((sum, client) => sum + CALLS[client], 0);
  for (const run of runs) {
    expect(run.answer, stderr).toBe(answers[tags.indexOf(run.tag)]);
    expect(run.tags, stderr).toEqual(Array(calls).fill(run.tag));
    expect(run.stdout.match(/tag-\d+/g)).toEqual([run.tag, run.tag]);
  }
  expect(stderr).not.toContain("codeinstances: warning");
  expect(api.seen.filter((headers) => headers.has("codeinstances-scope"))).toEqual([]);
  await expectMatch(
    workspace,
    runs.find(({ tag }) => tag === tags.at(-1)),
  );
}

describeRuntimes(
  "Requests and jobs of JavaScript programs",
  (runtime) => {
    for (const { name, label, command, needs } of ENGINES) {
      const test = testWith(...needs);
      const [express, hono] = ["express", "hono"].map((app) => () => [...command(), program(`scopes/${app}.mjs`)]);

      test(`${label}: Express, with HTTP clients that share their connections`, async () => {
        const [h2, model] = [await startHttp2(), await startModel()];
        const clients: Client[] = ["fetch", "undici", "https", "http2", "ws", "openai"];
        if (name !== "Node") clients.push("WebSocket");
        const env = { HTTP2: h2.origin, MODEL: model.origin };
        await expectApart(new Workspace(runtime), express(), clients, { upstreams: [h2, model], env });
        expect(h2.sessions.size).toBe(1);
      });

      testWith(
        ...needs,
        "redis",
        "postgres",
      )(`${label}: Hono, with shared Redis clients and PostgreSQL pools`, async () => {
        const [redis, postgres] = [await startRedis(), await startPostgres({ auth: "trust" })];
        const env = { REDIS: redis.url, POSTGRES: postgres.url.replace(/:[^:]*@/, "@") };
        const clients: Client[] = ["ioredis", "pipelining", "redis", "pg", "postgres"];
        await expectApart(new Workspace(runtime), hono(), clients, { upstreams: [redis, postgres], env });
      });

      testWith(
        ...needs,
        "redis",
        "postgres",
      )(extended(`${name}: the same databases inside TLS`), async () => {
        const [redis, postgres] = [await startRedis({ tls: true }), await startPostgres({ auth: "trust", tls: true })];
        const env = { REDIS: redis.url, POSTGRES: postgres.url.replace(/:[^:]*@127.0.0.1/, "@localhost") };
        const clients: Client[] = ["ioredis", "redis", "pg", "postgres"];
        await expectApart(new Workspace(runtime), express(), clients, { upstreams: [redis, postgres], env });
      });

      test(`${label}: child processes, kept commands and a shared MCP server`, async () => {
        const clients: Client[] = name === "Bun" ? ["mcp", "child", "kept", "shell"] : ["mcp", "child", "kept"];
        const flags = ["--tool", "mktemp *", "--tool", "*server.mjs"];
        await expectApart(new Workspace(runtime), hono(), clients, { flags, count: 4 });
      });

      test(`${label}: the workers of a cluster`, async () => {
        await expectApart(new Workspace(runtime), express(), ["fetch"], { env: { WORKERS: "2" } });
      });

      for (const [framework, app] of Object.entries({ Express: express, Hono: hono })) {
        const title = `${framework}'s exceptions, and work after the response`;
        test(framework === "Hono" ? extended(`${name}: ${title}`) : `${label}: ${title}`, async () => {
          const [workspace, api] = [new Workspace(runtime), startApi()];
          const server = await recordServer(workspace, app(), { API: api.origin });
          const get = async (path) => (await fetch(server.origin + path)).status;
          const paths = ["/fail/tag-1", "/missing", "/afterwards/later/tag-2", "/afterwards/interval/tag-3"];
          expect(await Promise.all(paths.map(get))).toEqual([500, 404, 202, 202]);
          await server.running.printed("later");
          await get(framework === "Hono" ? "/afterwards/crash/tag-4" : "/afterwards/rejection/tag-4");
          const { stderr } = await server.running.finished;
          await api.stop();

          const runs = await readRuns(workspace);
          const [failed, later, interval, fatal] = [1, 2, 3, 4].map((n) => runs.find(({ tag }) => tag === `tag-${n}`));
          expect(failed.stderr).toMatch(/RangeError: no tag-1 after/);
          expect(later.tags).toEqual(["tag-2"]);
          expect(later.stdout).toStartWith("later ");
          // The interval may serve anyone once its request is over, so its call is only named.
          expect(interval?.tags ?? []).toEqual([]);
          expect(stderr).toContain("/tick/tag-3");
          expect(fatal.stderr).toMatch(/SyntaxError: crashed tag-4|TypeError: rejected tag-4/);
          expect(stderr).toMatch(/crashed tag-4|rejected tag-4/);
          const others = runs.filter((run) => run !== failed && run !== fatal);
          expect(others.map((run) => run.stderr).join("")).toBe("");
          for (const run of [failed, later, fatal]) await expectMatch(workspace, run);
        });
      }

      test(`${label}: a loop that one request started doesn't bring it the calls of others`, async () => {
        const api = startApi();
        const server = await recordServer(new Workspace(runtime), hono(), { API: api.origin });
        // Bun doesn't say who has settled a promise.
        const loops = name === "Bun" ? ["polling", "ticking"] : ["polling", "ticking", "waiting"];
        for (const loop of loops) {
          for (const tag of ["tag-1", "tag-2", "tag-3"]) {
            await fetch(`${server.origin}/afterwards/${loop}/${tag}`);
            await server.running.printed("sent");
            // By now the loop has come round.
            await Bun.sleep(100);
          }
        }
        const { runs, stderr } = await server.stop();
        expect(runs.flatMap(({ tags }) => tags)).toEqual(loops.map(() => "tag-1"));
        expect(stderr).toContain("/queued/tag-2 is in no file");
      });

      testWith(...needs, "redis")(
        `${label}: a client that the shim doesn't know has an owner only when alone`,
        async () => {
          const env = { REDIS: (await startRedis()).url, CLIENTS: "batching" };
          const server = await recordServer(new Workspace(runtime), hono(), env);
          const post = (tag) => fetch(`${server.origin}/work`, { method: "POST", body: JSON.stringify({ tag }) });
          await post("tag-1");
          await Promise.all(["tag-2", "tag-3"].map(post));
          const { runs, stderr } = await server.stop();
          expect(Object.fromEntries(runs.map(({ tag, tags }) => [tag, tags]))).toEqual({
            "tag-1": ["tag-1"],
            "tag-2": [],
            "tag-3": [],
          });
          expect(stderr).toContain("nothing shows which request or job made it");
        },
      );

      if (name === "Bun" || name === "Deno") {
        test(`${label}: the owner's header stays away from a server that is passed through`, async () => {
          const [workspace, api] = [new Workspace(runtime), startApi()];
          const trust = {
            NODE_EXTRA_CA_CERTS: workspace.path("upstream.pem"),
            DENO_CERT: workspace.path("upstream.pem"),
          };
          const env = { ...trust, API: api.origin, CLIENTS: "fetch,WebSocket" };
          const server = await recordServer(workspace, hono(), env, ["--passthrough", "localhost"]);
          await fetch(`${server.origin}/work`, { method: "POST", body: JSON.stringify({ tag: "tag-1" }) });
          await server.stop();
          expect(api.seen.map((headers) => headers.has("codeinstances-scope"))).toEqual([false, false, false]);
        });
      }

      test(`${label}: a request replays on another port, and not at the server for metrics`, async () => {
        const workspace = new Workspace(runtime);
        const source = `import http from "node:http";
          const { METRICS, PORT } = process.env;
          const serve = (port, answer) => new Promise((resolve) =>
            http.createServer((_, response) => response.end(answer)).listen(port, "127.0.0.1", resolve));
          await serve(Number(METRICS), "metrics");
          await serve(Number(PORT), "answer");
          console.log("listening on " + PORT);`;
        const env = { METRICS: `${await closedPort()}` };
        const server = await recordServer(workspace, [...command(), workspace.write("two.mjs", source)], env);
        await fetch(server.origin, { method: "POST" });
        const [{ file }] = (await server.stop()).runs;
        succeeded(await workspace.replay([], { file, env: { ...env, PORT: "1" } }));
      });

      test(`${label}: jobs`, async () => {
        let count = 0;
        const [workspace, api] = [
          new Workspace(runtime),
          startApi({ "/next-job": () => new Response(`tag-${count++}`) }),
        ];
        const worker = [...command(), program("scopes/jobs.mjs"), LIBRARY, "4"];
        succeeded(await startSplit(workspace, worker, { API: api.origin, CLIENTS: "fetch,https" }).finished);
        await api.stop();
        const runs = (await readRuns(workspace)).sort((one, other) => one.name.localeCompare(other.name));
        expect(runs.map(({ name, tags }) => [name, tags.length])).toEqual(
          [3, 3, 1, 3].map((n, at) => [`tag-${at}`, n]),
        );
        expect(runs[2].stderr).toContain("RangeError: no tag-2");
        for (const run of runs.slice(2)) await expectMatch(workspace, run);
      });

      test(`${label}: run() with no recorder only calls its function`, async () => {
        const source = `import { run } from ${JSON.stringify(LIBRARY)};
          console.log(await run("a", () => 1), await run("b", () => Promise.reject(2)).catch((error) => error));`;
        const alone = new Running([...command(), new Workspace(runtime).write("alone.mjs", source)], {
          env: { NO_COLOR: "1" },
        });
        expect(succeeded(await alone.finished).stdout).toBe("1 2\n");
      });
    }
  },
  ONE_CLI,
);
