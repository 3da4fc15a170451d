// Runs the steps in a JSON file with `pg`, and prints what each got as a line of JSON. A step is SQL, or a list of SQL
// and its values. SQL may begin with the name of a connection, as in `b: select 1`, and have `{NAME}` for a variable.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import copyStreams from "pg-copy-streams";

const clients = new Map();
const filled = (text) =>
  typeof text === "string" ? text.replace(/\{([A-Z_]+)\}/g, (_, name) => process.env[name]) : text;

async function clientNamed(name) {
  if (!clients.has(name)) {
    const client = new pg.Client(process.env.DATABASE_URL).on("error", () => {});
    await client.connect();
    client.heard = once(client, "notification").catch(() => []);
    clients.set(name, client);
  }
  return clients.get(name);
}

async function run(client, sql, values) {
  if (sql === "hear") return (await client.heard)[0].payload;
  if (/from stdin/.test(sql)) {
    // One byte to a message, so that whatever is in the data is split.
    const stream = client.query(copyStreams.from(sql));
    await pipeline(Readable.from([...values.join("")]), stream);
    return `COPY ${stream.rowCount}`;
  }
  // A statement with values is prepared once on each connection.
  const { command, rows, fields } = await client.query({
    text: sql,
    values,
    name: values.length > 0 ? sql.slice(-60) : undefined,
  });
  return fields?.length > 0 ? rows.map(Object.values) : command;
}

for (const step of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const [written, ...values] = [step].flat().map(filled);
  const [, name = "a", sql] = /^(?:(\w): )?(.*)$/s.exec(written);
  const got = await run(await clientNamed(name), sql, values).catch((error) => `${error.code} ${error.message}`);
  console.log(JSON.stringify(got ?? null));
}
for (const client of clients.values()) await client.end();
