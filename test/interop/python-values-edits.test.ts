import { expect } from "bun:test";
import { mkdirSync } from "node:fs";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const AGENT = `import asyncio, json, random, time, uuid

def stamp():
    return time.time_ns()

async def ticket():
    return uuid.uuid4().hex

def main():
    opened = stamp()
    closed = stamp()
    first = random.random()
    second = random.random()
    tickets = [asyncio.run(ticket())]
    print("values", json.dumps([str(opened), str(closed), first, second, *tickets]))

main()
started = time.time()
`;
const ROUNDING_SECONDS = 0.001;
const valuesIn = (output: string) => JSON.parse(output.match(/values (\[.*\])/)?.[1] ?? "null");

describeRuntimes(
  "Python's values after a change",
  (runtime) => {
    for (const version of ["python", "python3.9"] as const) {
      const test = (title: string, body: () => unknown) => testWith(version)(`${version}: ${title}`, body);
      const run = lazily(async () => {
        const workspace = new Workspace(runtime);
        workspace.write("agent.py", AGENT);
        const recorded = valuesIn(succeeded(await workspace.record([toolchain(version), "agent.py"])).stdout);
        expect(recorded).toHaveLength(5);
        return { workspace, recorded };
      });

      async function replay(source: string, before: string[] = [], stdin?: string) {
        const { workspace, recorded } = await run();
        mkdirSync(workspace.path("elsewhere"), { recursive: true });
        const command = [toolchain(version), ...before, workspace.write("elsewhere/agent.py", source)];
        const flags = ["--ignore-output", "--ignore-stderr", "--stdin"];
        // With --json, the program prints to stderr.
        const { notes, stderr: output } = await workspace.report(command, { flags, stdin });
        return { values: valuesIn(output), recorded, notes: notes.filter((note) => !/^stdout/.test(note)), output };
      }

      test("another folder, moved lines, CRLF and logging change nothing", async () => {
        const source = AGENT.replace("    first = random.random()\n", "")
          .replace("    tickets", "    first = random.random()\n    logging.warning('drawn')\n    tickets")
          .replaceAll("\n", "\r\n");
        const { values, recorded, notes } = await replay(`\uFEFFimport logging\r\n${source}`);
        expect([values, notes]).toEqual([recorded, []]);
      });

      test("added reads take nothing away, and are noted", async () => {
        const added = "    print(stamp(), random.random())\n";
        const { values, recorded, notes } = await replay(AGENT.replace("    opened", `${added}    opened`));
        expect(values).toEqual(recorded);
        expect(notes.join("\n")).toContain("agent.py:10");
        expect(notes.join("\n")).toContain(added.trim());
        expect(notes.join("\n")).not.toContain("approximately");
      });

      test("a stop in pdb, and reads at its prompt, change nothing", async () => {
        const commands = "break 11\ncontinue\np time.time(), random.random()\nnext\ncontinue\nquit\n";
        const { values, recorded, notes } = await replay(AGENT, ["-m", "pdb"], commands);
        expect([values, notes]).toEqual([recorded, []]);
      });

      if (version === "python") {
        test("nor does debugpy", async () => {
          const debugpy = ["-Xfrozen_modules=off", "-m", "debugpy", "--listen", `127.0.0.1:${await closedPort()}`];
          const { values, recorded, notes } = await replay(AGENT, debugpy);
          expect([values, notes]).toEqual([recorded, []]);
        });
      }

      for (const [what, from, to] of [
        ["an edited line", "first = random.random()", "print(random.random())\n    first = float(random.random())"],
        ["an edited calling line", "closed = stamp()", "closed = int(stamp())"],
        ["an edited line that starts a task", "[asyncio.run(ticket())]", "[asyncio.run(ticket(), debug=False)]"],
        ["a renamed function", "main()", "run()"],
      ]) {
        test(`${what} keeps its value, with a note`, async () => {
          const { values, recorded, notes } = await replay(AGENT.replaceAll(from, to));
          expect(values).toEqual(recorded);
          expect(notes).toContainEqual(expect.stringContaining("approximately"));
        });
      }

      test("a line that could be either of two gets no recorded value", async () => {
        const source = AGENT.replace(/first = .*\n.*\n/, "first = second = random.random()\n");
        const { values, recorded, notes } = await replay(source);
        expect(recorded).not.toContain(values[2]);
        expect(notes).toEqual([expect.not.stringContaining("approximately")]);
      });

      test("a new polling loop ends, on a clock that goes on from the recorded time", async () => {
        // The shim leaves clock_gettime alone, so it tells how long the loop really took on this machine.
        const realClock = "time.clock_gettime(time.CLOCK_MONOTONIC)";
        const { output } = await replay(`${AGENT.replace("started =", `began = ${realClock}\nstarted =`)}
seen = [started]
while seen[-1] < started + 0.02:
    seen += [time.time()]
assert seen == sorted(seen)
print("advanced", json.dumps([seen[-1] - started, ${realClock} - began]))`);
        const [advanced, reallyPassed] = JSON.parse(output.match(/advanced (\[.*\])/)?.[1] ?? "[]");
        // Today's clock would be further ahead, by all the time between the recording and the replay.
        expect(advanced, output).toBeLessThan(reallyPassed + ROUNDING_SECONDS);
      });
    }
  },
  RUNTIMES.slice(0, 1),
);
