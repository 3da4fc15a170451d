import { expect, test } from "bun:test";
import { namedValues } from "../../../src/protocols/postgres/redact/named-values.ts";
import { statementsOf } from "../../../src/protocols/postgres/sql/statements.ts";

test.each([
  ["select extract(year from at) from public.notes for update", "SELECT public.notes read"],
  ["with gone as (delete from notes returning *) select * from gone", "DELETE notes write"],
  ["select * into copied from notes", "SELECT copied write"],
  ["select nextval('ids')", "SELECT - write"],
  ["explain analyze update notes set n = 1", "EXPLAIN notes write"],
  ["select transfer(1, 2)", "SELECT - run"],
  ["select count(*), 'insert' from notes", "SELECT notes read"],
  ['/* why */ INSERT INTO "Notes" values (1)', "INSERT Notes write"],
  ["create table if not exists notes (n int)", "CREATE notes define"],
  ["copy notes (a, b) from stdin", "COPY notes write"],
  ["copy notes to stdout", "COPY notes read"],
  ["rollback to savepoint one", "ROLLBACK - back-to-savepoint"],
  ["commit prepared 'x'", "COMMIT - define"],
  ["set local role reader", "SET - local"],
  ["select set_config('app.tenant', $1, true)", "SELECT - local"],
  ["select oid from pg_catalog.pg_type", "SELECT pg_catalog.pg_type housekeeping"],
])("%s is %s", (sql, expected) => {
  const [{ command, table = "-", action }] = statementsOf(sql);
  expect(`${command} ${table} ${action.kind}`).toBe(expected);
});

test.each([
  ['SET search_path TO a, "B"', "search_path", "a,B"],
  ["set session app.tenant = 'it''s'", "app.tenant", "it's"],
  ["set time zone 'UTC'", "timezone", "UTC"],
  ["set role reader", "role", "reader"],
  ["set work_mem to default", "work_mem", undefined],
  ["reset session authorization", "session_authorization", undefined],
  ["select set_config('app.tenant', $2, false)", "app.tenant", 2],
])("%s sets %s to %p", (sql, name, value) => {
  expect(statementsOf(sql)[0].action).toEqual({ kind: "set", name, value });
});

test("a semicolon inside a string, a rule or a function's body ends no statement", () => {
  const parts = [
    "select ';'",
    "create rule r as on insert to t do (notify a; notify b)",
    "create function f() returns int begin atomic select case when true then 1 end; end",
    "commit",
  ];
  expect(statementsOf(`;${parts.join(" ;\n")};;`).map(({ text }) => text)).toEqual(parts);
});

test("a value is named by the words before it, or by its column", () => {
  const sql = `insert into t (a, password) values (f($1, 'x'), $2), ($3, crypt($4)) on conflict do update set token = $5;
    alter role r password 'y'; select set_config('app.key', $6, false)`;
  expect(Array.from(namedValues(sql), ([{ text }, name]) => `${text}:${name}`).join(" ")).toBe(
    "$1:a x:a $2:password $3:a $4:password $5:token y:password app.key:undefined $6:app.key",
  );
});
