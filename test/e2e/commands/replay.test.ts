import { expect, test } from "bun:test";
import { cpSync, mkdirSync } from "node:fs";
import { describeRuntimes, NODE, RUNTIMES } from "../../support/runtimes.ts";
import { testWith } from "../../support/toolchains.ts";
import { startUpstream } from "../../support/upstream.ts";
import { FILE, said, succeeded } from "../../support/workspace.ts";
import { inTerminal } from "../../support/wrappers.ts";
import { ToolWorkspace } from "./support.ts";

const marked = ({ path, excerpts }) => [
  path,
  excerpts.flat().flatMap(({ kind, text }) => (kind === "same" ? [] : text)),
];

/** Gives a line, waits for the answer, and gives another. */
const talking = (second) => `
  const child = spawn("tool");
  for (const line of ["first", ${second}]) {
    child.stdin.write(line + "\\n");
    say(String(await Promise.race([child.stdout, child.stderr].map((output) => once(output, "data")))));
  }
  child.stdin.end();`;
const TALKER = 'while read line; do echo "$line $(date +%N)"; done';

describeRuntimes(
  "the replay of kept commands",
  (runtime) => {
    test("needs neither the flag nor the command, and a pattern that matched nothing is named", async () => {
      const workspace = new ToolWorkspace(runtime);
      workspace.write("codeinstances.json", JSON.stringify({ tool: ["tool push *", "kubectl"] }));
      const agent = workspace.agent('say(run(["tool", "push", "main"])); say(run(["sh", "-c", "cd / && tool push"]));');
      const recorded = succeeded(await workspace.record(agent));
      expect(recorded.stderr.match(/warning: .*/g)).toEqual([expect.stringContaining('"kubectl" matched no command')]);
      workspace.uninstall();
      workspace.write("codeinstances.json", "{}");
      expect(succeeded(await workspace.replay()).stdout).toBe(recorded.stdout);
      expect(await workspace.show()).toMatchObject({ tools: ["tool push *", "kubectl"], requires: ["command"] });
      const withoutShims = await workspace.replay([], { flags: ["--no-shims"] });
      expect([withoutShims.code, withoutShims.stderr]).toEqual([2, expect.stringContaining("only the shims")]);
    });

    test("names the words that differ, and runs nothing; --ignore and --loose let them pass", async () => {
      const workspace = new ToolWorkspace(runtime);
      const recorded = await workspace.keep('say(run(["tool", "push", "main"], { input: "with 17 notes" }));');
      workspace.agent('say(run(["tool", "push", "other"], { input: "with 18 notes" }));');
      const missed = await workspace.report();
      expect(missed.divergences[0].changes.map(marked)).toEqual([
        ["command", ["main", "other"]],
        ["stdin", ["17", "18"]],
      ]);
      expect(missed.stderr).toContain("125 codeinstances: RUN tool push other isn't in the recording");
      const loose = await workspace.report([], { flags: ["--loose"] });
      expect([loose.kinds, loose.stderr]).toEqual([["loose-match"], expect.stringContaining(recorded.stdout)]);
      const flags = ["--ignore", "/main|other/", "--ignore", "json:stdin=/\\d+/"];
      expect(succeeded(await workspace.replay([], { flags })).stderr).not.toContain("matched nothing");
      expect(workspace.ran).toEqual(["push main"]);
    });

    test("notices another folder, a repeat, and input where there was none", async () => {
      const workspace = new ToolWorkspace(runtime, "date +%N");
      await workspace.keep('await once(spawn("tool"), "close");');
      const firstOf = async (source) => (await workspace.report(workspace.agent(source))).divergences[0];
      expect((await firstOf('run(["tool"], { cwd: "bin" });')).changes[0].path).toBe("folder");
      expect((await firstOf('run(["tool"]); run(["tool"]);')).kind).toBe("used-up");
      expect((await firstOf('run(["tool"], { input: "yes" });')).changes[0].path).toBe("stdin");
    });

    test("compares a conversation line by line", async () => {
      const workspace = new ToolWorkspace(runtime, TALKER);
      const recorded = await workspace.keep(talking('"took 5 ms"'));
      const changed = workspace.agent(talking('"took 1234 ms"'));
      const { divergences, stderr } = await workspace.report(changed);
      expect([divergences[0].kind, ...divergences[0].changes.map(marked)]).toEqual([
        "changed-stream",
        ["stdin", ["5", "1234"]],
      ]);
      expect(stderr).toContain('"codeinstances: what the program sent in call 1');
      expect(succeeded(await workspace.replay([], { flags: ["--ignore", "/\\d+ ms/"] })).stdout).toBe(recorded.stdout);
    });

    test("notices further input for a command that was killed", async () => {
      const workspace = new ToolWorkspace(runtime, TALKER);
      const asking = 'const child = spawn("tool"); child.stdin.write("a\\n"); await once(child.stdout, "data");';
      await workspace.keep(`${asking} child.kill("SIGKILL");`);
      succeeded(await workspace.replay());
      const longer = await workspace.report(workspace.agent(`${asking} child.stdin.write("b\\n");`));
      expect(longer.divergences).toMatchObject([{ kind: "changed-stream", changes: [{ path: "stdin" }] }]);
    });

    test("keeps and compares a command that the program doesn't wait for", async () => {
      const workspace = new ToolWorkspace(runtime);
      const leaving = (word) => `spawn("tool", ["${word}"], { stdio: "ignore" }).unref();`;
      await workspace.keep(leaving("done"));
      succeeded(await workspace.replay());
      expect((await workspace.report(workspace.agent(leaving("failed")))).kinds[0]).toBe("unknown-request");
    });

    testWith("script")("repeats a Ctrl-C that reached the program and its command", async () => {
      const workspace = new ToolWorkspace(runtime, "trap 'exit 9' INT; echo ready; while :; do sleep 0.05; done");
      const agent = workspace.agent(`
        const child = spawn("tool", { stdio: ["ignore", "inherit", "inherit"] });
        const [[signal], [code]] = await Promise.all([once(process, "SIGINT"), once(child, "exit")]);
        say([signal, code]);`);
      const recording = workspace.startRecording(agent, { flags: ["--tool", "tool"], wrap: inTerminal, stdin: true });
      await recording.printed("ready");
      recording.type("\x03");
      succeeded(await recording.finished);
      expect(succeeded(await workspace.replay()).stdout).toBe('ready\n["SIGINT",9]\n');
    });

    test("gives identical commands that run at once their own answers", async () => {
      const workspace = new ToolWorkspace(runtime);
      const all = (inputs) => `
        const answers = await Promise.all(${JSON.stringify(inputs)}.map(async (input) => {
          const child = spawn("tool");
          child.stdin.end(input);
          return String(await once(child.stdout, "data"));
        }));
        say(answers.filter((_, at) => at > 2));
        say(answers.slice(0, 3).sort());`;
      const recorded = await workspace.keep(all(["a", "b", "c", "same", "same", "same"]));
      const replayed = await workspace.replay(workspace.agent(all(["c", "a", "b", "same", "same", "same"])));
      expect(succeeded(replayed).stdout).toBe(recorded.stdout);
    });

    test("fails a command that was missing, though it is installed by now", async () => {
      const workspace = new ToolWorkspace(runtime);
      const recorded = await workspace.keep(`
        const { renameSync } = await import("node:fs");
        renameSync("bin/tool", "away");
        say(run(["tool"]));
        renameSync("away", "bin/tool");
        say(run(["tool"]));`);
      expect(said(recorded)[0]).toBe("ENOENT");
      const replayed = await workspace.replay(workspace.agent('say(run(["tool"])); say(run(["tool"]));'));
      expect(succeeded(replayed).stdout).toBe(recorded.stdout);
    });

    test("follows a run from another folder", async () => {
      const workspace = new ToolWorkspace(runtime);
      workspace.agent('say(run(["tool", process.cwd() + "/a b"], { cwd: "..", input: process.cwd() }));');
      for (const folder of ["one/app", "two words/app"]) {
        mkdirSync(workspace.path(folder), { recursive: true });
        cpSync(workspace.path("agent.mjs"), workspace.path(`${folder}/agent.mjs`));
      }
      succeeded(await workspace.record([NODE, "agent.mjs"], { flags: ["--tool", "tool", "--cwd", "one/app"] }));
      succeeded(await workspace.replay([], { flags: ["--cwd", "two words/app"] }));
    });

    test("keeps credentials out of arguments, input and output, and matches all the same", async () => {
      const workspace = new ToolWorkspace(
        runtime,
        'read key; echo "$key" | head -c 14; echo >&2; echo "$key $*" | tail -c +15',
      );
      const [key, password, inline] = ["k3Jx9QpL7vTzW2mNb8Rc", "hV4nq8Zr2LwXy6Tp", "Zq81mPv7Kd3sXw9Lt4"];
      const source = `
        run(["tool", "ssn789"], { input: "of ssn456\\n" });
        say(run(["tool", "--password", "${password}"], { input: process.env.SERVICE_API_KEY + "\\n" }));
        say(run(["sh", "-c", "DEPLOY_TOKEN=${inline} tool"], { input: "nothing secret\\n" }));`;
      const recorded = await workspace.keep(source, { env: { SERVICE_API_KEY: key }, flags: ["--redact", "ssn\\d+"] });
      expect(recorded.stdout).toContain(`${key} --password ${password}`);
      const kept = JSON.stringify(await workspace.show());
      for (const secret of [key.slice(0, 12), password, inline, "ssn789", "ssn456"]) expect(kept).not.toContain(secret);
      succeeded(await workspace.replay());
      const forked = await workspace.run(["fork", FILE, "--at", "1"]);
      expect(forked.stderr).toContain("ran for real had a placeholder: SERVICE_API_KEY");
    });

    test("--run-tool runs the command and compares", async () => {
      const workspace = new ToolWorkspace(runtime, 'echo ran >> ran; cat; echo "3 passed in $(date +%N) s"');
      await workspace.keep('run(["tool", "test"], { input: "a\\n" }); run(["tool", "push"]);');
      const flags = ["--run-tool", "tool test", "--run-tool", "pytest", "--ignore", "/\\d+ s/"];
      expect(succeeded(await workspace.replay([], { flags })).stderr).toContain('"pytest" matched no kept command');
      expect(workspace.ran).toHaveLength(3);
      workspace.install('cat; echo "2 passed in 1 s"; exit 1');
      const { divergences } = await workspace.report([], { flags });
      expect(divergences).toMatchObject([{ kind: "changed-answer", call: { seq: 1 } }]);
      expect(divergences[0].changes.map(marked)).toEqual([
        ["ending", ["0", "1"]],
        ["stdout", ["3", "2"]],
      ]);
    });

    test("suggests --tool after a divergence on what a command printed", async () => {
      const workspace = new ToolWorkspace(runtime);
      const model = await startUpstream();
      const body = 'run(["sh", "-c", "cd . && A=1 tool status 2>&1"])';
      succeeded(
        await workspace.record(workspace.agent(`await fetch("${model.origin}", { method: "POST", body: ${body} });`)),
      );
      await model.stop();
      expect((await workspace.report()).notes).toEqual([expect.stringMatching(/ran tool for real.* --tool tool$/)]);
      expect((await workspace.report(workspace.agent(`${body};`))).notes).toEqual([]);
    });

    test("a fork replays, answers or really runs each command, and its file replays", async () => {
      const workspace = new ToolWorkspace(runtime);
      const steps = (last) => `say(run(["tool", "one"])); say(run(["tool", "two"], { input: "${last}" }));`;
      const [first] = said(await workspace.keep(steps("old")));
      workspace.agent(steps("new"));
      const forked = succeeded(await workspace.run(["fork", FILE, "--at", "divergence"]));
      expect(said(forked)).toEqual([first, expect.stringMatching(/^two new \d+$/)]);
      expect(forked.stderr).toContain("after others had been replayed (call 1)");
      expect(succeeded(await workspace.replay([], { file: "run.fork.instance" })).stdout).toBe(forked.stdout);
      workspace.write("answer.json", '{"status": 500, "body": "rejected"}');
      const answered = await workspace.run([
        "fork",
        FILE,
        "--at",
        "2",
        "--answer",
        "answer.json",
        "-o",
        "given.instance",
      ]);
      expect(said(succeeded(answered))).toEqual([first, "1 rejected"]);
      expect(workspace.ran).toEqual(["one", "two", "two"]);
    });

    test("show, grep, diff, shrink and the export read the calls", async () => {
      const workspace = new ToolWorkspace(runtime, 'echo "$1 is $(cat "$1")"; echo "at $(date +%N)" >&2');
      const source = 'run(["tool", "a"]); if (run(["tool", "b"]) !== "b is fine") process.exit(1);';
      workspace.write("a", "fine");
      workspace.write("b", "fine");
      await workspace.keep(source, { file: "good.instance" });
      workspace.write("b", "broken");
      await workspace.record(workspace.agent(source), { flags: ["--tool", "tool"] });
      workspace.uninstall();
      const printed = async (...args) => (await workspace.run(args)).stdout;
      expect(await printed("show", FILE)).toMatch(/#2 +RUN tool b +exit 0.*\n +stdout +b is broken/);
      expect(await printed("grep", "is broken", FILE)).toContain("b is broken");
      expect(await printed("diff", "good.instance", FILE, "--ignore", "stderr")).toContain("b is [-fine-]{+broken+}");
      expect(await printed("export", FILE, "--format", "otlp")).toMatch(/"name":"tool".*"tool b"/);
      expect(await printed("export", FILE, "-o", "run.har")).toContain("exported 0 calls");
      const shrunk = JSON.parse(await printed("shrink", "--pass", "good.instance", FILE, "--json"));
      expect(shrunk.causes).toMatchObject([{ seq: 2, url: "tool b" }]);
    });
  },
  RUNTIMES.slice(0, 1),
);
