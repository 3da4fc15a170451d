import { startRedis } from "../support/redis.ts";
import { toolchain } from "../support/toolchains.ts";
import { printTimeAndMemory, printTimePerCall } from "./support/database-tables.ts";
import { program } from "./support/measure.ts";

const redis = await startRedis();
const client = (...words) => [toolchain("python"), program("redis_client.py"), `${redis.port}`, ...words.map(String)];
const FILL = "for n = 1, 1e6 do redis.call('RPUSH', 'list', 'item ' .. n) end";
redis.cli("EVAL", FILL, "0");

await printTimePerCall("Each Redis command from redis-py", {
  "10,000 commands, one at a time": client("commands", 10_000),
  "A pipeline of 10,000": client("pipeline", 10_000),
});

await printTimeAndMemory("Large Redis replies, over the whole process", {
  "A list of 100,000 items": client("list", 100_000),
  "A list of a million items": client("list", 1_000_000),
  "A value of 40 MB, written and read": client("value", 40e6),
  "A value of 400 MB, written and read": client("value", 400e6),
});
