import { expect } from "bun:test";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { TEST_HOST } from "../support/authority.ts";
import { lazily } from "../support/lazily.ts";
import { startModel } from "../support/model-api.ts";
import { startPostgres } from "../support/postgres.ts";
import { PLUGIN, PytestProject } from "../support/pytest.ts";
import { startRedis } from "../support/redis.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded } from "../support/workspace.ts";

const test = testWith("pytest");
const KEY = "sk-made-up-0123456789abcdefghijklmnop";
const RECORD = "--instance-mode=record";
/** Other than the one that every run with a network gets. */
const ANY_NOTE = /= codeinstances =+\n(?!.*connections that go round.*\n\d+ passed)/;
const REVERSED = "def pytest_collection_modifyitems(items):\n    items.reverse()\n";

describeRuntimes("pytest with an SDK", (runtime) => {
  test("a client that is built at import replays with no key, and the CLI reads the files", async () => {
    const model = await startModel();
    const project = new PytestProject(runtime, ["sdk.py"], { OPENAI_BASE_URL: `https://${TEST_HOST}/v1` });
    const live = { "upstream-ca": "upstream.pem", resolve: `${TEST_HOST}=127.0.0.1:${model.port}` };
    project.write("codeinstances.json", JSON.stringify({ record: live }));
    const recorded = await project.passing(["sdk.py"], { OPENAI_API_KEY: KEY, CODEINSTANCES_MODE: "once" });
    await model.stop();
    project.write("conftest.py", "import openai\nopenai.OpenAI()\n");
    const replayed = await project.passing(["sdk.py"]);
    expect(Object.keys(recorded.seen)).toHaveLength(2);
    expect(replayed.seen).toEqual(recorded.seen);
    expect(replayed.output).not.toMatch(ANY_NOTE);

    const files = readdirSync(project.path("sdk.py.instances")).map((name) => `sdk.py.instances/${name}`);
    expect(files).toEqual([expect.stringContaining("test_asks-goodbye-"), expect.stringContaining("test_asks-hello-")]);
    expect(JSON.stringify(await project.show(files[0]))).not.toContain(KEY);
    expect(succeeded(await project.run(["show", files[0]])).stdout).toContain("Goodbye");
    expect(succeeded(await project.run(["ls"])).stdout).toContain(files[1]);
    expect((await project.run(["diff", ...files])).stdout).toMatch(/Goodbye.*Hello/s);
    expect((await project.run(["replay", files[0]])).stderr).toContain("test runner");
    expect(await project.run(["test"])).toMatchObject({ code: 2, stdout: expect.stringContaining("test runner") });
  });
});

describeRuntimes(
  "pytest",
  (runtime) => {
    const manyKinds = lazily(async () => {
      const echo = async (request) => {
        await request.readBody();
        await request.send(`HTTP/1.1 200 OK\r\nContent-Length: ${request.body.length}\r\n\r\n${request.body}`);
      };
      const upstream = await startUpstream({ routes: { "/echo": echo } });
      const project = new PytestProject(runtime, ["many_kinds.py"], { ORIGIN: upstream.origin });
      const recorded = await project.passing(["many_kinds.py", RECORD], { SERVICE_API_KEY: KEY });
      await upstream.stop();
      return { project, recorded, setUps: `${project.read("set-ups")}` };
    });

    test("each test gets a file, and a fixture that makes no call stays shared", async () => {
      const { project, recorded, setUps } = await manyKinds();
      expect(recorded.counts).toBe("19 passed");
      expect(new Set(Object.values(recorded.seen)).size).toBe(19);
      expect(readdirSync(project.path("many_kinds.py.instances"))).toHaveLength(19);
      expect(setUps).toBe("quiet\n");
    });

    for (const [how, args] of Object.entries({
      "in reverse order": ["-p", "reversed_order"],
      "under xdist": ["-n", "2"],
      "without the ones before them": ["-k", "2 or second or (anyio and not fixture) or a/b"],
    })) {
      test(`tests replay ${how}`, async () => {
        const { project, recorded } = await manyKinds();
        project.write("reversed_order.py", REVERSED);
        const replayed = await project.passing(["many_kinds.py", ...args]);
        expect(Object.keys(replayed.seen).length).toBeGreaterThan(4);
        expect(recorded.seen).toMatchObject(replayed.seen);
        expect(replayed.output).not.toMatch(ANY_NOTE);
      });
    }

    test("unmarked tests stay live, and a marked one never uses their connections", async () => {
      const upstream = await startUpstream();
      const project = new PytestProject(runtime, ["mixed.py"], { ORIGIN: upstream.origin });
      project.write("pytest.ini", "[pytest]\ninstance_shared_fixtures = unrecorded\n");
      const recorded = await project.passing(["mixed.py", RECORD], { SERVICE_API_KEY: KEY });
      upstream.requests.length = 0;
      const replayed = await project.passing(["mixed.py"]);
      expect(replayed.counts).toBe("3 passed, 1 skipped");
      expect(replayed.seen.test_marked).toBe(recorded.seen.test_marked);
      expect(upstream.requests.map(({ path }) => path)).toEqual([
        "/login",
        "/live",
        "/live",
        "/unrecorded",
        "/live",
        "/live",
      ]);
      expect(replayed.seen.test_live_after).toStartWith(
        `refused ${upstream.requests[4].token} ${upstream.requests[5].token}`,
      );
      const variables = (seen: string) => seen.match(/(?<=\\n|')\w+(?==)/g).sort();
      expect(variables(replayed.seen.test_live_after)).toEqual(variables(replayed.seen.test_live_before));
      expect(variables(replayed.seen.test_live_after)).not.toContain("CODEINSTANCES_SETTINGS");
    });

    test("a test fails without its file, on a divergence that it swallows, and for a call that would go live", async () => {
      const upstream = await startUpstream();
      const project = new PytestProject(runtime, ["outcomes.py"], { ORIGIN: upstream.origin });
      project.write("codeinstances.json", '{"ignore": ["attempt"]}');
      const missing = await project.pytest(["outcomes.py"]);
      expect(missing.counts).toBe("7 failed, 1 skipped");
      expect(missing.output).toContain("to record it, run: pytest --instance-mode=record outcomes.py::test_swallows");
      expect(upstream.requests).toEqual([]);

      const recorded = await project.passing(["outcomes.py", RECORD]);
      upstream.requests.length = 0;
      const { output, counts, seen } = await project.pytest(["outcomes.py"], { CHANGED: "1" });
      expect(counts, output).toBe("5 failed, 2 passed, 1 skipped, 1 error");
      expect(seen).toEqual(recorded.seen);
      expect(upstream.requests).toEqual([]);
      const reports = Object.fromEntries(output.split(/^_{5,} /m).map((part) => [part.split(" _")[0], part]));
      expect(reports.test_swallows).toMatch(/diverged.*changed=True isn't in the recording.*to record the test again/s);
      expect(reports.test_raises).toMatch(/HTTPError.*codeinstances: diverged/s);
      expect(reports.test_leaves_out).toContain("0 of 1 call followed");
      expect(reports.test_goes_round).toContain(`connected to 127.0.0.1:${upstream.port} without the recorder`);
      expect(output).toContain("the teardown of the fixture deletes made a call");
    });

    test("a failing recording leaves the good file, and files that no test has are listed", async () => {
      const project = new PytestProject(runtime, []);
      const source = (...names) =>
        `import os, pytest\npytestmark = pytest.mark.instance\n${names.map((name) => `def ${name}(): assert "FAIL" not in os.environ\n`).join("")}`;
      project.write("test_a.py", source("test_kept", "test_other", "test_old"));
      await project.passing([RECORD]);
      const good = project.read("test_a.py.instances/test_kept.instance");
      project.write("test_a.py", source("test_kept", "test_other"));
      mkdirSync(project.path("gone/test_b.py.instances"), { recursive: true });
      project.write("gone/test_b.py.instances/test_b.instance", good);
      const failed = await project.pytest(["-k", "kept", "-n", "1", RECORD], { FAIL: "1" });
      expect(failed.counts).toBe("1 failed");
      expect(failed.output).toContain("test_kept.failed.instance");
      expect(failed.output).toMatch(
        /no test uses these files:\n {2}gone\S+\n {2}test_a.py.instances\/test_old.instance\n=/,
      );
      const notCalled = await project.passing(["test_a.py::test_kept", "--setup-only", RECORD]);
      expect(notCalled.output).not.toContain("no test uses");
      expect(project.read("test_a.py.instances/test_kept.instance")).toEqual(good);
    });

    test("names that were imported before the plugin are hooked, and a marker that comes too late fails", async () => {
      const upstream = await startUpstream();
      const project = new PytestProject(runtime, ["late.py"], { ORIGIN: upstream.origin, PYTEST_PLUGINS: undefined });
      project.write("conftest.py", `import late\npytest_plugins = ["${PLUGIN.PYTEST_PLUGINS}"]\n`);
      const recorded = await project.pytest(["late.py", RECORD]);
      await upstream.stop();
      const replayed = await project.pytest(["late.py"]);
      expect([recorded.counts, replayed.counts]).toEqual(["1 failed, 1 passed", "1 failed, 1 passed"]);
      expect(replayed.seen).toEqual({ test_early_names: `${upstream.requests[0].token}\n` });
      expect(replayed.output).toContain("came too late");
    });

    test("a suite with no marked test starts nothing and loads no shim", async () => {
      const project = new PytestProject(runtime, []);
      project.write("cli", "#!/bin/sh\ntouch started\n");
      project.write("test_a.py", "import sys\ndef test_a(): assert 'codeinstances_shim' not in sys.modules\n");
      await project.passing();
      expect(existsSync(project.path("started"))).toBe(false);
    });

    testWith(
      "pytest",
      "postgres",
      "redis",
      "redis-cli",
    )("tests that share database clients replay in any order", async () => {
      const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
      const project = new PytestProject(runtime, ["databases.py"], {
        DATABASE_URL: postgres.url,
        REDIS_URL: redis.url,
      });
      const recorded = await project.passing(["databases.py", RECORD]);
      await Promise.all([postgres.stop(), redis.stop()]);
      project.write("conftest.py", REVERSED);
      expect(new Set(Object.values(recorded.seen)).size).toBe(6);
      expect((await project.passing(["databases.py"])).seen).toEqual(recorded.seen);
    });
  },
  RUNTIMES.slice(0, 1),
);
