import { afterAll, describe, expect } from "bun:test";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { startPostgres } from "../support/postgres.ts";
import { describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const PROGRAMS = join(import.meta.dirname, "programs/postgres");
const test = testWith("postgres", "psql", "python", "unshare");

const python = (file, ...args) => [toolchain("python"), join(PROGRAMS, file), ...args];

/** Records, stops the server, and replays once with each of these environments. Gives what the program printed. */
async function roundTrip(runtime, command, recordedWith, ...replayedWith) {
  const [workspace, server] = [new Workspace(runtime), await startPostgres()];
  const recorded = succeeded(await workspace.record(command, { env: { DATABASE_URL: server.url, ...recordedWith } }));
  expect(recorded.stderr).not.toContain("not recorded");
  await server.stop();
  for (const env of replayedWith) expect(succeeded(await workspace.replay([], { env })).stdout).toBe(recorded.stdout);
  return said(recorded);
}

describeRuntimes("PostgreSQL through psycopg", (runtime) => {
  test("statements, pipelines, COPY, cursors, notifications and cancelling replay", async () => {
    const scenarios = ["statements", "pipelines", "copies", "cursors", "notifications", "cancelling", "terminated"];
    expect(await roundTrip(runtime, python("with_psycopg.py", ...scenarios), {}, {})).toEqual(
      expect.arrayContaining([
        ["binary", ["grüß\n'dich'", ["a", "b c"], { k: [1] }]],
        ["savepoint", "notes_body_key", "INTRANS"],
        ["failed", "22012", "INERROR"],
        ["aborted", "25P02", "ROLLBACK"],
        ["unprepared", "42P01"],
        ["zone", "Asia/Tokyo"],
        ["pipeline", [30]],
        ["skipped", "22012", "PIPELINE_ABORTED"],

        ["deferred", "23505"],
        ["many", [530]],
        ["refused", "23505"],
        ["copied", 20_001],
        ["cursor", ["n", "random"], 248],
        ["own", "hello"],
        ["cancelled", "57014"],
        ["terminated", true],
      ]),
    );
  });
});

describe("PostgreSQL's clients", () => {
  const [runtime] = RUNTIMES;
  afterAll(cleanUp);

  test("psycopg's pools replay with other connections, which prepare other statements", async () => {
    const command = python("with_psycopg.py", "pooled", "asynchronous");
    const [[, jobs]] = await roundTrip(runtime, command, { POOL: "2" }, { POOL: "6" });
    expect(jobs.filter(([, luck]) => luck === null).map(([n]) => n)).toEqual([0, 5, 10, 15]);
  });

  for (const [recorded, replayed] of [
    [{}, { BINARY: "1" }],
    [{ BINARY: "1" }, {}],
  ]) {
    test(`rows that were recorded in ${recorded.BINARY ? "binary" : "text"} replay in the other format`, async () => {
      const lines = await roundTrip(runtime, python("with_psycopg.py", "formats"), recorded, replayed);
      expect(lines).toEqual([
        ["arrays", true],
        ["formats", true, [{ a: null }, null]],
      ]);
    });
  }

  test("a value that can't be given in the other format diverges, though the program swallows the error", async () => {
    const [workspace, server] = [new Workspace(runtime), await startPostgres()];
    succeeded(await workspace.record(python("with_psycopg.py", "swallowing"), { env: { DATABASE_URL: server.url } }));
    await server.stop();
    const { code, stderr } = await workspace.replay([], { env: { BINARY: "1" } });
    expect([code, stderr]).toEqual([1, expect.stringContaining("the format of the column ends")]);
  });

  test("asyncpg replays, also on connections that have to look its types up again", async () => {
    expect(await roundTrip(runtime, python("with_asyncpg.py", "plain"), {}, {}, { FRESH: "1" })).toEqual(
      expect.arrayContaining([
        ["copy", "COPY 10"],
        ["cursor", Array.from({ length: 19 }, (_, n) => n + 1)],
        ["error", "42703"],
        ["error", "22012"],
        ["timed out", 3],
      ]),
    );
  });

  test("SQLAlchemy replays on three drivers, with pings that the recording doesn't have", async () => {
    const lines = await roundTrip(runtime, python("with_asyncpg.py", "sqlalchemy"), { FRESH: "1" }, {});
    expect(lines.at(-1)[0]).toHaveLength(18);
  });

  test("pg and postgres replay with larger pools", async () => {
    expect(await roundTrip(runtime, [NODE, join(PROGRAMS, "clients.mjs")], {}, { POOL: "8" })).toEqual(
      expect.arrayContaining([
        ["pg error", "23505", "42601"],
        ["pg cursor", 2, 2, 1],
        ["postgres transactions", ["22012", "committed", "committed"]],
        ["postgres cursor", [4, 4, 3]],
        ["postgres heard", "extra"],
      ]),
    );
  });

  test("psql replays a script with its own commands and large objects", async () => {
    const [workspace, server] = [new Workspace(runtime), await startPostgres()];
    const script = String.raw`
      create table t (n int, at timestamptz default clock_timestamp());
      copy t (n) from stdin \; copy t (n) from stdin;
${"1\n\\.\n2\n\\.\n"}
      select * from t where n > $1 \bind 0 \g
      select * from t \gdesc
      \d t
      prepare one (int) as select $1, random(); execute one(4); deallocate one;
      \lo_import upstream.pem
      \lo_export :LASTOID exported.pem
      \copy t to stdout csv
      commit;
    `;
    const command = [
      toolchain("psql"),
      "-X",
      "-v",
      "ON_ERROR_STOP=1",
      "-f",
      workspace.write("script.sql", script),
      server.url,
    ];
    const { recorded, replayed } = await workspace.roundTrip(command, [server]);
    expect(recorded.stdout).toContain("(2 rows)");
    expect(replayed.stderr).toContain("there is no transaction in progress");
    expect(workspace.read("exported.pem")).toEqual(workspace.read("upstream.pem"));
  });
});
