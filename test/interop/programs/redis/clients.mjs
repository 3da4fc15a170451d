// Uses ioredis and `redis` as applications do. Arguments: the client, and the protocol's version.
import { once } from "node:events";

const [url, client, version] = [process.env.REDIS_URL, process.argv[2], Number(process.argv[3])];
const say = (...values) => console.log(JSON.stringify(values));

async function ioredis() {
  const { Redis } = await import("ioredis");
  const [redis, other] = [1, 2].map(() => new Redis(url, { db: 3, protocol: version }));
  say("time", await redis.time());
  say("together", await Promise.all([redis.incr("n"), redis.incr("n"), redis.get("absent"), redis.incr("n")]));
  say(
    "pipeline",
    await redis
      .pipeline()
      .set("a", "1")
      .lpush("a", "x")
      .get("a")
      .exec()
      .then((all) => all.map(([error, value]) => error?.name ?? value)),
  );
  say("transaction", await redis.multi().incr("n").hset("h", "f", "v").exec());
  for (const one of [redis, other])
    one.defineCommand("add", { numberOfKeys: 1, lua: "return redis.call('INCRBY', KEYS[1], ARGV[1])" });
  // The first use on each connection sends the script, and later ones its hash.
  const connections = process.env.POOL === "1" ? [redis, redis, redis] : [redis, other, other];
  for (const one of connections) say("script", await one.add("n", 10));
  const waiting = other.blpop("jobs", 20);
  await redis.rpush("jobs", "job-1");
  say("blocking", await waiting);
  await other.subscribe("news");
  const [[channel, message]] = await Promise.all([once(other, "message"), redis.publish("news", "hello")]);
  say("message", channel, message);
  const monitor = await redis.monitor();
  const [[, words]] = await Promise.all([once(monitor, "monitor"), redis.get("watched")]);
  say("monitor", words);
  monitor.disconnect();
  say("quit", await other.quit(), await redis.quit());
}

async function nodeRedis() {
  const { createClient, createClientPool } = await import("redis");
  const options = { url, database: 4, RESP: version };
  const redis = await createClient(options).connect();
  say("time", await redis.time());
  say("together", await Promise.all([redis.incr("n"), redis.hSet("h", { f: "v" }), redis.hGetAll("h")]));
  say("transaction", await redis.multi().incr("n").get("n").exec());
  const pool = await createClientPool(options, { minimum: 1, maximum: Number(process.env.POOL ?? 3) }).connect();
  say("pool", (await Promise.all([1, 2, 3, 4].map((n) => pool.incrBy(`p${n}`, n)))).join());
  await pool.close();
  const subscriber = await redis.duplicate().connect();
  let heard;
  const hearing = new Promise((resolve) => (heard = resolve));
  await subscriber.pSubscribe("room:*", (message, channel) => heard([channel, message]));
  await redis.publish("room:1", "hello");
  say("message", await hearing);
  await subscriber.pUnsubscribe();
  subscriber.destroy();
  if (version === 3) {
    const caching = await createClient({ ...options, emitInvalidate: true }).connect();
    await caching.get("n");
    const [[key]] = await Promise.all([once(caching, "invalidate"), redis.incr("n")]);
    say("invalidated", String(key));
    await caching.close();
  }
  await redis.close();
}

await { ioredis, redis: nodeRedis }[client]();
