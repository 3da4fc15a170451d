import { afterAll, describe, expect } from "bun:test";
import { dirname, join } from "node:path";
import { runtime as host } from "../../src/runtime/runtime.ts";
import { withRun } from "../../src/store/open-run.ts";
import { cleanUp } from "../support/cleanup.ts";
import { startPostgres } from "../support/postgres.ts";
import { startRedis } from "../support/redis.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { runsIn, startSplit } from "../support/split.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { expectMatch, recordServer, startApi } from "./javascript-scopes.ts";

const SLOW = 180_000;
const IN_PATH = "Zk3v9Qm2Xw7Lp4Rt8Yb6Nc1d";
const PROGRAMS = join(import.meta.dirname, "programs");
const bin = (name) => join(dirname(toolchain("servers")), name);
const cookieOf = (response) => decodeURIComponent(/sid=([^;]+)/.exec(response.headers.get("set-cookie"))[1]);

/** Its name and all that it holds, with no block compressed. */
function wholeText(workspace, file) {
  const textOf = (event) =>
    JSON.stringify(event) + (event.bytes ? Buffer.from(event.bytes.read()).toString("latin1") : "");
  return withRun(host, workspace.path(file), ({ events }) => file + events.map(textOf).join(""));
}

async function expectWithout(workspace, file, token) {
  const text = await wholeText(workspace, file);
  const digits = token.replace(/^sess_|-/g, "");
  const dashed = digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  const forms = [digits, dashed, ...(/^[\da-f]+$/.test(digits) ? [Buffer.from(digits, "hex").toString("latin1")] : [])];
  for (const form of forms) expect(text.includes(form), `${file} has ${form}`).toBe(false);
}

describe("a token that a served request shows to be a credential only late", () => {
  const [runtime] = RUNTIMES;
  afterAll(cleanUp);

  testWith(
    "servers",
    "redis",
    "postgres",
    "unshare",
  )(
    "is in no call or value of FastAPI's files, or of a fork's, and they replay",
    async () => {
      const [workspace, redis, postgres] = [new Workspace(runtime), await startRedis(), await startPostgres()];
      const env = { REDIS_URL: redis.url, DATABASE_URL: postgres.url, PYTHONPATH: join(PROGRAMS, "servers") };
      const command = (port) => [bin("uvicorn"), "sessions_app:app", "--port", `${port}`];
      const server = await startSplit(workspace, command, { env });
      const tokens = new Map();
      for (const path of ["/cookie/uuid", "/cookie/unkept", "/cookie/derived", "/database"])
        tokens.set(path, cookieOf(await server.post(path, {})));
      for (const name of ["access_token", "token"])
        tokens.set(`/field/${name}`, (await (await server.post(`/field/${name}`, {})).json())[name]);
      for (const path of ["/reset/", "/orders/"]) await server.post(path + IN_PATH.replace("Z", path[1]), {});
      tokens.set("/reset/", IN_PATH.slice(1));
      const { runs, stderr } = await server.stop();
      const fileOf = (path) => runs.find(({ name }) => name.startsWith(`POST ${path}`)).file;
      expect(runs).toHaveLength(8);
      for (const [path, token] of tokens) await expectWithout(workspace, fileOf(path), token);

      // Nothing shows that an order's id is a credential.
      expect(fileOf("/orders/")).toMatch(/-POST-orders-\w{4}\.instance$/);
      expect(await wholeText(workspace, fileOf("/orders/"))).toContain(IN_PATH.slice(1));

      redis.cli("flushall");
      succeeded(
        await workspace.run(["fork", fileOf("/cookie/unkept"), "--at", "1", "-o", "forks/a.instance"], { env }),
      );
      const [fork] = await runsIn(workspace, "forks");
      await expectWithout(workspace, fork.file, redis.cli("keys", "*").replace("session:", ""));

      await Promise.all([redis.stop(), postgres.stop()]);
      const doubted = [];
      for (const file of [...[...tokens.keys()].map(fileOf), fork.file]) {
        const { divergences, notes } = await workspace.report([], { file, env });
        expect(divergences, file).toEqual([]);
        if (notes.join().includes("it can be computed again")) doubted.push(file);
      }
      expect(doubted).toEqual([fileOf("/cookie/derived")]);
      expect(stderr).toContain("it can be computed again");
      const changed = await workspace.report([], { file: fileOf("/cookie/unkept"), env: { ...env, WHO: "bob" } });
      expect(changed.matched).toBe(false);
    },
    SLOW,
  );

  testWith("servers", "redis")(
    "is out of the path of Flask's file",
    async () => {
      const [workspace, redis] = [new Workspace(runtime), await startRedis()];
      const env = { REDIS_URL: redis.url, PYTHONPATH: join(PROGRAMS, "servers") };
      const command = (port) => [bin("waitress-serve"), `--listen=127.0.0.1:${port}`, "sessions_app:wsgi"];
      const server = await startSplit(workspace, command, { env });
      await server.post(`/reset/${IN_PATH}`, {});
      const [{ file, own }] = (await server.stop()).runs;
      expect(own.at(-1).sent).toContain("reset:REDACTED");
      await expectWithout(workspace, file, IN_PATH);
    },
    SLOW,
  );

  testWith()(
    "is out of Express's files, from a signed cookie and from a route",
    async () => {
      const [workspace, api] = [new Workspace(runtime), startApi()];
      const command = [NODE, join(PROGRAMS, "javascript/scopes/sessions.mjs")];
      const server = await recordServer(workspace, command, { API: api.origin });
      const post = (path) => fetch(server.origin + path, { method: "POST" });
      const [, id] = cookieOf(await post("/login")).split(/[:.]/);
      await post(`/webhook/${IN_PATH}`);
      const { runs } = await server.stop();
      await api.stop();
      expect(runs).toHaveLength(2);
      for (const run of runs) {
        for (const token of [id, IN_PATH]) await expectWithout(workspace, run.file, token);
        await expectMatch(workspace, run);
      }
    },
    SLOW,
  );
});
