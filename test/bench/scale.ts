import { fileOf, ours } from "./support/contenders.ts";
import { mb, printTable, seconds } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const rows = [];
for (const contender of ours) {
  const command = client("calls", 100_000);
  const [recorded, replayed] = [await contender.record(command), await contender.replay(command)];
  const [listed, shown] = [
    await contender.cli(["ls", fileOf(contender)]),
    await contender.cli(["show", fileOf(contender)]),
  ];
  const [record, replay, show] = [recorded, replayed, shown].map(
    ({ milliseconds, megabytes }) => `${seconds(milliseconds)}, ${mb(megabytes)}`,
  );
  rows.push([contender.name, record, replay, seconds(listed.milliseconds), show, seconds(shown.firstOutput)]);
}
printTable("100,000 calls: time and peak memory", ["", "record", "replay", "ls", "show", "Its first screen"], rows);
