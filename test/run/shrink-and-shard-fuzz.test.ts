import { expect, test } from "bun:test";
import fc from "fast-check";
import { canonicalJson } from "../../src/match/canonical.ts";
import { mixJson, writeJson } from "../../src/match/mix/json-fields.ts";
import { minimize } from "../../src/run/shrink/minimize.ts";
import { shardOf } from "../../src/run/test/shard.ts";
import { parseJson } from "../../src/wire/json.ts";
import { fuzzSettings } from "../support/fuzz.ts";

test("minimize finds exactly the items that fail together", async () => {
  const items = Array.from({ length: 40 }, (_, at) => at);
  await fc.assert(
    fc.asyncProperty(fc.subarray(items, { minLength: 1, maxLength: 5 }), async (needed) => {
      expect(await minimize(items, async (some) => needed.every((item) => some.includes(item)))).toEqual(needed);
    }),
    fuzzSettings(7, 200),
  );
});

test("no field gives the good value, and all of them the bad one", () => {
  const value = fc.jsonValue({ maxDepth: 3 }).map((json) => parseJson(JSON.stringify({ a: json, b: [json] })));
  fc.assert(
    fc.property(value, value, (good, bad) => {
      const mixed = (takesBad) => canonicalJson(parseJson(writeJson(mixJson(good, bad, () => takesBad))));
      expect([mixed(false), mixed(true)]).toEqual([canonicalJson(good), canonicalJson(bad)]);
    }),
    fuzzSettings(7, 200),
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
    fuzzSettings(7, 200),
  );
});
