import { temporaryFolder } from "../support/cleanup.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { figuresOf, mb, ms, printTable, program, run } from "./support/measure.ts";

/** About 260 MB of output. */
const command = [toolchain("python"), program("commands.py"), "30000000"];
const cwd = temporaryFolder();

async function row(name, words) {
  const result = await run(words, { cwd });
  const { each, rate } = figuresOf(result);
  return [name, ms(each), `${rate.toFixed(0)} MB/s`, words === command ? "" : mb(result.megabytes)];
}

const rows = [await row("Alone", command)];
for (const { name, command: cli } of RUNTIMES) {
  // With values kept, a replay would give the program its recorded times.
  rows.push(await row(`Recorded on ${name}`, [...cli, "record", "--no-values", "--tool", "*", "--", ...command]));
  rows.push(await row(`Replayed on ${name}`, [...cli, "replay", "run.instance"]));
}
printTable("Kept commands", ["", "A short command", "A long output", "The recorder's memory"], rows);
