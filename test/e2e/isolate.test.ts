import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";
import { inTerminal, type Wrapper } from "../support/wrappers.ts";

const ISOLATE = ["--isolate", "--ignore-output"];
const USER = process.getuid() || 4242;

/** Root becomes an ordinary user, with no capabilities, who still owns root's files. */
const asUser: Wrapper = (command) =>
  process.getuid() === 0
    ? [toolchain("unshare"), `--map-user=${USER}`, `--map-group=${USER}`, ...command]
    : [...command];

const COUNT_SIGNALS = `
let count = 0;
process.on(process.argv[1], () => count++ || setTimeout(() => { console.log("count", count); process.exit(); }, 300));
setInterval(() => {}, 1000);
console.log("ready");`;

describeRuntimes("replay --isolate", (runtime) => {
  async function recorded() {
    const workspace = new Workspace(runtime);
    succeeded(await workspace.record(["true"]));
    return workspace;
  }

  async function refusal(scripts: Record<string, string>, flags: string[] = []) {
    const workspace = await recorded();
    mkdirSync(workspace.path("bin"));
    symlinkSync(Bun.which("setpriv") ?? "/bin/false", workspace.path("bin/setpriv"));
    for (const [name, script] of Object.entries(scripts))
      chmodSync(workspace.write(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
    const options = { flags: [...ISOLATE, ...flags], env: { PATH: workspace.path("bin") } };
    const { code, stdout, stderr } = await workspace.replay(["/bin/echo", "ran"], options);
    expect({ code, stdout, lines: stderr.split("\n").length }, stderr).toEqual({ code: 2, stdout: "", lines: 2 });
    return stderr;
  }

  for (const [who, wrap] of Object.entries({ "this user": undefined, "an ordinary user": asUser })) {
    testWith("unshare", "curl")(
      `serves the recording and stops a client that ignores the proxy, as ${who}`,
      async () => {
        const workspace = new Workspace(runtime);
        const [api, outside] = [await startUpstream({ secure: true }), await startUpstream()];
        const script = `"$0" -qsS ${api.origin}; "$0" -qs --noproxy '*' -o /dev/null ${outside.origin}; echo " $?"`;
        const { stdout } = succeeded(
          await workspace.record(["sh", "-c", script, toolchain("curl")], { flags: ["--no-gate"] }),
        );
        expect(stdout).toBe(`${api.requests[0].token} 0\n`);
        await api.stop();
        const replayed = succeeded(await workspace.replay([], { flags: [...ISOLATE, "--no-gate"], wrap }));
        expect(replayed.stdout).toBe(`${api.requests[0].token} 7\n`);
        expect(outside.connections).toHaveLength(1);
      },
    );
  }

  testWith("unshare")("keeps the user, the environment and stdin, and gives no capabilities", async () => {
    const workspace = await recorded();
    const program = workspace.program(async ({ fs, say, readText }) => {
      const capabilities = fs.readFileSync("/proc/self/status", "utf8").match(/(?<=Cap(Inh|Prm|Eff|Amb):\s)\w+/g);
      say([process.getuid(), capabilities.map(Number), await readText(process.stdin), process.env["odd.name"]]);
      say(Object.keys(process.env).sort());
    });
    const options = { wrap: asUser, stdin: "typed", env: { "odd.name": "kept" } };
    const run = async (flag) => said(await workspace.replay(program, { ...options, flags: [flag, "--stdin"] }));
    const [isolated, plain] = await Promise.all([run("--isolate"), run("--strict")]);
    expect(isolated[0]).toEqual([USER, [0, 0, 0, 0], "typed", "kept"]);
    expect(isolated[1]).toEqual(plain[1]);
  });

  testWith("unshare")("passes on the report and the exit status", async () => {
    const workspace = await recorded();
    expect(await workspace.report(["false"], { flags: ["--isolate"] })).toMatchObject({ code: 1, kinds: ["exit"] });
    expect((await workspace.replay([], { flags: ["--isolate"], file: "missing" })).code).toBe(2);
  });

  testWith("unshare")("passes a signal on exactly once", async () => {
    const session = (await recorded()).start(["replay", FILE, ...ISOLATE, "--", NODE, "-e", COUNT_SIGNALS, "SIGTERM"]);
    await session.printed("ready");
    session.kill("SIGTERM");
    expect(succeeded(await session.finished).stdout).toBe("ready\ncount 1\n");
  });

  testWith(
    "unshare",
    "script",
    "python",
  )("pdb works in a terminal, and Ctrl-C arrives exactly once", async () => {
    const code = `import signal as s; x = 6; breakpoint()
s.pthread_sigmask(s.SIG_BLOCK, [2]); print("ready"); s.sigwait([2]); print("again:", s.sigtimedwait([2], .3))`;
    const args = ["replay", FILE, ...ISOLATE, "--", toolchain("python"), "-c", code];
    const wrap: Wrapper = (command) => inTerminal(asUser(command));
    const session = (await recorded()).start(args, { wrap, stdin: true, env: { TERM: "xterm" } });
    for (const [shown, typed] of [
      ["(Pdb) ", "x * 1111\x01p \r"],
      ["6666", ""],
      ["(Pdb) ", "c\r"],
      ["ready", "\x03"],
    ]) {
      await session.printed(shown);
      session.type(typed);
    }
    expect(succeeded(await session.finished).stdout).toContain("again: None");
  });

  testWith("unshare")("refuses when unshare is missing", async () => {
    expect(await refusal({})).toContain("can't isolate the program: unshare isn't on PATH");
  });

  testWith("unshare")("refuses when unshare fails", async () => {
    const stderr = await refusal({ unshare: "echo 'unshare failed: Operation not permitted' >&2; exit 1" });
    expect(stderr).toContain("(unshare failed: Operation not permitted); user namespaces seem to be off");
  });

  testWith("unshare")("refuses when unshare succeeds without isolating", async () => {
    // Skips to setpriv, so that this machine's own loopback is left alone.
    const unshare = 'for word; do case $word in */setpriv) exec "$@";; esac; shift; done';
    expect(await refusal({ unshare })).toContain("unshare made no new network namespace");
  });

  test("is a usage error with --allow", async () => {
    expect(await refusal({}, ["--allow", "127.0.0.1:5432"])).toContain("can't be used with --allow");
  });
});
