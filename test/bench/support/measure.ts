import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanEnvironment } from "../../support/environment.ts";

export const ROUNDS = Number(process.env.CODEINSTANCES_BENCH_ROUNDS ?? 5);

export const program = (name: string) => join(import.meta.dirname, "../programs", name);

export const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Takes the contenders in turn, round after round, so that a busy moment hits all alike. Gives each figure's median. */
export async function interleaved(contenders, measure, rounds = ROUNDS) {
  const results = new Map(contenders.map(({ name }) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const contender of contenders) results.get(contender.name).push(await measure(contender));
  }
  const medians = (all) => Object.keys(all[0]).map((key) => [key, median(all.map((figures) => figures[key]))]);
  return Object.fromEntries([...results].map(([name, all]) => [name, Object.fromEntries(medians(all))]));
}

/** `ended` gives the output, the time from the start, and the process's own peak memory in MB. */
export function start([command, ...args]: string[], { env = {}, cwd = undefined, output = "pipe" } = {}) {
  const started = performance.now();
  const child = spawn(command, args, { cwd, env: cleanEnvironment(env), stdio: ["ignore", output, "pipe"] });
  const result = { stdout: "", stderr: "", megabytes: 0, firstOutput: 0 };
  child.stdout?.once("data", () => (result.firstOutput = performance.now() - started));
  for (const stream of ["stdout", "stderr"]) child[stream]?.on("data", (text) => (result[stream] += text));
  const poll = setInterval(() => (result.megabytes = peakMemory(child.pid) ?? result.megabytes), 25);
  const ended = once(child, "close").then(([code]) => {
    clearInterval(poll);
    return { ...result, code, milliseconds: performance.now() - started };
  });
  return { child, ended };
}

export async function run(command: string[], { code = 0, ...options } = {}) {
  const result = await start(command, options).ended;
  if (result.code !== code) throw new Error(`${command.join(" ")} exited ${result.code}: ${result.stderr}`);
  return result;
}

/** What a benchmark's program wrote to stderr, where a replay doesn't compare it. */
export function figuresOf({ stderr }) {
  return JSON.parse(/^figures (.*)$/m.exec(stderr)[1]);
}

function peakMemory(pid: number) {
  try {
    return (Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"))[1]) * 1024) / 1e6;
  } catch {
    return undefined;
  }
}

export function printTable(title: string, heading: string[], rows: unknown[][]) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([`\n### ${title}\n`, line(heading), `${"|---".repeat(heading.length)}|`, ...rows.map(line)].join("\n"));
}

export const ms = (value: number) => `${value.toFixed(Math.abs(value) < 10 ? 2 : 0)} ms`;
export const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`;
export const mb = (value: number) => `${value.toFixed(value < 10 ? 2 : 0)} MB`;
export const share = (part: number, whole: number) => (part > 0 ? `1/${(whole / part).toFixed(1)}` : "0");
