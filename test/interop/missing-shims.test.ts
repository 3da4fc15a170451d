import { expect } from "bun:test";
import { chmodSync, mkdirSync } from "node:fs";
import { Running } from "../support/running.ts";
import { BUN, DENO, describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const test = testWith("python");
/** Longer than the longest pause between two looks at the run's processes. */
const LINGER_MS = 1200;

/** Each warning of a missing shim, as the program and the cause. */
function missing({ stderr }: { stderr: string }) {
  const found = stderr.matchAll(/shim never checked in for (.*?), so .*? \((.*)\)/g);
  return Array.from(
    found,
    ([, program, cause]) => `${program.replace(/^python[\d.]*/, "python").replace(".exe", "")}: ${cause}`,
  ).sort();
}

/** Has scripts that stay long enough to be seen, and a start script in which `$python`, `$node`, `$bun` and `$deno` are set. */
function withStartScript(workspace: Workspace, lines: string[]) {
  for (const name of "abcdefg") {
    workspace.write(`${name}.py`, `import time; time.sleep(${LINGER_MS / 1000})`);
    workspace.write(`${name}.mjs`, `setTimeout(() => {}, ${LINGER_MS});`);
  }
  const programs = `python='${toolchain("python")}' node='${NODE}' bun='${BUN}' deno='${DENO}'`;
  workspace.write("start.sh", [programs, ...lines.map((line) => `${line} &`), "wait"].join("\n"));
  return ["sh", "start.sh"];
}

async function compile(workspace: Workspace, name: string, ...flags: string[]) {
  const command = [BUN, "build", "--compile", ...flags, "main.mjs", "--outfile", name];
  succeeded(await new Running(command, { cwd: workspace.folder, env: { HOME: workspace.folder } }).finished);
  return `./${name}`;
}

describeRuntimes("a process without its shim", (runtime) => {
  test("Python is named once, with its cause and none of its arguments", async () => {
    const workspace = new Workspace(runtime);
    mkdirSync(workspace.path("own"));
    workspace.write("own/sitecustomize.py", "");
    const command = withStartScript(workspace, [
      "PYTHONPATH=src $python a.py --token hunter2",
      "PYTHONPATH=lib $python a.py",
      "$python -uI -W ignore b.py",
      "env -i $python c.py",
      "(unset PYTHONPATH; sh -c '$0 -m d; true' $python)",
      "PYTHONPATH=own:$PYTHONPATH $python e.py",
      "$python -S -c 'import time; time.sleep(1.2)' hunter2",
      // Its parent is gone at once.
      "($python -E f.py &)",
    ]);
    const recorded = succeeded(await workspace.record(command));
    expect(missing(recorded)).toEqual([
      "python -m d: PYTHONPATH was unset",
      'python a.py: PYTHONPATH was overwritten; add to it instead, as in PYTHONPATH="$PYTHONPATH:…"',
      "python b.py: it was started with -I, which skips the shim",
      "python c.py: it was started without the run's environment, as by env -i or sudo",
      'python e.py: another sitecustomize comes before ours in PYTHONPATH; put "$PYTHONPATH" first',
      "python f.py: it was started with -E, which skips the shim",
      "python: it was started with -S, which skips the shim",
    ]);
    expect(recorded.stderr).not.toContain("hunter2");
  });

  test("Node, Bun and Deno are named", async () => {
    const workspace = new Workspace(runtime);
    const command = withStartScript(workspace, [
      "NODE_OPTIONS=--no-warnings $node --import ./g.mjs a.mjs",
      "BUN_OPTIONS=--smol $bun run b.mjs",
      "$deno run c.mjs -A",
    ]);
    expect(missing(succeeded(await workspace.record(command)))).toEqual([
      expect.stringMatching(/^bun b.mjs: BUN_OPTIONS was overwritten/),
      "deno c.mjs: Deno needs --allow-read and --allow-env to load it",
      expect.stringMatching(/^node a.mjs: NODE_OPTIONS was overwritten/),
    ]);
  });

  test("replay, fork and test name it too", async () => {
    const workspace = new Workspace(runtime);
    const expected = missing(await workspace.record(withStartScript(workspace, ["$python -I a.py"])));
    expect(expected).toHaveLength(1);
    for (const args of [["replay"], ["fork", "--at", "divergence", "--offline", "-o", "fork.instance"], ["test"]]) {
      const { stdout, stderr } = await workspace.run([...args, "run.instance"]);
      expect(missing({ stderr: stdout + stderr }), stdout + stderr).toEqual(expected);
    }
  });

  test("there is no warning for forks, wrappers, launchers, or a shim that can't write", async () => {
    const workspace = new Workspace(runtime);
    workspace.write("forks.py", "import os, time\nos.fork()\ntime.sleep(1.2)");
    workspace.write("package.json", JSON.stringify({ scripts: { nap: "sleep 1.2" } }));
    chmodSync(workspace.write("python3", `#!/bin/sh\nsleep 0.6\nexec '${toolchain("python")}' "$@"`), 0o755);
    const command = withStartScript(workspace, [
      "$python forks.py",
      "./python3 a.py -I",
      "PYTHONPATH=src:$PYTHONPATH $python b.py",
      "BUN_OPTIONS= $bun run nap",
      "$deno task nap",
      "$deno run --allow-read --allow-env a.mjs",
      "for i in 1 2 3 4 5 6 7 8 9; do $node b.mjs & sleep 0.03; kill -9 $!; done",
    ]);
    expect(missing(succeeded(await workspace.record(command)))).toEqual([]);
    for (const quick of [
      [toolchain("python"), "--version"],
      [NODE, "-v"],
      [DENO, "--version"],
    ]) {
      expect(missing(succeeded(await workspace.record(quick)))).toEqual([]);
    }
  });

  test("a Bun executable gets the shim if it can, and otherwise runs and is named", async () => {
    const workspace = new Workspace(runtime);
    workspace.write("main.mjs", "console.log(1);");
    expect(missing(succeeded(await workspace.record([await compile(workspace, "agent")])))).toEqual([]);
    for (const flag of ["--aot", "--disallow-code-generation-from-strings=strict"]) {
      const recorded = succeeded(await workspace.record([await compile(workspace, "agent", flag)]));
      expect(recorded.stdout).toBe("1\n");
      expect(missing(recorded)).toEqual(["agent: it is a Bun executable that runs only the code compiled into it"]);
    }
  });
});

const AIOHTTP = `
import aiohttp, asyncio, own, sys
async def main():
    async with aiohttp.ClientSession() as session, session.get(sys.argv[1]) as response:
        print(own.word, await response.text())
asyncio.run(main())
`;

describeRuntimes("a command that starts with env", (runtime) => {
  test("keeps the Python shim beside its own PYTHONPATH, and is stored as it was typed", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    mkdirSync(workspace.path("src"));
    workspace.write("src/own.py", "word = 'own'");
    workspace.write("agent.py", AIOHTTP);
    const command = ["env", "PYTHONPATH=src", toolchain("python"), "agent.py", upstream.origin];
    const { recorded, replayed } = await workspace.roundTrip(command, [upstream]);
    expect([replayed.stdout, missing(recorded)]).toEqual([`own ${upstream.requests[0].token}\n`, []]);
    expect((await workspace.show()).command).toEqual(command);
  });

  test("keeps the JavaScript shim beside its own options", async () => {
    for (const [engine, ...change] of [
      [NODE, "NODE_OPTIONS=--require ./own.cjs"],
      [BUN, "-u", "NODE_OPTIONS", "env", "BUN_OPTIONS=--preload=./own.cjs"],
    ]) {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      workspace.write("own.cjs", "globalThis.own = 'own';");
      workspace.write("main.mjs", "console.log(own, Math.random(), await (await fetch(process.argv[2])).text());");
      const { replayed } = await workspace.roundTrip(
        ["env", ...change, engine, "main.mjs", upstream.origin],
        [upstream],
      );
      expect(replayed.stdout).toMatch(new RegExp(`^own \\S+ ${upstream.requests[0].token}\n$`));
    }
  });

  test("doesn't crash Node under its permission model", async () => {
    const command = ["env", "NODE_OPTIONS=--experimental-permission", NODE, "-p", "1"];
    const recorded = succeeded(await new Workspace(runtime).record(command));
    expect(missing(recorded)).toEqual([expect.stringContaining("permission model")]);
  });

  testWith("curl")("trusts us beside the roots that it names", async () => {
    const upstream = await startUpstream({ secure: true });
    const command = ["env", "CURL_CA_BUNDLE=upstream.pem", toolchain("curl"), "-q", "-sS", upstream.origin];
    const { replayed } = await new Workspace(runtime).roundTrip(command, [upstream]);
    expect(replayed.stdout).toBe(upstream.requests[0].token);
  });

  test("with -i gets the empty environment that it asks for", async () => {
    const { stdout } = await new Workspace(runtime).record(["env", "-i", "PYTHONPATH=src", "/usr/bin/env"]);
    expect(stdout).toBe("PYTHONPATH=src\n");
  });
});
