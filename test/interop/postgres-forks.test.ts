import { afterAll, expect } from "bun:test";
import { cleanUp } from "../support/cleanup.ts";
import { recordSteps, steps } from "../support/postgres-steps.ts";
import { testWith } from "../support/toolchains.ts";
import { FILE, said, succeeded } from "../support/workspace.ts";

const test = testWith("postgres", "unshare");
afterAll(cleanUp);

const SCHEMA = "create table notes (body text)";
const insert = (body) => ["insert into notes values ($1)", body];
const BODIES = "select string_agg(body, ' ' order by body) from notes";

/** Empties the table and forks. The fork's own file must replay by itself. */
async function fork({ workspace, server, options }, at, list, flags = []) {
  server.sql("truncate notes");
  const file = `fork-${Bun.hash(JSON.stringify([at, list, flags]))}.instance`;
  const forked = await workspace.run(
    ["fork", FILE, "--at", `${at}`, "-o", file, ...flags, "--", ...steps(workspace, list)],
    options,
  );
  const written = server.sql(BODIES);
  expect(succeeded(await workspace.replay([], { file })).stdout).toBe(forked.stdout);
  expect(server.sql(BODIES)).toBe(written);
  return { lines: said(forked), stderr: forked.stderr, written };
}

test("a fork restores settings, statements, subscriptions and a transaction that has only read", async () => {
  const run = (last) => [
    "set application_name = 'forked'",
    "prepare twice (int) as select 2 * $1",
    "listen news",
    insert("replayed"),
    "begin isolation level repeatable read",
    "set local work_mem = '5MB'",
    "declare numbers cursor for select generate_series(1, 9)",
    "fetch 2 from numbers",
    "savepoint here",
    last,
    "fetch 1 from numbers",
    "rollback to here",
    "execute twice(4)",
    insert("live"),
    "commit",
    "b: notify news, 'live'",
    "hear",
  ];
  const recording = await recordSteps(SCHEMA, run("select 2"));
  const settings =
    "select current_setting('application_name') a, current_setting('work_mem') b, current_setting('transaction_isolation')";
  const { lines, stderr, written } = await fork(
    recording,
    "divergence",
    run(settings).with(15, "b: notify news, 'forked'"),
  );
  expect(lines.slice(9)).toEqual([
    [["forked", "5MB", "repeatable read"]],
    [[3]],
    "ROLLBACK",
    [[8]],
    "INSERT",
    "COMMIT",
    "NOTIFY",
    "forked",
  ]);
  expect(written).toBe("live");
  expect(stderr).toMatch(/went live without what was only replayed: INSERT notes \(call \d\)\n/);
});

test("a fork doesn't commit half a transaction, and sends a changed COPY whole", async () => {
  const run = (copied) => ["begin", insert("first"), insert("second"), "commit", ["copy notes from stdin", copied]];
  const recording = await recordSteps(SCHEMA, run("old\n"));
  const inside = await fork(recording, 4, run("old\n"));
  expect(inside.lines.slice(2)).toEqual([
    expect.stringContaining("would commit only part of it"),
    "ROLLBACK",
    "COPY 1",
  ]);
  expect(inside.written).toBe("old");

  const copying = await fork(recording, "divergence", run("new\nnewer\n"));
  expect([copying.lines.at(-1), copying.written]).toEqual(["COPY 2", "new newer"]);
  expect(copying.stderr).toContain("INSERT notes (calls 3 and 4)");
});

test("a made-up answer gives rows, or an error that fails the real transaction too", async () => {
  const run = ["begin", "select count(*)::int as n from notes", insert("after"), "commit"];
  const recording = await recordSteps(SCHEMA, run);
  const answering = (answer) => [
    "--answer",
    recording.workspace.write(`${answer.status}.json`, JSON.stringify(answer)),
  ];
  const rows = await fork(recording, 3, run, answering({ body: [{ n: 41, fine: true }, { n: 42 }] }));
  expect([rows.lines[1], rows.written]).toEqual([
    [
      [41, true],
      [42, null],
    ],
    "after",
  ]);
  const error = await fork(recording, 3, run, answering({ status: 500, body: "40001 try again" }));
  expect(error.lines.slice(1)).toEqual(["40001 try again", expect.stringMatching(/^25P02 /), "ROLLBACK"]);
  expect(error.written).toBe("");
});
