// Takes the steps in a JSON file with ioredis, and prints each reply. A step is a connection's name and a command, or
// `hear` for that connection's next message. `&` before a command sends it, and `wait` gets its reply.
// `$1` stands for the first reply. A connection's password is REDIS_PASSWORD.
import { on } from "node:events";
import { readFileSync } from "node:fs";
import { Redis } from "ioredis";

const { server, steps } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const connections = new Map();
const unawaited = new Map();
const replies = [];

function open() {
  const redis = new Redis({ ...server, password: process.env.REDIS_PASSWORD, retryStrategy: null, protocol: 2 });
  redis.on("error", (error) => console.error(error.message));
  return { redis, messages: on(redis, "message") };
}

for (const [name, command, ...words] of steps) {
  if (!connections.has(name)) connections.set(name, open());
  const { redis, messages } = connections.get(name);
  const filled = words.map((word) => (/^\$\d+$/.test(word) ? replies[word.slice(1) - 1] : word));
  if (command === "&") {
    await redis.ping();
    unawaited.set(name, redis.call(...filled));
    continue;
  }
  const reply =
    command === "wait"
      ? unawaited.get(name)
      : command === "hear"
        ? messages.next().then(({ value }) => value)
        : redis.call(command.toLowerCase(), ...filled);
  replies.push(await reply.catch((error) => `! ${error.message}`));
  console.log(JSON.stringify(replies.at(-1)));
}
for (const { redis } of connections.values()) redis.disconnect();
