// programs/released-databases/run.instance was written by the first release, which recorded no database.
import { afterAll, describe, expect } from "bun:test";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { lazily } from "../support/lazily.ts";
import { startPostgres } from "../support/postgres.ts";
import { startRedis } from "../support/redis.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const FOLDER = join(import.meta.dirname, "programs/released-databases");
const AGENT = [NODE, join(FOLDER, "agent.mjs")];
const ENDPOINTS = ["cache.example.test:6379", "db.example.test:5432"];
const test = testWith("redis", "redis-cli", "postgres", "unshare");
const each = (flag: string) => ENDPOINTS.flatMap((endpoint) => [flag, endpoint]);

describe("databases that aren't recorded", () => {
  afterAll(cleanUp);
  const servers = lazily(async () => {
    const [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
    const resolve = [redis, postgres].flatMap(({ port }, index) => [
      "--resolve",
      `${ENDPOINTS[index]}=127.0.0.1:${port}`,
    ]);
    return { resolve, runs: () => Number(redis.cli("GET", "runs")) };
  });

  async function expectLiveOnlyIfAllowed(workspace: Workspace, file: string) {
    const { resolve, runs } = await servers();
    const before = runs();
    const refused = await workspace.report(AGENT, { file, flags: resolve });
    expect(
      refused.divergences.filter(({ kind }) => kind === "refused-connection").map(({ endpoint }) => endpoint),
    ).toEqual(ENDPOINTS);
    expect(runs()).toBe(before);
    const allowed = succeeded(await workspace.replay(AGENT, { file, flags: [...resolve, ...each("--allow")] }));
    expect([allowed.stdout, runs()]).toEqual([":\nR\n", before + 1]);
  }

  test("a recording of the first release is refused them, unless --allow names them", async () => {
    await expectLiveOnlyIfAllowed(new Workspace(RUNTIMES[0]), join(FOLDER, "run.instance"));
  });

  test("--passthrough leaves them untouched, and a replay then needs --allow", async () => {
    const [workspace, { resolve }] = [new Workspace(RUNTIMES[0]), await servers()];
    succeeded(await workspace.record(AGENT, { flags: [...resolve, ...each("--passthrough")] }));
    expect(await workspace.show()).toMatchObject({
      calls: [],
      unrecorded: ENDPOINTS.map((endpoint) => ({ endpoint, reason: "passthrough" })),
    });
    await expectLiveOnlyIfAllowed(workspace, "run.instance");
  });

  test("--allow lets no database go live that has recorded calls", async () => {
    const [workspace, { resolve, runs }] = [new Workspace(RUNTIMES[0]), await servers()];
    succeeded(await workspace.record(AGENT, { flags: [...resolve, "--passthrough", ENDPOINTS[1]] }));
    const before = runs();
    succeeded(await workspace.replay([], { flags: [...resolve, ...each("--allow")] }));
    expect(runs()).toBe(before);
  });
});
