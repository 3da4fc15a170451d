import { afterAll, describe, expect } from "bun:test";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { startRedis } from "../support/redis.ts";
import { describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const PROGRAMS = join(import.meta.dirname, "programs/redis");
const PASSWORD = "tiger-lily-4821-pw";
const test = testWith("redis", "redis-cli", "python");

const python = (...args) => [toolchain("python"), join(PROGRAMS, "redis_py.py"), ...args];
const javascript = (...args) => [NODE, join(PROGRAMS, "clients.mjs"), ...args];

/** Records against a server with a password, stops it, and replays without that password. */
async function roundTrip(runtime, command, env = {}) {
  const [workspace, redis] = [new Workspace(runtime), await startRedis({ password: PASSWORD })];
  const recorded = succeeded(await workspace.record(command, { env: { REDIS_URL: redis.url } }));
  expect(recorded.stderr).not.toContain("not recorded");
  await redis.stop();
  expect(succeeded(await workspace.replay([], { env })).stdout).toBe(recorded.stdout);
  expect(JSON.stringify(await workspace.show())).not.toContain(PASSWORD);
  return said(recorded);
}

describeRuntimes("Redis through redis-py", (runtime) => {
  test("commands, pipelines, transactions, scripts, blocking and subscriptions replay", async () => {
    const lines = await roundTrip(runtime, python("commands,subscriptions,asyncio", "2"));
    expect(lines).toContainEqual(["strings", true, "grüß\r\ndich", null, 1, 2]);
    expect(lines).toContainEqual(["watch", [true, "6"]]);
    expect(lines).toContainEqual(["script", [16, ["nested"]], [26, ["nested"]]]);
    expect(lines).toContainEqual(["blocking", ["jobs", "job-1"], null]);
    expect(lines).toEqual(expect.arrayContaining([["pipeline", true], ["binary", true, true], ["gave up"], [400_000]]));
  });
});

describe("Redis's clients", () => {
  const [runtime] = RUNTIMES;
  afterAll(cleanUp);

  test("redis-py replays in RESP3", async () => {
    const lines = await roundTrip(runtime, python("commands,subscriptions,asyncio", "3"));
    expect(lines).toContainEqual([
      "collections",
      { name: "Ada", city: "London" },
      [
        ["a", 1.5],
        ["b", 2],
      ],
    ]);
    expect(lines).toContainEqual(["punsubscribe", "room:*", 2]);
    expect(lines).toContainEqual(["message", "hello"]);
  });

  test("a pool of another size, with health checks and another order of work, gets each transaction's own reply", async () => {
    const [results] = await roundTrip(runtime, python("pooled", "2"), { POOL: "7", CHECK: "0.000001" });
    expect(new Set(results.map(([, [count]]) => count)).size).toBe(12);
  });

  test("clients that are sent to another server show the error, and don't keep connecting", async () => {
    const workspace = new Workspace(runtime);
    succeeded(await workspace.record([NODE, "-e", "0"]));
    const env = { REDIS_URL: `redis://127.0.0.1:${await closedPort()}` };
    for (const command of [javascript("ioredis", "3"), javascript("redis", "3"), python("commands", "3")]) {
      const { code, stderr } = await workspace.replay(command, { env });
      expect([code, stderr]).toEqual([
        1,
        expect.stringMatching(/Error\]?: (?:ERR )?codeinstances: TIME redis:\S+ isn't in the recording/),
      ]);
    }
  });

  for (const version of ["2", "3"]) {
    test(`ioredis replays in RESP${version}, whichever connection runs its script`, async () => {
      const lines = await roundTrip(runtime, javascript("ioredis", version), { POOL: "1" });
      expect(lines).toContainEqual(["together", [1, 2, null, 3]]);
      expect(lines).toContainEqual(["script", 34]);
      expect(lines.slice(-3)).toEqual([
        ["message", "news", "hello"],
        ["monitor", ["get", "watched"]],
        ["quit", "OK", "OK"],
      ]);
    });

    test(`redis replays in RESP${version}`, async () => {
      const lines = await roundTrip(runtime, javascript("redis", version));
      expect(lines).toContainEqual(["transaction", [2, "2"]]);
      expect(lines.at(-1)).toEqual(version === "3" ? ["invalidated", "n"] : ["message", ["room:1", "hello"]]);
    });
  }
});
