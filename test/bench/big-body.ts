import { ours } from "./support/contenders.ts";
import { interleaved, mb, printTable } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const WORK = {
  "download of noise": client("download", "noise", 500),
  "download of text": client("download", "prose", 500),
  "download to a reader of 30 MB/s": client("download", "noise", 500, 30),
  "upload of noise": client("upload", 500),
};

const speed = ({ milliseconds }) => 500_000 / milliseconds;
const rows = [];
for (const [work, command] of Object.entries(WORK)) {
  const measure = async ({ record, replay }) => {
    const [recorded, replayed] = [await record(command), await replay(command)];
    return {
      recordSpeed: speed(recorded),
      recordMemory: recorded.megabytes,
      replaySpeed: speed(replayed),
      replayMemory: replayed.megabytes,
    };
  };
  for (const [name, figures] of Object.entries(await interleaved(ours, measure, 1))) {
    const { recordSpeed, recordMemory, replaySpeed, replayMemory } = figures;
    rows.push([work, name, `${mb(recordSpeed)}/s`, mb(recordMemory), `${mb(replaySpeed)}/s`, mb(replayMemory)]);
  }
}
printTable(
  "One body of 500 MB, over the whole process",
  ["", "On", "Record", "Peak memory", "Replay", "Peak memory"],
  rows,
);
