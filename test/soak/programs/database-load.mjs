// Writes to PostgreSQL and Redis in several lanes until that fails, and notes each answer in a journal as soon as it has it.
// Given `counts`, it stops when each lane has finished that many.
import { appendFileSync } from "node:fs";
import { Redis } from "ioredis";
import pg from "pg";

const LANES = 6;
const { postgres, redis, journal, counts } = JSON.parse(process.argv[2]);
// On replay, the call that the kill cut short fails again, and the other lanes must go on.
const onFailure = () => counts || process.exit();
process.on("uncaughtException", onFailure);

async function postgresLane() {
  const client = new pg.Client(postgres);
  await client.connect();
  const insert = "insert into soak values ($1) returning repeat(md5(random()::text), $2) as answer";
  return async (name, size) => (await client.query(insert, [name, size])).rows[0].answer;
}

function redisLane() {
  const client = new Redis(redis, { retryStrategy: null }).on("error", onFailure);
  const script =
    "redis.call('RPUSH', 'soak', ARGV[1]) return string.rep(redis.sha1hex(redis.call('TIME')[2]), ARGV[2])";
  return (name, size) => client.eval(script, 0, name, size);
}

let wanted = counts?.reduce((sum, count) => sum + count, 0);
const lanes = Array.from({ length: LANES }, async (_, lane) => {
  const ask = await (lane % 2 === 0 ? postgresLane() : redisLane());
  for (let step = 0; ; step++) {
    // Some answers take many reads.
    const answer = await ask(`${lane}/${step}`, step % 5 === 0 ? 4000 : 1);
    if (step === counts?.[lane]) return;
    appendFileSync(journal, `${JSON.stringify({ lane, step, answer: answer.slice(-32), size: answer.length })}\n`);
    if (counts && --wanted === 0) process.exit();
  }
});
await Promise.allSettled(lanes);
process.exit();
