// Runs that resend far more than they add, or have very many of something.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { toolchain } from "../support/toolchains.ts";
import { direct, fileOf, folder, ours } from "./support/contenders.ts";
import { figuresOf, mb, printTable, program, seconds } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=512" }, output: "ignore" };
const DIVERGES = { code: 1 };

const timed = ({ milliseconds, megabytes }) => `${seconds(milliseconds)}, ${mb(megabytes)}`;
const against = (result, base) =>
  `${seconds(result.milliseconds)}, ${(result.milliseconds / base.milliseconds).toFixed(1)} times`;

async function kept(name: string, command: string[]) {
  await ours[0].record(command);
  renameSync(fileOf(ours[0]), join(folder, name));
  return name;
}

const questions = await kept("questions", client("questions", 150));
const medium = await kept("medium", client("conversation", 600, "Be brief."));
const long = await kept("long", client("conversation", 1000, "Be brief."));
const other = await kept("other", client("conversation", 1000, "Be terse."));
const calls = await kept("calls", client("calls", 20_000));
const tasks = [toolchain("python"), program("tasks.py")];

const ROWS = {
  ...Object.fromEntries(
    ["ls", "show", "grep Question", "view -o -", "report", "export --format otlp"].map((words) => [
      `150 questions about a 4 MB document: \`${words}\``,
      async ({ cli }) => timed(await cli([...words.split(" "), questions], SMALL_HEAP)),
    ]),
  ),
  "`--loose` over 600 turns with another system prompt, against a plain replay": async ({ cli }) =>
    against(
      await cli(["replay", medium, "--loose", "--", ...client("conversation", 600, "Be terse.")], DIVERGES),
      await cli(["replay", medium]),
    ),
  "`diff` of two runs of 1,000 turns, with every reply different": async ({ cli }) =>
    timed(await cli(["diff", long, other], DIVERGES)),
  "`ls` of one of those": async ({ cli }) => timed(await cli(["ls", long])),
  "20,000 calls that all miss, against a plain replay": async ({ cli }) =>
    against(
      await cli(["replay", calls, "--", ...client("calls", 20_000, "human", 400)], DIVERGES),
      await cli(["replay", calls]),
    ),
  "100,000 asyncio tasks, against the bare run: record; replay": async ({ record, replay }) => {
    const bare = await direct.record(tasks);
    return `${against(await record(tasks), bare)}; ${against(await replay(tasks), bare)}`;
  },
  "The recorder's peak after 1,000, 2,000 and 3,000 connections": async ({ record }) =>
    figuresOf(await record(client("connections", 3000)))
      .peaks.map(mb)
      .join(", "),
};

const rows = [];
for (const [input, measure] of Object.entries(ROWS)) {
  const cells = [];
  for (const contender of ours) cells.push(await measure(contender));
  rows.push([input, ...cells]);
}
printTable("Growth", ["", ...ours.map(({ name }) => name)], rows);
