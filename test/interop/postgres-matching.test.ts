import { afterAll, expect } from "bun:test";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { startPostgres } from "../support/postgres.ts";
import { PROGRAMS, recordSteps, steps } from "../support/postgres-steps.ts";
import { Running } from "../support/running.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const test = testWith("postgres", "python", "unshare");
afterAll(cleanUp);

const SCHEMA =
  "create table notes (id serial, body text unique deferrable initially deferred, at timestamptz, data jsonb)";
const insert = (body, on = "a") => [`${on}: insert into notes (body) values ($1) returning id, random()`, body];

test("a changed run diverges, with an SQL error and the place that changed", async () => {
  const run = [
    "set search_path = public",
    "begin",
    insert("milk"),
    insert("eggs"),
    "commit",
    ["copy notes (body) from stdin", "tea\n"],
  ];
  const { workspace, server } = await recordSteps(SCHEMA, run);
  await server.stop();
  const changed = {
    $1: run.with(2, insert("bread")),
    sql: run.with(4, "rollback"),
    transaction: run.toSpliced(1, 1),
    "earlier in its transaction": run.toSpliced(3, 2, "commit", insert("eggs")),
    "settings.search_path": run.slice(1),
    copy: run.with(5, ["copy notes (body) from stdin", "coffee\n"]),
  };
  for (const [path, list] of Object.entries(changed)) {
    const { divergences } = await workspace.report(steps(workspace, list));
    expect(divergences[0], path).toMatchObject({
      kind: "unknown-request",
      changes: expect.arrayContaining([expect.objectContaining({ path })]),
    });
  }
  expect((await workspace.report(steps(workspace, run.slice(0, 4)))).divergences[0].calls[0].method).toBe("COMMIT");

  const missed = await workspace.replay(steps(workspace, changed.$1));
  expect(said(missed).slice(2, 5)).toEqual([
    expect.stringMatching(
      /^XX000 codeinstances: INSERT .*\/notes isn't in the recording: it differs from call 4 at \$1$/,
    ),
    expect.stringMatching(/^25P02 /),
    "ROLLBACK",
  ]);
  expect(missed.stderr).toContain("[-milk-]{+bread+}");
  expect(missed.stderr).not.toContain("more request");
  expect((await workspace.report(steps(workspace, changed.$1), { flags: ["--loose"] })).kinds).toEqual(["loose-match"]);
});

test("a query on pg_type may come any number of times, but not never", async () => {
  const lookup = "select typname from pg_type where oid = 23";
  const { workspace, server } = await recordSteps(SCHEMA, [lookup, insert("milk"), lookup]);
  await server.stop();
  for (const times of [1, 3])
    succeeded(
      await workspace.replay(steps(workspace, [insert("milk"), ...Array(times).fill(lookup)]), {
        flags: ["--ignore-output"],
      }),
    );
  expect((await workspace.report(steps(workspace, [insert("milk")]))).divergences[0]).toMatchObject({
    kind: "never-made",
    calls: [{ method: "SELECT", url: expect.stringMatching(/pg_type$/) }],
  });
});

test("each of two transactions gets its own ending, whichever connection it is on", async () => {
  const run = [
    "a: begin",
    "b: begin",
    insert("first"),
    insert("tea", "b"),
    insert("tea", "b"),
    "a: commit",
    "b: commit",
  ];
  const { workspace, server, recorded } = await recordSteps(SCHEMA, run);
  await server.stop();
  const [, , first, second, third, committed, failed] = said(recorded);
  expect([committed, failed.slice(0, 5)]).toEqual(["COMMIT", "23505"]);
  const other = [
    "c: begin",
    insert("tea", "c"),
    insert("tea", "c"),
    "c: commit",
    "c: begin",
    insert("first", "c"),
    "c: commit",
  ];
  const replayed = await workspace.replay(steps(workspace, other));
  expect(said(replayed)).toEqual(["BEGIN", second, third, failed, "BEGIN", first, "COMMIT"]);
  expect(replayed.stderr).not.toContain("isn't in the recording");
  expect(replayed.stderr).toContain("came in the other order, and one of them writes the table notes");
  const moved = run.with(4, insert("tea", "a"));
  expect((await workspace.report(steps(workspace, moved))).kinds).toContain("unknown-request");
});

test("a report says so where two tasks may have been given each other's answers", async () => {
  const [workspace, server] = [new Workspace(RUNTIMES[0]), await startPostgres()];
  const program = workspace.write(
    "tasks.mjs",
    `import pg from ${JSON.stringify(import.meta.resolve("pg"))};
    const clients = [0, 1].map(() => new pg.Client(process.env.DATABASE_URL));
    for (const client of clients) await client.connect();
    const results = await Promise.all(clients.map((client) => client.query("select random(), pg_sleep(0.3)")));
    const drawn = results.map(({ rows }) => rows[0].random).sort();
    await clients[0].query("select $1::float", [drawn[process.env.TASK ?? 0]]).catch(() => {});
    for (const client of clients) await client.end();`,
  );
  succeeded(await workspace.record([NODE, program], { env: { DATABASE_URL: server.url } }));
  await server.stop();
  const hint = "calls 3 and 4 asked the same at once and got other answers";
  expect(succeeded(await workspace.replay()).stderr).not.toContain(hint);
  expect((await workspace.replay([], { env: { TASK: "1" } })).stderr).toContain(hint);
});

test("a database under --ignore-host lets a client in, and takes its writes", async () => {
  const { workspace, server } = await recordSteps(SCHEMA, ["insert into notes (body) values ('milk')"]);
  const python = [
    toolchain("python"),
    "-c",
    "import os, psycopg; print(psycopg.connect(os.environ['DATABASE_URL']).execute('delete from notes').rowcount)",
  ];
  const flags = ["--ignore-host", `${server.host}:${server.port}`, "--ignore-output"];
  expect(succeeded(await workspace.replay(python, { flags })).stdout).toMatch(/^-?\d+\n$/);
  expect(server.sql("select body from notes")).toBe("milk");
});

test("the rule that a report suggests lets a parameter vary, and a path reaches into JSON", async () => {
  const run = (at, id) => [
    ["insert into notes (body, at, data) values ($1, $2, $3)", "tea", at, `{"n": 1, "trace": "${id}"}`],
  ];
  const { workspace, server } = await recordSteps(SCHEMA, run("2026-01-02 03:04:05", "x"));
  await server.stop();
  const later = steps(workspace, run("2026-01-02 03:04:09", "y"));
  const [rule] = (await workspace.report(later)).divergences[0].changes[0].narrowest;
  expect(await workspace.report(later, { flags: ["--ignore", rule] })).toMatchObject({ matched: false });
  expect(await workspace.report(later, { flags: ["--ignore", rule, "--ignore", "trace"] })).toMatchObject({
    matched: true,
  });
});

test("no secret is kept, wherever it travels, and the replay matches without any", async () => {
  const secrets = { SERVICE_API_KEY: "vq83-Lm0x'77ab-Zt41-pp09", ROLE: "orchid-role-word", CARD: "4000123412341234" };
  const run = [
    insert("with {SERVICE_API_KEY} inside"),
    ["select $1::text, array[$1::text], convert_to($1, 'utf8') is null, length($1) > 0", "{SERVICE_API_KEY}"],
    ["copy notes (body) from stdin", "split {SERVICE_API_KEY}\n"],
    "select body from notes",
    "create role bob password '{ROLE}'",
    ["insert into accounts (name, password) values ($1, $2)", "ada", "{ROLE}-2"],
    ["select ($1::text)::int", "{SERVICE_API_KEY}"],
    "select 1 from accounts where name <> '{CARD}'",
  ];
  const schema = `${SCHEMA}; create table accounts (name text, password text)`;
  const { workspace, server } = await recordSteps(schema, run, { env: secrets, flags: ["--redact", "4000\\d{12}"] });
  expect(server.sql("select body from notes order by id")).toBe(
    `with ${secrets.SERVICE_API_KEY} inside\nsplit ${secrets.SERVICE_API_KEY}`,
  );
  await server.stop();
  const kept = JSON.stringify(await workspace.show());
  expect(kept).toContain("create role bob password 'REDACTED'");
  for (const secret of ["Zt41", "Lm0x", "orchid", "40001234", server.password]) expect(kept).not.toContain(secret);
  succeeded(await workspace.replay([], { env: { ROLE: "another", CARD: secrets.CARD } }));
});

test("show, grep, diff, shrink and the trace read statements and rows", async () => {
  const run = [
    ["select id, body from notes where id > $1 order by id", 0],
    "begin",
    insert("tea"),
    "rollback",
    "update notes set at = now() where body = 'milk'",
    "update notes set at = now() where body = 'milk'",
    insert("tea"),
  ];
  const { workspace, server, options } = await recordSteps(
    `${SCHEMA}; insert into notes (body) values ('milk'), ('eggs')`,
    run,
  );
  const printed = async (...args) => (await workspace.run(args)).stdout;
  const shown = await printed("show", "run.instance");
  expect(shown).toMatch(/values +\$1 = '0'\n +rows +id \| body\n +---\+-----\n +1 {2}\| milk\n +2 {2}\| eggs\n/);
  // The first INSERT was rolled back, so only the UPDATE was made twice.
  expect(shown.match(/are the same write request: \w+/g)).toEqual(["are the same write request: UPDATE"]);
  expect(await printed("grep", "eggs", "run.instance")).toContain("call 2, response: 2  | eggs");

  const [{ spans }] = JSON.parse(await printed("export", "run.instance", "--format", "otlp")).resourceSpans[0]
    .scopeSpans;
  const { attributes } = spans.find(({ name }) => name === "UPDATE notes");
  expect(Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]))).toMatchObject({
    "db.system.name": "postgresql",
    "db.namespace": "postgres",
    "db.collection.name": "notes",
    "db.query.text": "update notes set at = now() where body = ?",
  });

  const reader = workspace.write(
    "reader.mjs",
    `import pg from ${JSON.stringify(import.meta.resolve("pg"))};
    const client = new pg.Client(process.env.DATABASE_URL);
    await client.connect();
    await client.query("begin");
    const { rows } = await client.query("select body, random() from notes order by id");
    await client.query("commit");
    await client.end();
    console.log(rows[1].body.toUpperCase());`,
  );
  succeeded(await workspace.record([NODE, reader], { ...options, file: "good.instance" }));
  server.sql("update notes set body = null where id = 2");
  await workspace.record([NODE, reader], { ...options, file: "bad.instance" });
  await server.stop();
  expect(await printed("diff", "good.instance", "bad.instance")).toContain("rows[1].body");
  const shrunk = await workspace.run(["shrink", "--pass", "good.instance", "bad.instance"]);
  expect(shrunk.stdout, shrunk.stderr).toContain("rows[1].body");
  expect(shrunk.stdout).not.toContain("random");
});

test("a client that speaks by hand gets the same bytes directly, while recording and on replay", async () => {
  const [workspace, server] = [new Workspace(RUNTIMES[0]), await startPostgres({ auth: "trust" })];
  const byHand = (scenario) => [NODE, join(PROGRAMS, "by-hand.mjs"), `${server.port}`, scenario];
  for (const scenario of ["replication", "unknown"]) {
    const recorded = succeeded(await workspace.record(byHand(scenario), { file: `${scenario}.instance` }));
    expect(recorded.stdout).toBe((await new Running(byHand(scenario)).finished).stdout);
    expect(recorded.stderr).toMatch(new RegExp(`not recorded.*${server.port}`, "s"));
  }
  const direct = succeeded(await new Running(byHand("flow")).finished);
  const { recorded } = await workspace.roundTrip(byHand("flow"), [server]);
  // An error names the temporary schema, whose number differs between connections.
  const steady = ({ stdout }) => stdout.replace(/pg_temp_\d+/g, "");
  expect(steady(recorded)).toBe(steady(direct));
  expect(
    said(recorded)
      .map((got) => got.map(([type]) => type).join(""))
      .join(" "),
  ).toBe("TDCZ CZ 1tT 22TDDs DDC DC3Z EZ 2DCZ 12C EZ EZ 12G CEZ CTDCEZ 12CZ IZ CZ");
});
