import { toolchain } from "../support/toolchains.ts";
import { direct, fileOf, ours } from "./support/contenders.ts";
import { figuresOf, mb, ms, printTable, program } from "./support/measure.ts";

/** About 260 MB of output. */
const command = [toolchain("python"), program("commands.py"), "30000000"];
const row = (name, result, hasRecorder = true) => {
  const { each, rate } = figuresOf(result);
  return [name, ms(each), `${rate.toFixed(0)} MB/s`, hasRecorder ? mb(result.megabytes) : ""];
};

const rows = [row("Alone", await direct.record(command), false)];
for (const contender of ours) {
  rows.push(row(`Recorded on ${contender.name}`, await contender.record(command, ["--no-values", "--tool", "*"])));
  rows.push(row(`Replayed on ${contender.name}`, await contender.cli(["replay", fileOf(contender)])));
}
printTable("Kept commands", ["", "A short command", "A long output", "The recorder's memory"], rows);
