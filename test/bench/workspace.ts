import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolchain } from "../support/toolchains.ts";
import { folder, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, ms, printTable, program, seconds } from "./support/measure.ts";

const commands = [toolchain("python"), program("commands.py"), "1"];

for (const count of [1000, 10_000]) {
  const repository = join(folder, `repository-${count}`);
  for (let number = 0; number < count; number++) {
    const part = join(repository, `part-${Math.floor(number / 100)}`);
    mkdirSync(part, { recursive: true });
    const lines = Array.from(
      { length: 60 },
      (_, line) => `def f${line}(x): return x + ${Math.sin(number * 60 + line)}\n`,
    );
    writeFileSync(join(part, `${number}.py`), lines.join(""));
  }
  const commit = "git init -q; git add -A; git -c user.name=a -c user.email=a@example.test -c gc.auto=0 commit -qm all";
  execFileSync("sh", ["-ec", commit], { cwd: repository });
  const measure = async ({ record, replay }) => {
    const bare = (await record(["true"])).milliseconds;
    const bareReplay = (await replay(["true"])).milliseconds;
    const recorded = (await record(["true"], ["--workspace", repository])).milliseconds;
    const replayed = (await replay(["true"])).milliseconds - bareReplay;
    const eachCommand = async (flags) =>
      figuresOf(await record(commands, ["--no-values", "--tool", "*", ...flags])).each;
    const looks = (await eachCommand(["--workspace", repository])) - (await eachCommand([]));
    return { recorded: recorded - bare, replayed, looks };
  };
  printTable(
    `What --workspace adds, for a clean repository of ${count.toLocaleString("en")} files`,
    ["", "Record", "Replay", "Recording each kept command"],
    Object.entries(await interleaved(ours, measure)).map(([name, { recorded, replayed, looks }]) => [
      name,
      seconds(recorded),
      seconds(replayed),
      ms(looks),
    ]),
  );
}
