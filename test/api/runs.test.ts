import { expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { embed } from "../support/embedding.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const AGENT = `
import { text } from "node:stream/consumers";
const body = process.env.WHO + (await text(process.stdin)) + Math.random();
for (const path of process.argv.slice(3)) {
  const response = await fetch(process.argv[2] + path, { method: "POST", body });
  console.log(response.status, await response.text());
}`;

describeRuntimes("the library", (runtime) => {
  async function setUp() {
    const workspace = new Workspace(runtime);
    const zipped = (request) => request.reply(gzipSync(request.token).toString("latin1"), ["Content-Encoding: gzip"]);
    const upstream = await startUpstream({ secure: true, routes: { "/zipped": zipped, "/never": () => {} } });
    mkdirSync(workspace.path("app"));
    workspace.write("app/agent.mjs", AGENT);
    return { workspace, upstream, agent: [NODE, "agent.mjs", upstream.origin] };
  }

  test("records, replays, compares, checks and reads several runs at once", async () => {
    const { workspace, upstream, agent } = await setUp();
    const recorded = await embed(
      workspace,
      ({ record }, { agent }) =>
        Promise.all(
          ["a", "b"].map(async (who) => {
            const seen = { stdout: "", progress: [] };
            const result = await record({
              command: [...agent, "/plain", "/zipped"],
              output: `${who}.instance`,
              cwd: "app",
              env: { PATH: process.env.PATH, WHO: who },
              keepEnv: ["WHO"],
              input: "é",
              upstreamCa: ["upstream.pem"],
              onOutput: (stream, bytes) => (seen[stream] += new TextDecoder().decode(bytes)),
              onProgress: ({ phase, done }) => seen.progress.push(`${phase} ${done}`),
            });
            return { ...result, ...seen };
          }),
        ),
      { agent },
    );
    await upstream.stop();
    const [a] = recorded;
    expect(a).toMatchObject({ calls: 2, ending: { code: 0 }, progress: ["running 1", "running 2"] });

    const found = await embed(
      workspace,
      async ({ replay, diff, verify, openInstance, fork }, { agent, bytes }) => {
        const reports = await Promise.all([
          replay("a.instance"),
          replay("b.instance"),
          replay("a.instance", { command: [...agent, "/other"], cwd: "app" }),
        ]);
        const answer = { status: 503, body: { busy: true } };
        const forked = await fork("a.instance", { at: 2, output: "fork.instance", answer, live: [] });
        const instance = await openInstance("fork.instance");
        const forkOutput = await instance.stdout.text();
        instance[Symbol.dispose]();
        const calls = [];
        for (const { request, response } of await openInstance(Uint8Array.from(bytes))) {
          calls.push([await request.body.text(), await new Response(response.body.stream()).text()]);
        }
        const [same, other] = [await diff("a.instance", "a.instance"), await diff("a.instance", "b.instance")];
        return { reports, forked, forkOutput, calls, same, other, verified: await verify("a.instance") };
      },
      { agent, bytes: [...workspace.read("a.instance")] },
    );
    expect(found.reports.map(({ matched }) => matched)).toEqual([true, true, false]);
    expect(found.reports[2].divergences[0].kind).toBe("unknown-request");
    expect(found.forked.answered).toMatchObject({ recording: 1, given: 1, live: 0 });
    expect(found.forkOutput).toEndWith('503 {"busy":true}\n');
    expect(found.calls[0][0]).toStartWith("aé0.");
    expect(found.calls.map(([, answer]) => `200 ${answer}\n`).join("")).toBe(a.stdout);
    expect([found.same.same, found.other.same]).toEqual([true, false]);
    expect(found.verified).toMatchObject({ status: "intact", id: a.id });
    expect(readdirSync(workspace.path("tmp"))).toEqual([]);
  });

  test("an abort ends the program and keeps the run, and no signal handler is left or used", async () => {
    const { workspace, agent } = await setUp();
    const found = await embed(
      workspace,
      async ({ record, replay, verify, diff, openInstance }, { agent }) => {
        const controller = new AbortController();
        const { signal } = controller;
        let handlers = -1;
        const onOutput = () => {
          handlers = ["SIGINT", "SIGTERM", "SIGHUP", "SIGWINCH"].flatMap((name) => process.listeners(name)).length;
          controller.abort();
        };
        const options = { command: [...agent, "/plain", "/never"], cwd: "app", upstreamCa: ["upstream.pem"], signal };
        const name = (promise) => promise.catch((error) => error.name);
        return {
          names: [
            await name(record({ ...options, output: "run.instance", onOutput })),
            await name(record({ ...options, output: "run.instance" })),
            await name(replay("run.instance", { signal })),
            await name(verify("run.instance", { signal })),
            await name(diff("run.instance", "run.instance", { signal })),
            await name(openInstance("run.instance", { signal })),
          ],
          handlers,
        };
      },
      { agent },
    );
    expect(found).toEqual({ names: Array(6).fill("AbortError"), handlers: 0 });
    succeeded(await workspace.run(["verify", "run.instance"]));
    expect((await workspace.show()).result.signal).toBe("SIGTERM");
  });

  test("an abort before the program starts leaves all as it was, and so does a run for the host's globals", async () => {
    const workspace = new Workspace(runtime);
    workspace.write("run.instance", "earlier");
    const found = await embed(workspace, async ({ record, startRecordProxy }) => {
      globalThis.__assign = "the host's";
      const names = [];
      for (const [start, more] of [[record, { command: ["touch", "run.ran"] }], [startRecordProxy]]) {
        const controller = new AbortController();
        const started = start({ ...more, output: "run.instance", signal: controller.signal });
        controller.abort();
        names.push(await started.catch((error) => error.name));
      }
      return { names, globals: Object.entries(globalThis).filter(([name]) => name.startsWith("__")) };
    });
    expect(found).toEqual({ names: ["AbortError", "AbortError"], globals: [["__assign", "the host's"]] });
    expect(readdirSync(workspace.folder).filter((name) => name.startsWith("run."))).toEqual(["run.instance"]);
    expect(String(workspace.read("run.instance"))).toBe("earlier");
  });

  test("cwd holds on replay, and a closed instance gives nothing more", async () => {
    const workspace = new Workspace(runtime);
    for (const folder of ["old", "new"]) mkdirSync(workspace.path(folder));
    workspace.write("old/agent.sh", "echo hi");
    const found = await embed(workspace, async ({ record, replay, openInstance }) => {
      await record({ command: ["sh", "agent.sh"], output: "run.instance", cwd: "old" });
      const instance = await openInstance("run.instance");
      const before = await instance.stdout.text();
      instance.close();
      const after = await instance.stdout.text().catch(({ code }) => code);
      return [before, after, (await replay("run.instance", { cwd: "new" })).matched];
    });
    expect(found).toEqual(["hi\n", "usage", false]);
  });

  test("a wrong option is named as the caller wrote it", async () => {
    const messages = await embed(new Workspace(runtime), async ({ record, replay, fork, diff, startRecordProxy }) => {
      const [command, output] = [["echo"], "a"];
      await (await startRecordProxy({ output })).close();
      const attempts = [
        () => record({ command, output, redacts: ["x"] }),
        () => record({ command, output, keepSecrets: "false" }),
        () => record({ command, output, signal: new AbortController() }),
        () => record({ command, output, redact: ["("] }),
        () => record({ command, output, keepEnv: ["A=b"] }),
        () => startRecordProxy({ output, timeout: 5 }),
        () => replay(output, { command: [] }),
        () => replay(output, { command, ignoreHosts: ["a b/"] }),
        () => replay(output),
        () => fork(output, { output: "b" }),
        () => diff(output, output, { ignore: ["/(/"] }),
        () => record({ command, output: "b", onOutput: async () => Promise.reject(new Error("mine")) }),
      ];
      const messages = [];
      for (const attempt of attempts) messages.push(await attempt().catch(({ message }) => message));
      return messages;
    });
    const starts = [
      'unknown option "redacts"; there are command, cwd,',
      "keepSecrets must be true or false",
      "signal must be an AbortSignal",
      "redact takes a regular expression",
      "keepEnv must be an array of variables' names",
      'unknown option "timeout"',
      "command must be",
      "ignoreHosts takes HOST",
      "the recording has no command: give the option command",
      "at must be",
      'ignore "/(/"',
      "mine",
    ];
    expect(messages.map((message, index) => String(message).slice(0, starts[index].length))).toEqual(starts);
  });

  test("errors are typed, and a callback that throws doesn't cost the run", async () => {
    const workspace = new Workspace(runtime);
    const errors = await embed(workspace, async ({ record, replay, verify, CodeInstancesError }) => {
      const onOutput = () => {
        throw new RangeError("mine");
      };
      const attempts = [
        () => record({ command: "echo hi", output: "a" }),
        () => record({ command: ["echo"] }),
        () => record(),
        () => record({ command: ["no-such-program"], output: "a" }),
        () => replay("missing.instance"),
        () => verify("upstream.pem"),
        () => record({ command: ["echo", "hi"], output: "run.instance", onOutput }),
      ];
      const errors = [];
      for (const attempt of attempts) errors.push(await attempt().catch((error) => error));
      return errors.map((error) => (error instanceof CodeInstancesError ? error.code : error.message));
    });
    expect(errors).toEqual(["usage", "usage", "usage", "start", "file", "foreign", "mine"]);
    expect((await workspace.show()).result).toMatchObject({ exit_code: 0, stdout: "hi\n" });
  });
});
