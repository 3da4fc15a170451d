import { afterAll, describe, expect } from "bun:test";
import { firstKey, mayWrite } from "../../src/protocols/redis/command-table.ts";
import { cleanUp } from "../support/cleanup.ts";
import { lazily } from "../support/lazily.ts";
import { startRedis } from "../support/redis.ts";
import { FILE, succeeded } from "../support/workspace.ts";
import { stepsOn, test } from "./redis-steps.ts";

const STEPS = [
  "a SELECT 2",
  "a HGETALL user:7",
  "a GET plan",
  "a RPUSH mail welcome",
  "a RPUSH mail welcome",
  "a LPOP mail",
  "a LPOP mail",
  "a INCR plan",
];

describe("reading a run with Redis", () => {
  afterAll(cleanUp);
  const run = lazily(async () => {
    const { workspace, redis, program } = await stepsOn();
    const fails = 'exec "$@" | tee /dev/stderr | grep -c "limit.*:0" | grep -q 0';
    for (const [file, city, limit] of [
      ["good.instance", "London", 5],
      [FILE, "Paris", 0],
    ]) {
      redis.cli("-n", "2", "HSET", "user:7", "name", "Ada", "city", city);
      redis.cli("-n", "2", "SET", "plan", JSON.stringify({ tier: city, limit }));
      await workspace.record(["sh", "-c", fails, "sh", ...program(STEPS)], { file });
    }
    await redis.stop();
    return { redis, cli: (...args) => workspace.run(args), workspace };
  });

  test("show has each command with its reply, and a write made twice as an odd spot", async () => {
    const { cli, redis } = await run();
    const { stdout } = succeeded(await cli("show", FILE));
    expect(stdout).toContain(`HGETALL redis://${redis.endpoint}/2/user:7  4 items`);
    expect(stdout).toMatch(/reply +1\) "name"\n +2\) "Ada"/);
    expect(stdout).toMatch(/command +rpush mail welcome\n/);
    expect(stdout.match(/are the same write request: \w+/g)).toEqual(["are the same write request: RPUSH"]);
    expect(stdout).toMatch(/call \d+ failed: status ERR/);
    expect(stdout).not.toContain("SETINFO");
  });

  test("grep finds a reply's text, and diff the fields that differ", async () => {
    const { cli } = await run();
    expect(succeeded(await cli("grep", "Paris", FILE)).stdout).toMatch(/response.*Paris/);
    const { calls } = JSON.parse((await cli("diff", "--json", "good.instance", FILE)).stdout);
    expect(calls.flatMap(({ answer }) => answer.map(({ path }) => path))).toEqual([
      "reply[3]",
      "reply → tier",
      "reply → limit",
    ]);
  });

  test("shrink finds the field of the stored JSON that makes the run fail", async () => {
    const { cli } = await run();
    const { causes } = JSON.parse((await cli("shrink", "--json", "--pass", "good.instance", FILE)).stdout);
    expect(causes).toMatchObject([{ method: "GET", fields: [{ path: "reply → limit", good: "5", bad: "0" }] }]);
  });

  test("a trace has OpenTelemetry's attributes for a database, and no values", async () => {
    const { cli, workspace } = await run();
    succeeded(await cli("export", "--format", "otlp", "-o", "trace.json", FILE));
    const { spans } = JSON.parse(workspace.read("trace.json").toString()).resourceSpans[0].scopeSpans[0];
    const attributesOf = (name) =>
      Object.fromEntries(
        spans.find((span) => span.name === name).attributes.map(({ key, value }) => [key, value.stringValue]),
      );
    expect(attributesOf("RPUSH")).toMatchObject({
      "db.system.name": "redis",
      "db.namespace": "2",
      "db.operation.name": "RPUSH",
      "db.query.text": "RPUSH mail ?",
    });
    expect(attributesOf("INCR")).toMatchObject({ "db.response.status_code": "ERR", "error.type": "ERR" });
  });

  test("the table of commands agrees with the server's own on writes and first keys", async () => {
    const listed = JSON.parse((await startRedis()).cli("--json", "COMMAND"));
    const commands = listed.flatMap((command) => (command[9].length > 0 ? command[9] : [command]));
    const nameOf = ([name]) => name.replace("|", " ").toUpperCase();
    const flagged = (flag) => commands.filter(([, , flags]) => flags.includes(flag)).map(nameOf);
    expect(flagged("write").length).toBeGreaterThan(100);
    expect(flagged("write").filter((name) => !mayWrite(name))).toEqual([]);
    // A later server has reads that the table lacks, and those are only taken for writes.
    expect(flagged("readonly").filter(mayWrite).length).toBeLessThan(flagged("readonly").length / 5);
    const wrongKey = commands.filter((command) => {
      const [words, place] = [[...nameOf(command).split(" "), "a", "b", "c", "d"], command[3]];
      return place > 0 && firstKey(words) !== words[place];
    });
    expect(wrongKey.length, wrongKey.map(nameOf).join()).toBeLessThan(10);
  });
});
