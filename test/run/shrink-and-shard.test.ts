import { expect, test } from "bun:test";
import fc from "fast-check";
import { canonicalJson } from "../../src/match/canonical.ts";
import { differingFields, mixJson, writeJson } from "../../src/match/mix/json-fields.ts";
import { minimize } from "../../src/run/shrink/minimize.ts";
import { shardOf } from "../../src/run/test/shard.ts";
import { parseJson } from "../../src/wire/json.ts";

const SEEDED = { seed: 7, numRuns: 200 };

test("minimize finds exactly the items that fail together", async () => {
  const items = Array.from({ length: 40 }, (_, at) => at);
  await fc.assert(
    fc.asyncProperty(fc.subarray(items, { minLength: 1, maxLength: 5 }), async (needed) => {
      expect(await minimize(items, async (some) => needed.every((item) => some.includes(item)))).toEqual(needed);
    }),
    SEEDED,
  );
});

test("minimize finds one item in 1,024 within 20 tries", async () => {
  let tries = 0;
  const items = Array.from({ length: 1024 }, (_, at) => at);
  expect(await minimize(items, async (some) => ++tries > 0 && some.includes(0))).toEqual([0]);
  expect(tries).toBeLessThanOrEqual(20);
});

test("no field gives the good value, and all of them the bad one", () => {
  const value = fc.jsonValue({ maxDepth: 3 }).map((json) => parseJson(JSON.stringify({ a: json, b: [json] })));
  fc.assert(
    fc.property(value, value, (good, bad) => {
      const mixed = (takesBad) => canonicalJson(parseJson(writeJson(mixJson(good, bad, () => takesBad))));
      expect([mixed(false), mixed(true)]).toEqual([canonicalJson(good), canonicalJson(bad)]);
    }),
    SEEDED,
  );
});

test("fields are named by path, and a mix keeps large numbers", () => {
  const good = parseJson('{"n": 9007199254740993, "a.b": 1, "rows": [1, 2, 3], "all": [1], "gone": 0}');
  const bad = parseJson('{"n": 9007199254740992, "a.b": 2, "rows": [0], "all": [], "new": 0}');
  const paths = ["n", '["a.b"]', "rows[0]", "rows[1:]", "all", "gone", "new"];
  expect(differingFields(good, bad).map(({ path }) => path)).toEqual(paths);
  expect(writeJson(mixJson(good, bad, ({ path }) => path === "rows[1:]" || path === "gone"))).toBe(
    '{"n":9007199254740993,"a.b":1,"rows":[1],"all":[1]}',
  );
});

test("shards are disjoint, complete, even, and the same in any order", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.stringMatching(/^\w+$/)), fc.integer({ min: 1, max: 9 }), (paths, count) => {
      const shards = (given) => Array.from({ length: count }, (_, at) => shardOf(given, { index: at + 1, count }));
      expect(shards(paths).flat().sort()).toEqual(paths.toSorted());
      expect(shards(paths.toReversed())).toEqual(shards(paths));
      for (const shard of shards(paths)) expect(Math.abs(shard.length - paths.length / count)).toBeLessThan(1);
    }),
    SEEDED,
  );
});
