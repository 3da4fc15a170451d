import { expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import http from "node:http";
import { createInterface } from "node:readline";
import { cleanUpLater } from "../support/cleanup.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { Workspace } from "../support/workspace.ts";

const KEY = "sk-made-up-0123456789abcdefghijklmnop";

async function startRunner(workspace: Workspace) {
  const [command, ...words] = workspace.runtime.command;
  const env = cleanEnvironment({ TMPDIR: workspace.path("tmp") });
  const child = spawn(command, [...words, "runner"], { cwd: workspace.folder, env });
  cleanUpLater(() => void child.kill("SIGKILL"));
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function ask(request: object) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    return JSON.parse((await answers.next()).value);
  }
  const file = workspace.write("a.test.js", "");
  // Not this process, whose upstream would count as a test's own server.
  await ask({ op: "open", pid: child.pid });
  return {
    ask,
    child,
    file,
    begin: (name: string, more = {}) => ask({ op: "begin", file, name, ...more }),
    end: (outcome = "passed") => ask({ op: "end", outcome }),
  };
}

/** The body of the answer to a request through the proxy. */
async function get({ settings: { proxy } }, url: string) {
  const headers = { "Proxy-Authorization": proxy.authorization, Host: new URL(url).host };
  const [response] = await once(http.get({ ...proxy, path: url, headers, agent: false }), "response");
  return (await response.toArray()).join("");
}

describeRuntimes("runner", (runtime) => {
  test("records a test, replays it with no key, and keeps a good file from a failing recording", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const { ask, begin, end, file } = await startRunner(workspace);
    const instance = `${file}.instances/asks.instance`;
    expect((await begin("asks", { recordWith: "run it" })).error).toBe(
      `${instance} is missing; to record it, run: run it`,
    );

    const recording = await begin("asks", { env: { CODEINSTANCES_MODE: "Once", SERVICE_API_KEY: KEY } });
    const answer = await get(recording, `${upstream.origin}/ask?k=${KEY}`);
    expect(await end()).toEqual({ notes: [], instance });
    expect(await get(recording, `${upstream.origin}/between`)).toContain("serves one run only");
    await get(await begin("asks", { mode: "record" }), `${upstream.origin}/other`);
    expect((await end("failed")).instance).toBe(`${file}.instances/asks.failed.instance`);
    await upstream.stop();

    const { env } = await ask({ op: "variables", paths: [file] });
    expect(env.SERVICE_API_KEY).toContain("REDACTED");
    const replaying = await begin("asks", { mode: "once" });
    expect(replaying).toMatchObject({ mode: "replay", env });
    expect(await get(replaying, `${upstream.origin}/ask?k=${env.SERVICE_API_KEY}`)).toBe(answer);
    expect(await end()).toEqual({ notes: [], instance });

    const otherKey = `${KEY.slice(0, -4)}-of-today`;
    const withKey = await begin("asks", { env: { SERVICE_API_KEY: otherKey } });
    expect(withKey.env).not.toHaveProperty("SERVICE_API_KEY");
    expect(await get(withKey, `${upstream.origin}/ask?k=${otherKey}`)).toBe(answer);
    await end();

    await get(await begin("asks"), `${upstream.origin}/ask?k=${env.SERVICE_API_KEY}&page=2`);
    expect((await end()).failure).toMatch(/^codeinstances: diverged.*isn't in the recording/s);
    await get(
      await begin("asks", { options: { ignore: "page" } }),
      `${upstream.origin}/ask?k=${env.SERVICE_API_KEY}&page=2`,
    );
    expect((await end()).failure).toBeUndefined();
    expect(JSON.stringify(await workspace.show(instance))).not.toContain(KEY);
  });

  test("doesn't record a test whose name holds a key", async () => {
    const { begin, end, file } = await startRunner(new Workspace(runtime));
    const state = { mode: "record", env: { SERVICE_API_KEY: KEY, POSTGRES_PASSWORD: "postgres" } };
    expect((await begin(`test_asks[${KEY}]`, state)).error).toContain("the test's name holds a secret");
    await begin("test_asks[postgres]", state);
    await end();
    expect(readdirSync(`${file}.instances`)).toEqual([expect.stringContaining("test_asks-postgres-")]);
  });

  test("takes a folder's path for the recorded one of the same name, and for no other", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const { begin, end } = await startRunner(workspace);
    const ask = async (more: object, path: string) => get(await begin("a", more), `${upstream.origin}/?path=${path}`);
    const answer = await ask({ mode: "record", folders: { work: "/tmp/a.1" } }, "/tmp/a.1/x");
    await end();
    await upstream.stop();
    expect(await ask({ folders: { work: "/tmp/a.12" } }, "/tmp/a.12/x")).toBe(answer);
    expect(await end()).toEqual({ notes: [], instance: expect.any(String) });
    await ask({ folders: { work: "/tmp/a.12" } }, "/tmp/a.12/y");
    expect((await end()).failure).toContain("diverged");
  });

  test("lets a test that skipped itself do so again, until it is recorded in full", async () => {
    const { begin, end, file } = await startRunner(new Workspace(runtime));
    const steps = [
      ["record", "skipped", "record", "a.skipped.instance"],
      ["replay", "skipped", "replay", "a.skipped.instance"],
      ["once", "passed", "record", "a.instance"],
      ["record", "skipped", "record", "a.instance"],
    ];
    for (const [mode, outcome, used, left] of steps) {
      expect((await begin("a", { mode })).mode).toBe(used);
      expect((await end(outcome)).notes).toEqual([]);
      expect(readdirSync(`${file}.instances`)).toEqual([left]);
    }
  });

  test("gives each name a file of its own, and lists those that no test has", async () => {
    const workspace = new Workspace(runtime);
    const { ask, begin, end, file } = await startRunner(workspace);
    const names = ["a b", "a B", "a-b", "../a", "", "nul", "é", "x".repeat(400), `${"x".repeat(400)}y`];
    const kept = [];
    for (const name of names) {
      await begin(name, { mode: "record" });
      kept.push((await end()).instance);
    }
    const written = readdirSync(`${file}.instances`);
    expect(written.filter((name) => /^[a-z\d-]{9,110}\.instance$/.test(name))).toHaveLength(names.length);
    expect(await ask({ op: "unused", tests: [{ file, names: names.slice(1) }] })).toEqual({ unused: [kept[0]] });
  });

  test("names the cause of a bad request, and tidies up when its input ends", async () => {
    const workspace = new Workspace(runtime);
    const { ask, begin, child, file } = await startRunner(workspace);
    expect((await begin("a", { env: { CODEINSTANCES_MODE: "all" } })).error).toContain("CODEINSTANCES_MODE must be");
    expect((await begin("a", { options: { ignored: "a" } })).error).toContain('"ignored" is unknown');
    expect((await ask({ op: "end" })).error).toContain("outcome");
    const { settings } = await begin("a", { mode: "record" });
    expect((await begin("b")).error).toContain("at the same time");
    child.stdin.end();
    expect(await once(child, "exit")).toEqual([0, null]);
    expect(readdirSync(`${file}.instances`)).toEqual(["a.failed.instance"]);
    expect(existsSync(settings.folder)).toBe(false);
  });
});
