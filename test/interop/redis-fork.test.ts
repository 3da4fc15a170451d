import { afterAll, describe, expect } from "bun:test";
import { cleanUp } from "../support/cleanup.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { said, succeeded } from "../support/workspace.ts";
import { FORK, stepsOn, test } from "./redis-steps.ts";

const password = "tiger-lily-4821-pw";

describeRuntimes("a fork of a run with Redis", (runtime) => {
  test("logs in again, sends a whole transaction, takes up subscriptions, and says what the server lacks", async () => {
    const { workspace, redis, record, fork, seqOf } = await stepsOn({ password }, runtime);
    const start = [
      "s SUBSCRIBE news old",
      "s UNSUBSCRIBE old",
      "a SELECT 3",
      "a SET plan first",
      "a PUBLISH news before",
      "s hear",
      "a MULTI",
      "a INCR stock",
    ];
    const rest = (word) => [
      "a DECR credit",
      "a EXEC",
      "a GET plan",
      "a PUBLISH old nobody",
      `a PUBLISH news ${word}`,
      "s hear",
    ];
    await record([...start, ...rest("recorded")]);
    redis.cli("FLUSHALL");
    redis.cli("-n", "3", "SET", "stock", "40");
    const forked = succeeded(await fork([...start, ...rest("live")], ["--at", await seqOf("DECR")]));
    expect(said(forked).slice(5)).toEqual([
      ["news", "before"],
      "OK",
      "QUEUED",
      "QUEUED",
      [41, -1],
      null,
      0,
      1,
      ["news", "live"],
    ]);
    expect(forked.stderr).toMatch(
      /never got 2 replayed writes: SET plan \(call \d+, database 3\), PUBLISH news \(call \d+, database 3\)\n/,
    );
    expect([redis.cli("-n", "3", "MGET", "stock", "credit"), redis.cli("DBSIZE")]).toEqual(["41\n-1", "0"]);
    await redis.stop();
    expect(succeeded(await workspace.replay([], { file: FORK })).stdout).toBe(forked.stdout);
  });
});

describe("a fork of a run with Redis", () => {
  afterAll(cleanUp);

  test("at a divergence, a subscriber hears the real server from there on", async () => {
    const { record, fork } = await stepsOn();
    const steps = (word) => ["s SUBSCRIBE news", "a PUBLISH news first", "s hear", `a PUBLISH news ${word}`, "s hear"];
    await record(steps("recorded"));
    const lines = said(succeeded(await fork(steps("live"), ["--at", "divergence"])));
    expect([lines[2], lines[4]]).toEqual([
      ["news", "first"],
      ["news", "live"],
    ]);
  });

  test("a worker that is blocked at the fork point gets the real server's job", async () => {
    const { redis, record, fork, seqOf } = await stepsOn();
    const steps = (job) => ["w & BLPOP jobs 0", "a GET pause", `a RPUSH jobs ${job}`, "w wait"];
    await record(steps("recorded"));
    for (const at of [await seqOf("RPUSH"), "divergence"]) {
      const forked = succeeded(await fork(steps("live"), ["--at", at]));
      expect([said(forked).at(-1), redis.cli("LLEN", "jobs")]).toEqual([["jobs", "live"], "0"]);
      expect(forked.stderr).not.toContain("never got");
    }
  });

  test("a transaction that rests on a replayed read isn't committed, but one whose read is live is", async () => {
    const { redis, record, fork, seqOf } = await stepsOn();
    const steps = ["a WATCH stock", "a GET stock", "a MULTI", "a SET copy $2", "a EXEC", "a GET copy"];
    redis.cli("SET", "stock", "1");
    await record(steps);
    redis.cli("MSET", "stock", "2", "copy", "untouched");
    const stale = await fork(steps, ["--at", await seqOf("MULTI")]);
    expect(said(stale).slice(-2)).toEqual([
      expect.stringMatching(/^! ERR codeinstances: EXEC .* under WATCH/),
      "untouched",
    ]);
    expect([stale.code, redis.cli("GET", "copy")]).toEqual([1, "untouched"]);
    expect(said(succeeded(await fork(steps, ["--at", await seqOf("GET stock")]))).slice(-2)).toEqual([["OK"], "2"]);
  });

  test("nothing is written without the password, with a wrong one, or with a placeholder for a value", async () => {
    const { redis, record, fork, seqOf } = await stepsOn({ password });
    const token = "ya29-Qx7Lm2Pz9Rt4Vb6Nc8Kd1Hf3";
    const steps = ["a SELECT 1", "a GET user:access_token", "a SET copy $2", "a SET done 1"];
    redis.cli("-n", "1", "SET", "user:access_token", token);
    await record(steps);
    redis.cli("FLUSHALL");
    const at = ["--at", await seqOf("SET copy")];
    expect(said(await fork(steps, at, { env: {} }))[3]).toContain(
      "password is the placeholder REDACTED_REDIS_PASSWORD_",
    );
    expect(said(await fork(steps, at, { env: { REDIS_PASSWORD: "wrong-4821-guess" } }))[3]).toContain(
      "answered WRONGPASS",
    );
    expect(redis.cli("INFO", "keyspace")).toBe("# Keyspace");
    expect(said(await fork(steps, at)).slice(2)).toEqual([expect.stringContaining("would write a placeholder"), "OK"]);
    expect(redis.cli("-n", "1", "KEYS", "*")).toBe("done");
  });

  test("--answer gives a command a string, a list, a number, nothing or an error", async () => {
    const { workspace, redis, record, fork, seqOf } = await stepsOn();
    const steps = ["a GET doc", "a LRANGE list 0 -1", "a INCR n"];
    await record(steps);
    await redis.stop();
    for (const [index, answer, reply] of [
      [0, { body: { a: 1 } }, '{"a":1}'],
      [1, { body: ["é", null] }, ["é", null]],
      [2, { body: 7 }, 7],
      [2, { body: null }, null],
      [2, { status: 500, body: "OOM no room" }, "! OOM no room"],
    ]) {
      workspace.write("answer.json", JSON.stringify(answer));
      const forked = await fork(steps, [
        "--at",
        await seqOf(steps[index].slice(2)),
        "--answer",
        "answer.json",
        "--offline",
      ]);
      expect(said(succeeded(forked))[index]).toEqual(reply);
    }
  });
});
