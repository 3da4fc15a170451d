import { fileOf, ours } from "./support/contenders.ts";
import { mb, printTable, seconds } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const rows = [];
for (const contender of ours) {
  for (const count of [10_000, 100_000]) {
    const command = client("calls", count);
    const results = [
      await contender.record(command),
      await contender.replay(command),
      await contender.cli(["show", fileOf(contender)], { output: "ignore" }),
      await contender.cli(["verify", fileOf(contender)]),
    ];
    const cells = results.map(({ milliseconds, megabytes }) => `${seconds(milliseconds)}, ${mb(megabytes)}`);
    rows.push([contender.name, count.toLocaleString("en"), ...cells]);
  }
}
printTable("Long runs: time and peak memory", ["", "Calls", "record", "replay", "show", "verify"], rows);
