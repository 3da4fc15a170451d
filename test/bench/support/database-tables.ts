// The two tables of each database's benchmark. `commands` has a command for each kind of work, under that work's name.
import { direct, ours } from "./contenders.ts";
import { figuresOf, interleaved, mb, ms, printTable, seconds } from "./measure.ts";

export async function printTimePerCall(title: string, commands: Record<string, string[]>) {
  const rows = [];
  for (const [work, command] of Object.entries(commands)) {
    const results = await interleaved([direct, ...ours], async ({ record, replay }) => ({
      recorded: figuresOf(await record(command)).each,
      replayed: replay ? figuresOf(await replay(command)).each : 0,
    }));
    const bare = results[direct.name].recorded;
    for (const { name } of ours)
      rows.push([work, name, ms(bare), ms(results[name].recorded - bare), ms(results[name].replayed)]);
  }
  printTable(title, ["", "On", "With no proxy", "Added while recording", "Whole on replay"], rows);
}

export async function printTimeAndMemory(title: string, commands: Record<string, string[]>) {
  const rows = [];
  for (const [work, command] of Object.entries(commands)) {
    for (const { name, record, replay } of ours) {
      const runs = [await record(command), await replay(command)];
      rows.push([work, name, ...runs.flatMap(({ milliseconds, megabytes }) => [seconds(milliseconds), mb(megabytes)])]);
    }
  }
  printTable(title, ["", "On", "Record", "Peak memory", "Replay", "Peak memory"], rows);
}
