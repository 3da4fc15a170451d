import { expect, test } from "bun:test";
import { parseIgnoreRule } from "../../../src/match/ignore-rule.ts";
import { headFor } from "../../../src/protocols/postgres/head.ts";
import { RequestReader } from "../../../src/protocols/postgres/replay/request-reader.ts";
import { SessionState } from "../../../src/protocols/postgres/serve/session-state.ts";

/** Equal for statements that a replay takes for the same. */
function keyOf(sql: string | Buffer, bound = {}, ignore = []) {
  const [request, reader] = [{ sql: Buffer.from(sql), ...bound }, new RequestReader({ ignore })];
  const headers = new SessionState(new Map([["user", "ada"]])).ask(request);
  return reader.key(reader.read(headFor({ endpoint: { host: "db", port: 5432 } }, "statement", headers), request));
}

const isSameUnderAnotherName = (sql: string) =>
  keyOf(sql.replace("NAME", "c_20260101_1")) === keyOf(sql.replace("NAME", "c_20260102_2"));

test.each([
  'SAVEPOINT "NAME"',
  'RELEASE SAVEPOINT "NAME"',
  "ROLLBACK TO NAME;",
  '/* why */ DECLARE "NAME" NO SCROLL CURSOR FOR select 1',
  'FETCH FORWARD 2000 FROM "NAME"',
  'MOVE -1 FROM "NAME"',
  'CLOSE "NAME"',
  "SELECT 1 FROM pg_catalog.pg_cursors WHERE name = 'NAME'",
  'delete from notes where current of "NAME"',
])("a name that a driver has made up may differ in %s", (sql) => {
  expect(isSameUnderAnotherName(sql)).toBe(true);
});

test.each([
  "delete from carts where id = 'NAME'",
  "drop table NAME",
  "set local app.tenant = 'NAME'",
  "execute remove('NAME')",
  "declare mine cursor for table NAME",
])("a value or a table that only looks like such a name must be the same in %s", (sql) => {
  expect(isSameUnderAnotherName(sql)).toBe(false);
});

test("the same letters in another encoding are another statement or parameter", () => {
  const asSql = (encoding) => keyOf(Buffer.from("select 'René'", encoding));
  const asParameter = (encoding) =>
    keyOf("select $1", { types: [25], binding: { formats: [], values: [Buffer.from("René", encoding)] } });
  for (const key of [asSql, asParameter]) {
    expect(key("latin1")).toBe(key("latin1"));
    expect(key("latin1")).not.toBe(key("utf8"));
  }
});

test("a rule reaches into a parameter's JSON in either encoding", () => {
  for (const encoding of ["latin1", "utf8"]) {
    const key = (id, name) => {
      const values = [Buffer.from(JSON.stringify({ id, name }), encoding)];
      return keyOf("select $1", { types: [114], binding: { formats: [], values } }, [parseIgnoreRule("$1.id")]);
    };
    expect(key(1, "René")).toBe(key(2, "René"));
    expect(key(1, "René")).not.toBe(key(1, "Renée"));
  }
});
