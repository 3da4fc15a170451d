// Prints what `pg` and `postgres` got as lines of JSON. POOL is the size of their pools.
import { once } from "node:events";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import copyStreams from "pg-copy-streams";
import Cursor from "pg-cursor";
import postgres from "postgres";

const { DATABASE_URL: url, POOL: max = 3 } = process.env;
const say = (...values) => console.log(JSON.stringify(values));
const code = (promise) => promise.catch((error) => error.code);
const upTo = (length) => Array.from({ length }, (_, n) => n);

const pool = new pg.Pool({ connectionString: url, max: Number(max) });
pool.on("connect", (client) => client.query("set statement_timeout = 60000"));
await pool.query("create table items (n int primary key, luck float default random(), data bytea)");
const insert = (n) => ({
  name: "add",
  text: "insert into items (n, data) values ($1, $2) returning *",
  values: [n, Buffer.of(n)],
});
for (const start of [0, 3, 6])
  say((await Promise.all(upTo(3).map((n) => pool.query(insert(start + n))))).map(({ rows }) => rows));
say("pg error", await code(pool.query(insert(1))), await code(pool.query("selec")));
const client = await pool.connect();
const cursor = client.query(new Cursor("select n, random() from items where n < $1 order by n", [5]));
say("pg cursor", (await cursor.read(2)).length, (await cursor.read(2)).length, (await cursor.read(2)).length);
await cursor.close();
await pipeline(
  Readable.from(["100,0.5\n10", "1,0.25\n"]),
  client.query(copyStreams.from("copy items (n, luck) from stdin csv")),
);
say(await text(client.query(copyStreams.to("copy items to stdout"))));
await client.query("listen news");
const [[{ payload }]] = await Promise.all([
  once(client, "notification"),
  pool.query("select pg_notify('news', now()::text)"),
]);
say(payload);
client.release(true);
await pool.end();

const sql = postgres(url, { max: Number(max) });
for (const start of [0, 3])
  say(await Promise.all(upTo(3).map((n) => sql`select luck, ${[n]}::int[] from items where n = ${start + n}`)));
const transfer = (n) =>
  sql.begin(async (own) => {
    await Promise.all([own`update items set luck = ${n} where n = ${n}`, own`select 1 / ${n}::int`]);
    return "committed";
  });
say("postgres transactions", await Promise.all(upTo(3).map((n) => code(transfer(n)))));
const pages = [];
for await (const page of sql`select n from items order by n`.cursor(4)) pages.push(page.length);
say("postgres cursor", pages);
await pipeline(Readable.from(["200\n", "201\n"]), await sql`copy items (n) from stdin`.writable());
say(await text(await sql`copy items to stdout`.readable()));
let listening;
const heard = new Promise((resolve) => {
  listening = sql.listen("news", resolve);
});
await listening;
await sql.notify("news", "extra");
say("postgres heard", await heard);
await sql.end();
