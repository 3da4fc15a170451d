import { afterAll, describe, expect } from "bun:test";
import { cleanUp } from "../support/cleanup.ts";
import { lazily } from "../support/lazily.ts";
import { said, succeeded } from "../support/workspace.ts";
import { stepsOn, test } from "./redis-steps.ts";

const note = (at: string, text = "buy milk") => JSON.stringify({ text, at });
const [THEN, NOW] = ["2031-04-05T06:07:08Z", "2032-01-02T03:04:05Z"];
const STEPS = [
  "a SELECT 1",
  ["a", "SET", "note", note(THEN)],
  `a HSET user:7 seen ${THEN}`,
  "a MULTI",
  "a INCR stock",
  "a DECR credit",
  "a EXEC",
  "b MULTI",
  "b INCR visits",
  "b EXEC",
  "b GET stock",
];
const changed = (changes) => STEPS.flatMap((step, index) => changes[index] ?? [step]);
const pathsOf = ({ divergences: [first] }) => first.changes.map(({ path }) => path);

describe("a changed program that uses Redis", () => {
  afterAll(cleanUp);
  const run = lazily(async () => {
    const steps = await stepsOn();
    await steps.record(STEPS);
    await steps.redis.stop();
    return steps;
  });

  test("matches on other connections, and with pings that were never recorded", async () => {
    const { workspace, program } = await run();
    const steps = changed({
      2: ["c SELECT 1", `c HSET user:7 seen ${THEN}`, "c PING", "c PING hello"],
      10: ["d GET stock", "d QUIT"],
    });
    const { stderr } = succeeded(await workspace.replay(program(steps), { flags: ["--ignore-output"] }));
    expect(stderr).toContain("matched");
  });

  test("gets an error for a changed argument, and the report shows the word", async () => {
    const { workspace, program, redis } = await run();
    const replayed = await workspace.replay(program(changed({ 1: [["a", "SET", "note", note(THEN, "buy oats")]] })));
    expect(replayed.code).toBe(1);
    expect(said(replayed)[1]).toMatch(
      new RegExp(
        `^! ERR codeinstances: SET redis://${redis.endpoint}/1/note isn't in the recording: .* at SET.arg2 → text$`,
      ),
    );
    expect(replayed.stderr).toMatch(/buy \[-milk-\]\{\+oats\+\}/);
  });

  test("diverges in another database, whether or not that one was ever selected", async () => {
    const { report } = await run();
    expect(pathsOf(await report(changed({ 0: [] })))).toEqual(["database"]);
    expect(pathsOf(await report(changed({ 0: ["a SELECT 2"] })))).toEqual(["SELECT.arg1"]);
  });

  test("diverges where a command leaves its transaction, or changes places in it", async () => {
    const { report } = await run();
    expect(pathsOf(await report(changed({ 5: [], 6: ["a EXEC", "a DECR credit"] })))).toEqual(["after[2]"]);
    expect(pathsOf(await report(changed({ 3: ["a INCR stock", "a MULTI"], 4: [] })))).toEqual(["inside"]);
    const swapped = await report(changed({ 4: ["a DECR credit"], 5: ["a INCR stock"] }));
    expect(swapped.divergences[0]).toMatchObject({ kind: "unknown-request", request: { method: "EXEC" } });
  });

  test("diverges where a write is dropped or made twice", async () => {
    const { report } = await run();
    expect((await report(changed({ 2: [] }), "--ignore-output")).kinds).toEqual(["never-made"]);
    expect((await report(changed({ 2: [STEPS[2], STEPS[2]] }), "--ignore-output")).kinds).toEqual(["used-up"]);
  });

  test("diverges where a read and a write of one key change places, unless the two are racing", async () => {
    const { redis, record, report } = await stepsOn();
    await record(["a GET k", "a GET other", "a SET k v"]);
    await redis.stop();
    const reportOf = (...steps) => report(steps, "--ignore-output");
    const harmless = await reportOf("a GET other", "a GET k", "a SET k v");
    expect([harmless.matched, harmless.excused]).toEqual([true, undefined]);
    expect((await reportOf("a SET k v", "a GET other", "a GET k")).divergences).toMatchObject([
      { kind: "out-of-order", call: { method: "SET" }, expected: { method: "GET" } },
    ]);
    expect(await reportOf("b & SET k v", "a GET other", "a GET k", "b wait")).toMatchObject({
      matched: true,
      excused: [expect.stringContaining("writes the key k that both use")],
    });
  });

  for (const [first, second] of [
    ["a SET b 1", "a MGET a b"],
    ["a FLUSHDB", "a SET b 1"],
  ])
    test(`diverges where ${first.slice(2)} and ${second.slice(2)} change places`, async () => {
      const { redis, record, report } = await stepsOn();
      await record([first, second]);
      await redis.stop();
      expect((await report([second, first], "--ignore-output")).kinds).toEqual(["out-of-order"]);
    });

  test("--ignore takes the suggested rule, a field of JSON or of a hash, and lets nothing else pass", async () => {
    const { report } = await run();
    const later = (text?) => changed({ 1: [["a", "SET", "note", note(NOW, text)]], 2: [`a HSET user:7 seen ${NOW}`] });
    const { divergences } = await report(later());
    const suggested = divergences.flatMap(({ changes = [] }) => changes.flatMap(({ narrowest }) => narrowest));
    expect(suggested).toHaveLength(2);
    for (const rules of [suggested, ["at", "seen"]]) {
      const flags = rules.flatMap((rule) => ["--ignore", rule]);
      expect(await report(later(), ...flags)).toMatchObject({ matched: true, notes: [] });
      expect(pathsOf(await report(later("buy oats"), ...flags))).toContain("SET.arg2 → text");
    }
  });

  test("--loose gives a changed transaction its nearest answers, and says so", async () => {
    const { report } = await run();
    const { kinds, code } = await report(changed({ 5: ["a DECR debit"] }), "--loose");
    expect([kinds, code]).toEqual([["loose-match", "loose-match"], 1]);
  });

  test("--ignore-host takes every command, and expects none", async () => {
    const { workspace, program, redis } = await run();
    const steps = ["a SET k v", "a GET k", "a MULTI", "a INCR n", "a EXEC", "a SUBSCRIBE news"];
    const replayed = await workspace.replay(program(steps), {
      flags: ["--ignore-host", redis.endpoint, "--ignore-output"],
    });
    expect(said(succeeded(replayed))).toEqual(["OK", null, "OK", "QUEUED", [0], 1]);
  });
});
