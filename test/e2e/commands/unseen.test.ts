// What could pass unseen: a command that starts behind another program, an inherited input, and a password.
import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { describeRuntimes, NODE } from "../../support/runtimes.ts";
import { testWith, toolchain } from "../../support/toolchains.ts";
import { FILE, succeeded } from "../../support/workspace.ts";
import { ToolWorkspace } from "./support.ts";

const INHERITING = 'require("node:child_process").spawnSync("tool", { stdio: "inherit" })';
const WARNING = "tool inherits an input that isn't the run's own";
/** With `overtaken`, the first command is stopped as it starts, until the second has ended. */
const RACE = {
  javascript: `
    const [how, first, second] = process.argv.slice(2);
    const child = spawn("tool", [first], { stdio: "ignore" });
    const ended = once(child, "exit");
    await (how === "overtaken" ? child.kill("SIGSTOP") : ended);
    run(["tool", second]);
    child.kill("SIGCONT");
    await ended;`,
  python: `
import signal, subprocess, sys
how, first, second = sys.argv[1:]
quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
child = subprocess.Popen(["tool", first], **quiet)
child.send_signal(signal.SIGSTOP) if how == "overtaken" else child.wait()
subprocess.run(["tool", second], **quiet)
child.send_signal(signal.SIGCONT)
child.wait()`,
};

describeRuntimes("kept commands that could pass unseen", (runtime) => {
  test("one in a script on PATH doesn't run on replay", async () => {
    const workspace = new ToolWorkspace(runtime);
    chmodSync(workspace.write("bin/release", "#!/bin/sh\ntool push\n"), 0o755);
    const recorded = await workspace.keep('say(run(["release"]));');
    expect(recorded.stderr).toContain("release is kept whole, because a script in it runs tool");
    expect(succeeded(await workspace.replay()).stdout).toBe(recorded.stdout);
    expect(workspace.ran).toEqual(["push"]);
  });

  test.if(process.platform === "linux")("one that a compiled program starts is named", async () => {
    const workspace = new ToolWorkspace(runtime, "sleep 1");
    const recorded = await workspace.keep('run(["tool"]); run(["awk", \'BEGIN { system("tool") }\']);');
    const named = 'tool fits --tool "tool", but what started it has no shim, so';
    expect(recorded.stderr).toContain(`${named} a replay will run it for real`);
    expect(succeeded(await workspace.replay()).stderr).toContain(`${named} it ran for real`);
    const kept = await workspace.keep('run(["env", "-i", "/bin/sleep", "1"]);', {
      flags: ["--tool", "sleep", "--tool", "*agent*"],
    });
    expect(kept.stderr).not.toContain("has no shim");
  });

  test.if(process.platform === "linux")("a process without its shim is said to run its commands", async () => {
    const workspace = new ToolWorkspace(runtime);
    const recorded = await workspace.keep(
      `run(${JSON.stringify(["env", "-i", NODE, "-e", "setTimeout(() => {}, 1000)"])});`,
    );
    expect(recorded.stderr).toContain("the commands that it starts run for real despite --tool");
  });

  test("an inherited file is compared, and an inherited pipe is named unless it is the run's", async () => {
    const workspace = new ToolWorkspace(runtime, "cat > /dev/null");
    workspace.write("input", "replicas: 2");
    const inheriting = JSON.stringify([NODE, "-e", INHERITING]);
    const fromFile = `run(${inheriting}, { stdio: [(await import("node:fs")).openSync("input")] });`;
    expect((await workspace.keep(fromFile)).stderr).not.toContain(WARNING);
    succeeded(await workspace.replay());
    workspace.write("input", "replicas: 0");
    expect((await workspace.report()).divergences[0].changes).toMatchObject([{ path: "stdin" }]);

    expect((await workspace.keep(`run(${inheriting}, { input: "yes" });`)).stderr).toContain(WARNING);
    expect((await workspace.replay()).stderr).toContain(WARNING);
    const own = await workspace.keep(`run(${inheriting}, { stdio: ["inherit"] });`, { stdin: "yes" });
    expect(own.stderr + succeeded(await workspace.replay()).stderr).not.toContain(WARNING);
  });

  test("a password that only its place gives away isn't in the file, and the run replays", async () => {
    const workspace = new ToolWorkspace(
      runtime,
      'cat > /dev/null; [ "$2" != fill ] || { printf passw; sleep 0.1; echo ord=pw6-from-a-helper-1234; }',
    );
    const source = (after) => `
        run(["tool", "login", "--password-stdin"], { input: "pw1\\n${after}" });
        run(["sh", "-c", "echo 'pw2' | tool login --password-stdin"]);
        run(["tool", "--password", "pw3", "host=db password=pw4"]);
        run(["tool", "credential", "approve"], { input: "host=a\\npassword=pw5\\n" });
        run(["tool", run(["tool", "credential", "fill"]).split("=")[1]]);`;
    await workspace.keep(source("rest"));
    const found = await workspace.run(["grep", "pw[1-6]", FILE]);
    expect([found.code, found.stdout]).toEqual([1, ""]);
    succeeded(await workspace.replay());
    succeeded(await workspace.replay([], { flags: ["--run-tool", "tool *--password-stdin"] }));
    expect((await workspace.report(workspace.agent(source("other")))).divergences[0].changes).toHaveLength(1);
  });

  test("commands that change places get a note", async () => {
    const workspace = new ToolWorkspace(runtime);
    const inTurn = (...words) => words.map((word) => `run(["tool", "${word}"]);`).join("");
    await workspace.keep(inTurn("commit", "push"));
    expect((await workspace.report()).notes).toEqual([]);
    expect((await workspace.report(workspace.agent(inTurn("push", "commit")))).notes).toContainEqual(
      expect.stringContaining("calls 1 and 2 came in the other order"),
    );
  });

  describe.each([
    ["JavaScript", (workspace) => workspace.agent(RACE.javascript)],
    ["Python", (workspace) => [toolchain("python3"), workspace.write("agent.py", RACE.python)]],
  ])("of two commands that %s starts", (_, program) => {
    testWith("python3")("the first is the one that it started first, whichever reaches the recorder", async () => {
      const workspace = new ToolWorkspace(runtime);
      const race = (...words) => [...program(workspace), ...words];
      const record = async (how) => {
        succeeded(await workspace.record(race(how, "commit", "push"), { flags: ["--tool", "tool"] }));
        return (await workspace.run(["show", FILE])).stdout.match(/RUN tool \w+/g);
      };
      const swaps = async (...words) => {
        const { matched, notes } = await workspace.report(race(...words));
        expect(matched).toBe(true);
        return notes.filter((note) => note.includes("calls 1 and 2 came in the other order"));
      };
      expect(await record("overtaken")).toEqual(["RUN tool push", "RUN tool commit"]);
      expect(await swaps("in-turn", "commit", "push")).toEqual([]);
      expect(await record("in-turn")).toEqual(["RUN tool commit", "RUN tool push"]);
      expect(await swaps("overtaken", "commit", "push")).toEqual([]);
      expect(await swaps("overtaken", "push", "commit")).toHaveLength(1);
      const strict = await workspace.report(race("overtaken", "push", "commit"), { flags: ["--strict"] });
      expect(strict.divergences).toMatchObject([{ kind: "out-of-order", call: { seq: 2 }, expected: { seq: 1 } }]);
    });
  });

  testWith("python3")("commands that change places across an exec get a note", async () => {
    const workspace = new ToolWorkspace(runtime);
    const source = `
import os, subprocess, sys
for at, word in enumerate(sys.argv[1:], 2):
    if word == "exec":
        os.execv(sys.executable, [sys.executable, __file__, *sys.argv[at:]])
    subprocess.run(["tool", word], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)`;
    const agent = (first, second) => [
      toolchain("python3"),
      workspace.write("agent.py", source),
      "setup",
      first,
      "exec",
      second,
    ];
    succeeded(await workspace.record(agent("commit", "push"), { flags: ["--tool", "tool"] }));
    expect((await workspace.report(agent("push", "commit"))).notes).toContainEqual(
      expect.stringContaining("calls 2 and 3 came in the other order"),
    );
  });

  test("exit 143 is an odd spot only without the program's SIGTERM", async () => {
    const workspace = new ToolWorkspace(
      runtime,
      'trap "exit 143" TERM; echo up; while [ $1 ]; do sleep 0.05; done; exit 143',
    );
    await workspace.keep(`
      const child = spawn("tool", ["serve"]);
      await once(child.stdout, "data");
      child.kill();
      await once(child, "close");
      run(["tool"]);`);
    expect((await workspace.run(["show", FILE])).stdout).toMatch(/1 odd spot\n.*call 2 failed: exit 143/);
  });

  test("show counts a command's own bytes", async () => {
    const workspace = new ToolWorkspace(runtime, "cat; printf %0900d 0");
    await workspace.keep('run(["tool"], { input: "four" });');
    expect((await workspace.run(["show", FILE])).stdout).toContain("4 B out, 904 B back");
  });
});
