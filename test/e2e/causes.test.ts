import { expect, test } from "bun:test";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";

/** Each argument is a step: a path to fetch, `PATH=BODY` to post, or `!CODE` to run. */
async function agent({ call, say }, origin) {
  for (const step of process.argv.slice(2)) {
    const [path, body] = step.split("=");
    if (step.startsWith("!")) new Function(step.slice(1))();
    else {
      const answer = await call((process.env.SHOP_BASE_URL ?? origin) + path, { body });
      if (body) say(answer.body);
    }
  }
}

const inShell = (command) => (cli) => ["sh", "-c", command.replace("codeinstances", '"$@"'), "sh", ...cli];

describeRuntimes("the report leads to the cause", (runtime) => {
  const STEPS = ["/files/words.bin?v", "/ask=a", "/ask=b"];
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const program = workspace.program(agent, upstream.origin);
    const { recorded } = await workspace.roundTrip([...program, ...STEPS], [upstream]);
    return { workspace, program, upstream, recorded };
  });

  test("names the question that was meant, though it has the time and id of another", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const program = workspace.program(async ({ call, sleep }, origin) => {
      for (const question of process.argv.slice(2)) {
        const body = JSON.stringify({ question, at: new Date().toISOString(), id: crypto.randomUUID() });
        await call(`${origin}/threads/${crypto.randomUUID()}/ask`, { body });
        await sleep(2);
      }
    }, upstream.origin);
    succeeded(await workspace.record([...program, "a", "b", "c"]));
    await upstream.stop();
    const [{ nearest, changes }] = (await workspace.report([...program, "c"])).divergences;
    expect(nearest.seq).toBe(3);
    expect(changes.map(({ path }) => path)).toEqual(["URL", "at", "id"]);
  });

  test.each([
    ["before its calls", [STEPS[0], "!null.price"], "1 of 3"],
    ["after them", [...STEPS, "!null.price"], "3 of 3"],
  ])("leads with the exception of a program that crashed %s", async (_, steps, followed) => {
    const { workspace, program } = await run();
    const { code, stderr } = await workspace.replay([...program, ...steps]);
    const verdict = stderr.slice(stderr.indexOf("codeinstances: "));
    const error = "TypeError: Cannot read properties of null (reading 'price')";
    expect(verdict).toStartWith(`codeinstances: diverged: the program crashed: ${error}\n  in `);
    expect(verdict).toContain(`as a result:\n    ${followed} calls followed\n`);
    expect(verdict).not.toMatch(/--ignore-output|--may-skip/);
    expect(code).toBe(1);
    const tested = await workspace.run(["test", "run.instance", "--json", "--", ...program, ...steps]);
    expect(JSON.parse(tested.stdout).tests[0]).toMatchObject({
      message: `the program crashed: ${error}`,
      report: { crash: { error } },
    });
  });

  test.each([
    ["echo no config >&2; exit 3", "the program failed with exit 3; its last line on stderr: no config"],
    ["kill -KILL $$", "the program died of signal SIGKILL"],
  ])("says how a program failed with no exception: %s", async (script, message) => {
    const { workspace } = await run();
    expect(await workspace.report(["sh", "-c", script])).toMatchObject({ crash: { message }, next: [] });
  });

  testWith("python3")("tells a recorded crash from another, and shows no key", async () => {
    const workspace = new Workspace(runtime);
    const python = (code) => [toolchain("python3"), "-c", `import os; ${code}`];
    const env = { SHOP_API_KEY: "made-up-Zq81xKw0" };
    await workspace.record(python("{}['price']"), { env });
    const [same, reworded] = [await workspace.report(), await workspace.report(python("{}['cost']"))];
    expect([same.matched, same.crash, reworded.matched]).toEqual([true, undefined, true]);
    const flags = ["--allow", "localhost:1"];
    const other = await workspace.report(python("raise OSError(os.environ['SHOP_API_KEY'])"), { env, flags });
    expect(other.divergences).toMatchObject([{ message: "the exception differs: OSError, recorded KeyError" }]);
    expect(other.crash.error).toStartWith("OSError: ");
    expect(other.crash.message).not.toContain(env.SHOP_API_KEY);
  });

  test("names the variable of another base URL, keeps no value, and offers a command that matches", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const program = workspace.program(agent, `http://127.0.0.1:${await closedPort()}/v1`);
    const base = `${upstream.origin}/gateway/shop`;
    const env = { SHOP_BASE_URL: base, OTHER_URL: `${upstream.origin}/hooks/T0PS3CR3T` };
    succeeded(await workspace.record([...program, "/ask=a"], { env }));
    await upstream.stop();
    expect(JSON.stringify(await workspace.show())).not.toContain("T0PS3CR3T");
    const { baseUrls, notes, next } = await workspace.report();
    expect(baseUrls).toMatchObject([{ variable: "SHOP_BASE_URL", recorded: base }]);
    expect(notes[0]).toStartWith(`SHOP_BASE_URL was ${base} when recorded, and isn't set now`);
    succeeded(await workspace.run([], { wrap: inShell(next[0].command) }));
    expect((await workspace.run(["fork", "run.instance", "--at", "2", "--offline"])).stderr).toContain(notes[0]);
    // With the variable as it was, it isn't the cause.
    expect((await workspace.report([...program, "/ask=b"], { env })).baseUrls).toBeUndefined();
  });

  test("names a variable that is set only now", async () => {
    const { workspace, upstream } = await run();
    const { baseUrls } = await workspace.report([], {
      env: { SHOP_BASE_URL: `http://127.0.0.1:${await closedPort()}/v2` },
    });
    expect(baseUrls).toMatchObject([{ variable: "SHOP_BASE_URL", recorded: upstream.origin }]);
  });

  test("offers --may-skip for a skipped download, which is still answered where it is made", async () => {
    const { workspace, program, upstream } = await run();
    const cached = [...program, ...STEPS.slice(1)];
    const url = `${upstream.origin}/files/words.bin`;
    const { notes, next, divergences } = await workspace.report(cached);
    expect(divergences).toMatchObject([{ kind: "never-made", downloads: [url] }]);
    expect(notes[0]).toContain(`cached what the recorded run downloaded; if so, --may-skip ${url} accepts`);
    const accepted = succeeded(
      await workspace.run([], { wrap: inShell(next[0].command.replace(" --json", " --strict")) }),
    );
    expect(accepted.stderr).toContain("matched: 2 of 3 calls followed\n  note: call 1 was skipped");
    const flags = ["--may-skip", `${upstream.origin}/files/`];
    expect(await workspace.report([], { flags })).toMatchObject({ code: 0, calls: { followed: 3 }, notes: [] });
    succeeded(await workspace.run(["test", "run.instance", ...flags, "--", ...cached]));
  });

  test("names --allow for a download that the recorded run had cached", async () => {
    const { workspace, program } = await run();
    const files = await startUpstream();
    const endpoint = `127.0.0.1:${files.port}`;
    const cold = ["sh", "-c", 'SHOP_BASE_URL="$0" "$1" "$2" /model.bin && "$@"', files.origin, ...program, ...STEPS];
    const { notes } = await workspace.report(cold);
    expect(notes[0]).toEndWith(`if it had this download cached, --allow ${endpoint} lets it go live`);
    expect(files.requests).toEqual([]);
    succeeded(await workspace.replay(cold, { flags: ["--allow", endpoint] }));
    expect(files.requests).toHaveLength(1);
  });

  test("--may-skip covers no other call, and isn't offered for a write", async () => {
    const { workspace, program, upstream } = await run();
    const flags = ["--may-skip", `${upstream.origin}/file`, "--may-skip", "localhost:1"];
    expect((await workspace.report([...program, ...STEPS.slice(1)], { flags })).kinds).toEqual(["never-made"]);
    expect(JSON.stringify(await workspace.report([...program, STEPS[1]]))).not.toContain("--may-skip");
    expect((await workspace.replay([], { flags: ["--may-skip", "a b"] })).stderr).toContain("--may-skip takes a URL");
  });

  test("a fork comes to its call past a skipped download, and replays the download if it is made", async () => {
    const { workspace, program, upstream } = await run();
    const live = await startUpstream({ port: upstream.port });
    const fork = (at, flags, steps) =>
      workspace.run(["fork", "run.instance", "--at", at, ...flags, "--", ...program, ...steps]);
    const flags = ["--may-skip", `${upstream.origin}/files`];
    expect((await fork("3", [], STEPS.slice(1))).stderr).toContain("--may-skip");
    expect(succeeded(await fork("3", flags, STEPS.slice(1))).stderr).toContain("(1 replayed, 1 live)");
    expect(succeeded(await fork("2", flags, STEPS)).stderr).toContain("(1 replayed, 2 live)");
    expect(live.requests.map(({ body }) => body)).toEqual(["b", "a", "b"]);
    await live.stop();
  });

  test("fork --loose replays changed requests up to its call, and names each", async () => {
    const { workspace, program, upstream, recorded } = await run();
    const live = await startUpstream({ port: upstream.port });
    const changed = [...program, STEPS[0], "/ask=A", "/ask=B"];
    const forked = await workspace.run([
      "fork",
      "run.instance",
      "--at",
      "3",
      "--loose",
      "-o",
      "loose.instance",
      "--",
      ...changed,
    ]);
    await live.stop();
    expect(said(succeeded(forked))).toEqual([said(recorded)[0], live.requests[0].token]);
    expect(live.requests.map(({ body }) => body)).toEqual(["B"]);
    expect(forked.stderr).toMatch(/warning: POST \S+ got the answer of call 2, though it differs/);
    expect((await workspace.show("loose.instance")).calls.map(({ source, from_seq }) => from_seq ?? source)).toEqual([
      1,
      2,
      "live",
    ]);
    expect(succeeded(await workspace.replay([], { file: "loose.instance" })).stdout).toBe(forked.stdout);
  });

  test("--ignore-stdout lets stdout pass, and not the exit status", async () => {
    const { workspace, program } = await run();
    const [chatty, flags] = [[...program, ...STEPS, "!console.log(1)"], ["--ignore-stdout"]];
    expect((await workspace.report(chatty)).next[0].command).toContain("--ignore-stdout");
    expect(await workspace.report(chatty, { flags })).toMatchObject({ code: 0, notes: ["stdout differs at line 3"] });
    expect((await workspace.report([...chatty, "!process.exit(3)"], { flags })).kinds).toEqual(["exit"]);
    succeeded(await workspace.run(["test", "run.instance", ...flags, "--", ...chatty]));
  });

  testWith("npm", "unshare")("npm run finds the recorded folder, and --cwd names another", async () => {
    const [there, here] = [new Workspace(runtime), new Workspace(runtime)];
    const options = { wrap: withoutNetwork, env: { HOME: here.folder, npm_config_update_notifier: "false" } };
    there.write("package.json", '{"scripts": {"agent": "echo there"}}');
    succeeded(await there.record(["npm", "run", "-s", "agent"], options));
    const file = there.path("run.instance");
    here.write("package.json", '{"scripts": {"other": "echo here"}}');
    expect(succeeded(await here.replay([], { ...options, file })).stderr).toContain(`in ${there.folder}:`);
    here.write("package.json", '{"scripts": {"agent": "echo here"}}');
    expect((await there.replay([], { ...options, flags: ["--cwd", here.folder] })).stdout).toBe("here\n");
    const missing = await there.replay([], { flags: ["--cwd", "gone"] });
    expect([missing.code, missing.stderr]).toEqual([
      2,
      expect.stringContaining(`"${there.path("gone")}" doesn't exist`),
    ]);
  });
});
