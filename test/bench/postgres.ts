import { startPostgres } from "../support/postgres.ts";
import { toolchain } from "../support/toolchains.ts";
import { printTimeAndMemory, printTimePerCall } from "./support/database-tables.ts";
import { program } from "./support/measure.ts";

const server = await startPostgres({ auth: "trust" });
const url = `postgresql://${server.user}@${server.host}:${server.port}/${server.database}`;
const client = (...words) => [toolchain("python"), program("postgres_client.py"), url, ...words.map(String)];

await printTimePerCall("Each PostgreSQL statement from psycopg", {
  "20,000 queries, one at a time": client("queries", 20_000),
  "A pipeline of 10,000": client("pipeline", 10_000),
});

await printTimeAndMemory("Many rows, over the whole process", {
  "A result of 100,000 rows": client("rows", 100_000),
  "A result of a million rows": client("rows", 1_000_000),
  "A result of five million rows": client("rows", 5_000_000),
  "A COPY of a million rows to the server": client("copy", 1_000_000),
});
