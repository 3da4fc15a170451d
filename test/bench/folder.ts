import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileOf, folder, ours } from "./support/contenders.ts";
import { interleaved, printTable, seconds } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const runs = join(folder, "runs");
mkdirSync(runs);
await ours[0].record(client("turns", 3));
for (let number = 0; number < 10_000; number++) copyFileSync(fileOf(ours[0]), join(runs, `${number}.instance`));

const COMMANDS = { ls: ["ls"], group: ["group"], grep: ["grep", "-l", "client.py"] };
const measure = async ({ cli }) => {
  const times = {};
  for (const [name, words] of Object.entries(COMMANDS)) times[name] = (await cli([...words, runs])).milliseconds;
  return times;
};
printTable(
  "A folder of 10,000 runs of three turns",
  ["", ...Object.keys(COMMANDS)],
  Object.entries(await interleaved(ours, measure, 1)).map(([name, times]) => [
    name,
    ...Object.values(times).map(seconds),
  ]),
);
