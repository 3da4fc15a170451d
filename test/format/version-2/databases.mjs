// The program of databases.instance.
import { Redis } from "ioredis";
import pg from "pg";

const postgres = new pg.Client({ host: "127.0.0.1", port: 15432, user: "agent", database: "postgres" });
await postgres.connect();
await postgres.query("create table orders (id int primary key, luck float)");
await postgres.query("begin");
console.log((await postgres.query("insert into orders values ($1, random()) returning *", [1841])).rows);
await postgres.query("commit");
console.log(await postgres.query("insert into orders values (1841, 0)").catch(({ code }) => code));
await postgres.end();

const redis = new Redis({ port: 16379, host: "127.0.0.1", disableClientInfo: true });
console.log(await redis.multi().incr("visits").time().exec());
await redis.quit();
