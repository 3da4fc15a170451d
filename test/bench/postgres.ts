import { startPostgres } from "../support/postgres.ts";
import { toolchain } from "../support/toolchains.ts";
import { direct, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, mb, ms, printTable, program, seconds } from "./support/measure.ts";

const server = await startPostgres({ auth: "trust" });
const url = `postgresql://${server.user}@${server.host}:${server.port}/${server.database}`;
const client = (...words) => [toolchain("python"), program("postgres_client.py"), url, ...words.map(String)];

const rows = [];
for (const [work, command] of Object.entries({
  "20,000 queries, one at a time": client("queries", 20_000),
  "A pipeline of 10,000": client("pipeline", 10_000),
})) {
  const results = await interleaved([direct, ...ours], async ({ record, replay }) => ({
    recorded: figuresOf(await record(command)).each,
    replayed: replay ? figuresOf(await replay(command)).each : 0,
  }));
  const bare = results[direct.name].recorded;
  for (const { name } of ours)
    rows.push([work, name, ms(bare), ms(results[name].recorded - bare), ms(results[name].replayed)]);
}
printTable(
  "Each PostgreSQL statement from psycopg",
  ["", "On", "With no proxy", "Added while recording", "Whole on replay"],
  rows,
);

const largeRows = [];
for (const [work, command] of Object.entries({
  "A result of 100,000 rows": client("rows", 100_000),
  "A result of a million rows": client("rows", 1_000_000),
  "A result of five million rows": client("rows", 5_000_000),
  "A COPY of a million rows to the server": client("copy", 1_000_000),
})) {
  for (const { name, record, replay } of ours) {
    const runs = [await record(command), await replay(command)];
    largeRows.push([
      work,
      name,
      ...runs.flatMap(({ milliseconds, megabytes }) => [seconds(milliseconds), mb(megabytes)]),
    ]);
  }
}
printTable(
  "Many rows, over the whole process",
  ["", "On", "Record", "Peak memory", "Replay", "Peak memory"],
  largeRows,
);
