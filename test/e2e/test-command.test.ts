import { afterAll, describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { cleanUp } from "../support/cleanup.ts";
import { describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

async function results(workspace: Workspace, args: string[], options = {}) {
  const { code, stdout, stderr } = await workspace.run(["test", "--json", ...args], options);
  expect(stdout, stderr).toStartWith("{");
  const json = JSON.parse(stdout);
  return { ...json, code, statuses: json.tests.map(({ status }) => status) };
}

/** Records a shell script that can be changed afterwards. */
async function script(workspace: Workspace, name: string, text: string, options = {}) {
  workspace.write(`${name}.sh`, text);
  await workspace.record(["sh", `${name}.sh`], { file: `runs/${name}.instance`, ...options });
}

async function isGone(workspace: Workspace, pidFile: string) {
  const pid = workspace.read(pidFile).toString().trim();
  const state = () => spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim();
  for (let tries = 0; tries < 100 && /^[^Z]/.test(state()); tries++) await Bun.sleep(20);
  return /^(Z|$)/.test(state());
}

describeRuntimes("test", (runtime) => {
  test("runs jobs side by side, each with its own answers, stdin and output", async () => {
    const [workspace, api] = [new Workspace(runtime), await startUpstream()];
    const program = workspace.program(async ({ call, say, readText }, origin) => {
      say([await readText(process.stdin), (await call(origin)).body]);
    }, api.origin);
    await Promise.all(
      ["a", "b", "c"].map((name) => workspace.record(program, { file: `runs/${name}.instance`, stdin: name })),
    );
    await api.stop();
    workspace.write("runs/b2.instance", workspace.read("runs/b.instance").fill(0, 200, 220));
    const { code, stdout } = await workspace.run(["test", "runs", "-j", "4"], { stdin: "ours" });
    expect(stdout.match(/^\S+ +runs\/\w+/gm).sort()).toEqual([
      "ERROR runs/b2",
      "ok    runs/a",
      "ok    runs/b",
      "ok    runs/c",
    ]);
    expect(stdout).toContain("4 tests: 3 passed, 1 failed");
    expect(stdout).not.toContain(api.requests[0].token);
    expect(code).toBe(1);
    expect(readdirSync(workspace.path("tmp")).filter((name) => name.startsWith("codeinstances"))).toEqual([]);
  });

  test("a timeout fails the test and ends its whole tree, even if the program exits 0", async () => {
    const workspace = new Workspace(runtime);
    await script(workspace, "hang", "exit 1");
    const orphan = process.platform === "linux" ? "(sleep 60 & echo $! > orphan)" : "echo 0 > orphan";
    workspace.write("hang.sh", `trap 'exit 0' TERM; ${orphan}; sleep 60 & echo $! > child; wait`);
    const { code, tests } = await results(workspace, ["runs", "--timeout", "1s"]);
    expect({ code, ...tests[0] }).toMatchObject({ code: 1, status: "failed", timed_out: true });
    expect([await isGone(workspace, "child"), await isGone(workspace, "orphan")]).toEqual([true, true]);
  });

  test("a signal ends the programs, and the results so far are written", async () => {
    const workspace = new Workspace(runtime);
    for (const name of ["a", "b"]) await script(workspace, name, "true");
    workspace.write("b.sh", "sleep 60 & echo $! > starting; mv starting child; wait");
    const session = workspace.start(["test", "runs", "-j", "1", "--junit", "out.xml"]);
    await session.printed("runs/a.instance");
    while (!existsSync(workspace.path("child"))) await Bun.sleep(20);
    session.kill("SIGINT");
    const { signal, stdout } = await session.finished;
    expect(stdout).toContain("2 tests: 1 passed, 0 failed, 1 not run");
    expect(signal).toBe("SIGINT");
    expect(await isGone(workspace, "child")).toBe(true);
    expect(workspace.read("out.xml").toString()).toContain('skipped="1"');
  });

  testWith("unshare", "curl")("cuts programs off from the network, and says whether it did", async () => {
    const [workspace, outside] = [new Workspace(runtime), await startUpstream()];
    const curl = `${toolchain("curl")} -qs --noproxy '*' -o /dev/null ${outside.origin}`;
    await script(workspace, "escape", curl, { flags: ["--no-gate"] });
    expect(await results(workspace, ["runs", "--no-gate"])).toMatchObject({ isolated: true, code: 1 });
    expect(outside.connections).toHaveLength(1);
    expect(await results(workspace, ["runs", "--no-gate", "--no-isolate"])).toMatchObject({ isolated: false, code: 0 });
  });
});

describe("test", () => {
  const [runtime] = RUNTIMES;
  afterAll(cleanUp);

  test("a recorded failure must now end with 0, and a success must match", async () => {
    const workspace = new Workspace(runtime);
    await Promise.all([script(workspace, "bug", "echo broken >&2; exit 3"), script(workspace, "fine", "echo one")]);
    const statuses = async (...flags) => (await results(workspace, ["runs", ...flags])).statuses;
    expect(await statuses()).toEqual(["failed", "passed"]);
    expect(await statuses("--expect", "match")).toEqual(["passed", "passed"]);
    workspace.write("bug.sh", "echo fixed");
    workspace.write("fine.sh", "echo two");
    expect(await statuses()).toEqual(["passed", "failed"]);
    expect(await statuses("--expect", "pass")).toEqual(["passed", "passed"]);
    expect(await statuses("--", "echo", "one")).toEqual(["passed", "passed"]);
  });

  test("a hang that was fixed isn't sent the recorded signal", async () => {
    const workspace = new Workspace(runtime);
    await script(workspace, "hang", "sleep 60", { flags: ["--timeout", "100ms"] });
    expect((await results(workspace, ["runs", "--", "sleep", "0.5"])).statuses).toEqual(["passed"]);
  });

  test("says what a fixed program asked for that the recording lacks", async () => {
    const [workspace, api] = [new Workspace(runtime), await startUpstream()];
    const agent = (path, mode) =>
      workspace.program(
        async ({ call }, [url, mode]) => process.exit((await call(url)).status === 400 ? Number(mode === "strict") : 1),
        [api.origin + path, mode],
      );
    await workspace.record(agent("/old", "strict"));
    await api.stop();
    const failed = await workspace.run(["test", "--", ...agent("/new", "strict")]);
    expect(failed.stdout).toMatch(/after it left the recording[\s\S]*codeinstances fork run.instance .*--at/);
    const passed = succeeded(await workspace.run(["test", "-q", "--", ...agent("/new", "lenient")]));
    expect(passed.stdout).toMatch(/warning: it passed without an answer that it asked for: .*\/new/);
  });

  test("says when a fixed program goes on past the end of the recording", async () => {
    const [workspace, api] = [new Workspace(runtime), await startUpstream()];
    await workspace.record(["false"]);
    await api.stop();
    const fixed = workspace.program(
      async ({ call }, url) => process.exit(Number((await call(url)).status > 200)),
      api.origin,
    );
    expect((await workspace.run(["test", "--", ...fixed])).stdout).toContain("goes on past the end of the recording");
  });

  test("shows the divergence and a command that replays it, and takes the project's rules", async () => {
    const [workspace, api] = [new Workspace(runtime), await startUpstream()];
    const program = workspace.program(
      ({ call }, url) => call(url, { body: `{"who":"${process.env.WHO}"}` }),
      api.origin,
    );
    await workspace.record(program, { file: "it's.instance", env: { WHO: "ann" } });
    await api.stop();
    const env = { WHO: "bob" };
    const { stdout } = await workspace.run(["test", "--strict"], { env });
    expect(stdout).toContain("[-ann-]{+bob+}");
    const words = /to replay it:\n +codeinstances (.*--strict.*)/.exec(stdout)[1];
    const replayed = await workspace.run([], { env, wrap: (cli) => ["sh", "-c", `"$@" ${words}`, "sh", ...cli] });
    expect(replayed.stderr).toContain("[-ann-]{+bob+}");
    workspace.write("codeinstances.json", '{"ignore": "who", "test": {"jobs": 2}}');
    succeeded(await workspace.run(["test"], { env }));
  });

  test("programs that listen on one port take turns", async () => {
    const [workspace, port] = [new Workspace(runtime), await closedPort()];
    const listen = `const server = http.createServer((_, out) => out.end("hi")).listen(${port}, "127.0.0.1");`;
    const endings = {
      own: `server.on("listening", async () => { await fetch("http://127.0.0.1:${port}"); setTimeout(process.exit, 300) })`,
      silent: "setTimeout(process.exit, 300)",
    };
    for (const [name, rest] of Object.entries(endings)) {
      succeeded(await workspace.record([NODE, "-e", listen + rest], { file: `runs/${name}.instance` }));
      copyFileSync(workspace.path(`runs/${name}.instance`), workspace.path(`runs/${name}2.instance`));
    }
    expect(await results(workspace, ["runs", "-j", "4"])).toMatchObject({ passed: 4, code: 0 });
  });

  testWith("python3")("writes JUnit XML that parses, whatever was printed, and shows no secret", async () => {
    const workspace = new Workspace(runtime);
    await script(workspace, `a<&"'>`, "echo fine");
    const secret = `tok_${"9f8e7d6c5b4a".repeat(20)}Z`;
    const bytes = Array.from({ length: 256 }, (_, byte) => `\\${byte.toString(8)}`).join("");
    workspace.write(
      "noisy.sh",
      `echo "$CI_TOKEN"; printf '${bytes} ]]> \\357\\277\\277 %s\\n' "$CI_TOKEN" >&2; exit 1`,
    );
    workspace.write("runs/empty.instance", "");
    const run = (...flags) =>
      workspace.run(["test", "runs", "--junit", "out/j.xml", ...flags, "--", "sh", "noisy.sh", secret], {
        env: { CI_TOKEN: secret },
      });
    const printed = JSON.stringify([await run(), await run("--json"), workspace.read("out/j.xml").toString()]);
    expect(printed).toContain("REDACTEDCITOKEN");
    expect(printed).not.toContain("9f8e7d6c5b4a");
    expect(readdirSync(workspace.path("out"))).toEqual(["j.xml"]);
    const read = `import sys, json, xml.etree.ElementTree as x
s = x.parse(sys.argv[1]).find("testsuite")
print(json.dumps([s.get("failures"), s.get("errors"), s.find("properties")[0].get("name"),
  [[c.get("name"), c[0].tag] for c in s.iter("testcase")], "]]>" in s.findtext("testcase/system-err")]))`;
    const parsed = spawnSync(toolchain("python3"), ["-c", read, workspace.path("out/j.xml")], { encoding: "utf8" });
    expect(parsed.stderr).toBe("");
    const cases = [
      [`runs/a<&"'>.instance`, "failure"],
      ["runs/empty.instance", "error"],
    ];
    expect(JSON.parse(parsed.stdout)).toEqual(["1", "1", "isolated", cases, true]);
  });

  test("an empty shard passes, an empty folder doesn't, and bad flags are named", async () => {
    const workspace = new Workspace(runtime);
    await script(workspace, "a", "true");
    mkdirSync(workspace.path("none"));
    expect(await results(workspace, ["runs", "--shard", "2/2"])).toMatchObject({ code: 0, tests: [] });
    const before = workspace.read("runs/a.instance");
    for (const [args, message] of [
      [["none"], "no *.instance file in none"],
      [["--shard", "3/2"], "--shard takes"],
      [["--jobs", "0"], "--jobs takes"],
      [["--junit", "runs/a.instance"], "--junit takes"],
    ] as const) {
      const { code, stderr } = await workspace.run(["test", ...args]);
      expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
    }
    expect(readFileSync(workspace.path("runs/a.instance"))).toEqual(before);
  });

  test("runs all the same where it can't isolate, unless --isolate is given", async () => {
    const workspace = new Workspace(runtime);
    await workspace.record(["/bin/echo"]);
    const env = { PATH: workspace.path("tmp") };
    const { stdout } = succeeded(await workspace.run(["test"], { env }));
    expect(stdout).toMatch(/not isolated from the network: (unshare isn't on PATH|network namespaces exist only)/);
    expect((await workspace.run(["test", "--isolate"], { env })).code).toBe(2);
  });
});
