import { expect, test } from "bun:test";
import { differingFields, mixJson, writeJson } from "../../src/match/mix/json-fields.ts";
import { minimize } from "../../src/run/shrink/minimize.ts";
import { parseJson } from "../../src/wire/json.ts";

test("minimize finds one item in 1,024 within 20 tries", async () => {
  let tries = 0;
  const items = Array.from({ length: 1024 }, (_, at) => at);
  expect(await minimize(items, async (some) => ++tries > 0 && some.includes(0))).toEqual([0]);
  expect(tries).toBeLessThanOrEqual(20);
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
