// What a million reads of the clock or the generator cost while recording: `npm run bench:values`.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanEnvironment } from "../support/environment.ts";
import { BUN, BUNDLE, DENO, NODE } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";

const ROUNDS = 5;
const program = (name: string) => join(import.meta.dirname, "values", name);
const JAVASCRIPT = { Node: [NODE], Bun: [BUN], Deno: [DENO, "run", "-A", "--no-config"] };
const LOOPS: [read: string, on: string, command: string[]][] = [
  ["random()", "Python", [toolchain("python"), program("million_reads.py"), "random"]],
  ["time.time()", "Python", [toolchain("python"), program("million_reads.py"), "time"]],
  ...Object.entries(JAVASCRIPT).flatMap(([name, interpreter]) => [
    ["Math.random()", name, [...interpreter, program("random.mjs")]],
    ["Date.now()", name, [...interpreter, program("clock.mjs")]],
  ]),
];

const folder = mkdtempSync(join(tmpdir(), "codeinstances-bench-"));

function record(command: string[], flags: string[]) {
  const output = join(folder, "run.instance");
  const args = [BUNDLE, "record", "-q", "-o", output, ...flags, "--", ...command];
  const started = performance.now();
  const { status, stderr } = spawnSync(NODE, args, { env: cleanEnvironment() });
  const milliseconds = performance.now() - started;
  if (status !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  const { size } = statSync(output);
  rmSync(output);
  return { milliseconds, size };
}

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

console.log("| A million of | On | Added time | Added size |\n|---|---|---|---|");
for (const [read, on, command] of LOOPS) {
  const rounds = Array.from({ length: ROUNDS }, () => [record(command, []), record(command, ["--no-values"])]);
  const added = (what: "milliseconds" | "size") => median(rounds.map(([kept, bare]) => kept[what] - bare[what]));
  const [seconds, kilobytes] = [added("milliseconds") / 1000, added("size") / 1000];
  console.log(`| \`${read}\` | ${on} | ${seconds.toFixed(2)} s | ${kilobytes.toFixed(1)} kB |`);
}
rmSync(folder, { recursive: true });
