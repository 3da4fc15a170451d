import { startRedis } from "../support/redis.ts";
import { toolchain } from "../support/toolchains.ts";
import { direct, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, mb, ms, printTable, program, seconds } from "./support/measure.ts";

const redis = await startRedis();
const client = (...words) => [toolchain("python"), program("redis_client.py"), `${redis.port}`, ...words.map(String)];
const FILL = "for n = 1, 1e6 do redis.call('RPUSH', 'list', 'item ' .. n) end";
redis.cli("EVAL", FILL, "0");

const rows = [];
for (const [work, command] of Object.entries({
  "10,000 commands, one at a time": client("commands", 10_000),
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
  "Each Redis command from redis-py",
  ["", "On", "With no proxy", "Added while recording", "Whole on replay"],
  rows,
);

const largeRows = [];
for (const [work, command] of Object.entries({
  "A list of 100,000 items": client("list", 100_000),
  "A list of a million items": client("list", 1_000_000),
  "A value of 40 MB, written and read": client("value", 40e6),
  "A value of 400 MB, written and read": client("value", 400e6),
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
  "Large Redis replies, over the whole process",
  ["", "On", "Record", "Peak memory", "Replay", "Peak memory"],
  largeRows,
);
