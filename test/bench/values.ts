import { statSync } from "node:fs";
import { BUN, DENO, NODE } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { fileOf, ours } from "./support/contenders.ts";
import { interleaved, ms, printTable, program } from "./support/measure.ts";

const JAVASCRIPT = { Node: [NODE], Bun: [BUN], Deno: [DENO, "run", "-A", "--no-config"] };
const LOOPS: [read: string, on: string, command: string[]][] = [
  ["random()", "Python", [toolchain("python"), program("million_reads.py"), "random"]],
  ["time.time()", "Python", [toolchain("python"), program("million_reads.py"), "time"]],
  ...Object.entries(JAVASCRIPT).flatMap(([name, interpreter]) => [
    ["Math.random()", name, [...interpreter, program("random.mjs")]],
    ["Date.now()", name, [...interpreter, program("clock.mjs")]],
  ]),
];
const WAYS = [
  { name: "kept", flags: [] },
  { name: "bare", flags: ["--no-values"] },
];

const rows = [];
for (const [read, on, command] of LOOPS) {
  const { kept, bare } = await interleaved(WAYS, async ({ flags }) => ({
    time: (await ours[0].record(command, flags)).milliseconds,
    size: statSync(fileOf(ours[0])).size,
  }));
  rows.push([`\`${read}\``, on, ms(kept.time - bare.time), `${((kept.size - bare.size) / 1000).toFixed(1)} kB`]);
}
printTable("A million reads, against `--no-values`", ["", "On", "Added time", "Added size"], rows);
