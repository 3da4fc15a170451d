import { expect, test } from "bun:test";
import { TEST_HOST } from "../support/authority.ts";
import { BUN, DENO, describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { ENGINES, ONE_CLI, program, RESOLVE, startServers } from "./javascript-servers.ts";

const [OPEN, CLOSED] = [8001, 8002];
const FETCH = "console.log(JSON.stringify(await (await fetch(process.argv[2])).text()));";
const TOKEN = expect.stringMatching(/^[\da-f-]{36}$/);

/** Records beside a server on OPEN and replays without it, both with no way out of loopback. */
async function isolatedRoundTrip(workspace: Workspace, command: string[], warnings: unknown[] = []) {
  const wrap = (cli) => withoutNetwork([NODE, program("isolated.mjs"), ...cli]);
  const recorded = succeeded(await workspace.record(command, { flags: RESOLVE, wrap }));
  expect(succeeded(await workspace.replay([], { wrap: withoutNetwork })).stdout).toBe(recorded.stdout);
  expect(recorded.stderr.match(/shim.*/g) ?? []).toEqual(warnings);
  return said(recorded);
}

describeRuntimes(
  "The JavaScript shim",
  (runtime) => {
    for (const { name, label, command, needs } of ENGINES) {
      const test = testWith("unshare", ...needs);

      test(`${label}: sockets and lookups behave as they do without it`, async () => {
        const agent = [...command(), program("sockets.mjs"), TEST_HOST, `${OPEN}`, `${CLOSED}`];
        const [seen] = await isolatedRoundTrip(new Workspace(runtime), agent);
        const refused = {
          connected: false,
          code: "ECONNREFUSED",
          syscall: "connect",
          address: "127.0.0.1",
          port: CLOSED,
        };
        const reached = { peer: ["127.0.0.1", OPEN], body: TOKEN };
        expect(seen).toEqual({
          refused,
          refusedTls: refused,
          unresolved: { connected: false, code: "ENOTFOUND", syscall: "getaddrinfo", hostname: "nowhere.invalid" },
          byAddress: reached,
          byOwnLookup: reached,
          lookups: Array(2).fill({ address: "127.0.0.1", family: 4 }),
          noLookup: "ENOTFOUND",
          halfClosed: true,
          ownServer: "own",
        });
      });

      test(`${label}: children and workers with a scrubbed environment are recorded`, async () => {
        const agent = [...command(), program("children.mjs"), NODE, `http://127.0.0.1:${OPEN}/`];
        const warnings = name === "Deno" ? [expect.stringContaining("could not follow a worker")] : [];
        const reports = await isolatedRoundTrip(new Workspace(runtime), agent, warnings);
        expect(reports).toEqual(Array({ Bun: 9, Deno: 7 }[name] ?? 6).fill({ answer: TOKEN, OWN: "a=b", preloads: 1 }));
      });
    }

    test("the user's own NODE_OPTIONS and BUN_OPTIONS still apply", async () => {
      const workspace = new Workspace(runtime);
      const own = workspace.write("own.cjs", "globalThis.own = 1;");
      const main = workspace.write("main.mjs", "console.log(globalThis.own);");
      const env = { NODE_OPTIONS: `--require ${own}`, BUN_OPTIONS: `--preload=${own}` };
      for (const engine of [NODE, BUN]) expect(said(await workspace.record([engine, main], { env }))).toEqual([1]);
    });

    test("proxy variables are hidden from the program, but reach what it starts", async () => {
      const workspace = new Workspace(runtime);
      const print = (child) => `console.log(JSON.stringify([process.env.HTTP_PROXY, String(${child})]))`;
      const spawned = print(`require("child_process").execSync("printenv HTTP_PROXY")`);
      for (const command of [
        [NODE, "-e", spawned],
        [BUN, "-e", print("await Bun.$`printenv HTTP_PROXY`.text()")],
      ]) {
        expect(said(await workspace.record(command))).toEqual([[null, expect.stringContaining("@127.0.0.1:")]]);
      }
    });

    test("a Deno program that may reach one host is recorded", async () => {
      const workspace = new Workspace(runtime);
      const servers = startServers();
      const agent = [DENO, "run", `--allow-net=${TEST_HOST}`, workspace.write("main.mjs", FETCH), servers.origins[3]];
      const { replayed } = await workspace.roundTrip(agent, [servers], { flags: RESOLVE });
      expect(said(replayed)).toEqual(servers.answers);
    });

    testWith("current-node")("Node's permission model doesn't crash it, as the program or as a child", async () => {
      const workspace = new Workspace(runtime);
      const restricted = [NODE, "--experimental-permission", "-p", "1"];
      const start = `child_process.spawnSync(process.execPath, ${JSON.stringify(restricted.slice(1))}, { stdio: "inherit" })`;
      for (const command of [restricted, [NODE, "-e", start]])
        expect(said(await workspace.record(command))).toEqual([1]);
      const servers = startServers();
      const main = workspace.write("main.mjs", FETCH);
      const agent = [toolchain("current-node"), "--permission", "--allow-net", main, servers.origins[2]];
      expect(said((await workspace.roundTrip(agent, [servers])).replayed)).toEqual(servers.answers);
    });

    test("node --inspect can be reached during a replay", async () => {
      const ask = `fetch("http://" + new URL(inspector.url()).host + "/json/version").then((r) => console.log(r.status))`;
      const { replayed } = await new Workspace(runtime).roundTrip([NODE, "--inspect=127.0.0.1:0", "-e", ask], []);
      expect(said(replayed)).toEqual([200]);
    });

    test("a recording inside a recording leaves the call in both files", async () => {
      const workspace = new Workspace(runtime);
      const servers = startServers();
      const agent = [NODE, workspace.write("main.mjs", FETCH), servers.origins[2]];
      succeeded(await workspace.record([...runtime.command, "record", "-o", "inner.instance", "--", ...agent]));
      await servers.stop();
      expect((await workspace.show()).calls).toHaveLength(1);
      expect(said(await workspace.replay([], { file: "inner.instance" }))).toEqual(servers.answers);
    });

    test("a process started after the run's folder has gone still runs", async () => {
      const workspace = new Workspace(runtime);
      const [env] = said(await workspace.record([NODE, "-p", "JSON.stringify(process.env)"]));
      expect(env.NODE_OPTIONS).toContain("preload.cjs");
      for (const engine of [NODE, BUN]) expect(`${Bun.spawnSync([engine, "-p", "1"], { env }).stdout}`).toBe("1\n");
    });

    test("a process that outlives a recording connects directly", async () => {
      const workspace = new Workspace(runtime);
      const servers = startServers();
      const source = `import fs from "node:fs";
        fs.writeFileSync("started", "");
        while (fs.existsSync(process.env.CODEINSTANCES_SETTINGS)) await new Promise((done) => setTimeout(done, 20));
        await fetch(process.argv[2]);`;
      const script = `setsid "$@" >/dev/null 2>&1 </dev/null & until test -e started; do sleep 0.02; done`;
      const daemon = [NODE, workspace.write("daemon.mjs", source), servers.origins[0]];
      succeeded(await workspace.record(["sh", "-c", script, "sh", ...daemon]));
      while (servers.answers.length === 0) await Bun.sleep(20);
      expect((await workspace.show()).calls).toEqual([]);
    });

    test("a failure of its own is a warning", async () => {
      const workspace = new Workspace(runtime);
      const script = `rm "$(dirname "$CODEINSTANCES_SETTINGS")/authority.pem" && exec "$0" -p 1`;
      const recorded = succeeded(await workspace.record(["sh", "-c", script, NODE]));
      expect(said(recorded)).toEqual([1]);
      expect(recorded.stderr).toContain("JavaScript could not trust the run's authority: ENOENT");
    });
  },
  ONE_CLI,
);
