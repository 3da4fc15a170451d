import { expect } from "bun:test";
import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Running } from "../support/running.ts";
import { describeRuntimes, NODE, type Runtime } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { ENGINES, ONE_CLI } from "./javascript-servers.ts";

/** It answers differently every time, by counting its runs. */
const toolScript = (count: string) => `#!/bin/sh
echo >>${count}
echo "run $(wc -l <${count}) in \${PWD##*/}:" "$@"
case $1 in
  read) cat ;;
  env) echo "colour $COLOUR proxy $https_proxy roots $SSL_CERT_FILE options $NODE_OPTIONS" ;;
  fail) echo it failed >&2; exit 3 ;;
  die) kill -TERM $$ ;;
esac
`;
const TOOLS = ["tool", "late", "locked", "headless"].flatMap((name) => ["--tool", name]);
const TIMEOUT_MS = 180_000;

const program = (name: string) => join(import.meta.dirname, "programs/commands", name);

/** The program must see the same without us, while recorded, and on replay when each command has changed its state. */
async function expectUnnoticed(runtime: Runtime, command: string[], leastCalls: number) {
  const workspace = new Workspace(runtime);
  const install = (name: string, script: string, mode = 0o755) =>
    chmodSync(workspace.write(`bin/${name}`, script), mode);
  for (const folder of ["bin", "sub"]) mkdirSync(workspace.path(folder));
  install("tool", toolScript(workspace.path("count")));
  install("locked", "#!/bin/sh\n", 0o644);
  install("headless", "true\n");
  const env = {
    PATH: `${workspace.path("bin")}:/usr/bin:/bin`,
    HOME: workspace.path("tmp"),
    DENO_NO_UPDATE_CHECK: "1",
  };

  const bare = succeeded(await new Running(command, { cwd: workspace.folder, env }).finished).stdout;
  expect(bare).toContain("run 3 in");
  for (const name of ["count", "tracebacks"]) rmSync(workspace.path(name));
  expect(succeeded(await workspace.record(command, { flags: TOOLS, env })).stdout).toBe(bare);
  expect((await workspace.show()).calls.length).toBeGreaterThanOrEqual(leastCalls);
  const tracebacks = String(workspace.read("tracebacks"));

  for (const name of ["bin/tool", "tracebacks"]) rmSync(workspace.path(name));
  for (const name of ["late", "locked", "headless"]) install(name, "#!/bin/sh\necho it ran for real\n");
  mkdirSync(workspace.path("later"));
  expect(succeeded(await workspace.replay([], { env })).stdout).toBe(bare);
  // An agent may show these to its model.
  expect(String(workspace.read("tracebacks"))).toBe(tracebacks);
}

describeRuntimes(
  "A program can't tell that its commands are kept, and a replay runs none",
  (runtime) => {
    const python = (name: "python" | "python3.9", part: string) => [toolchain(name), program("every_way.py"), part];
    testWith("python", "bash")(
      "Python's standard library",
      () => expectUnnoticed(runtime, python("python", "standard library"), 30),
      TIMEOUT_MS,
    );
    testWith("python3.9", "bash")(
      extended("that of Python 3.9"),
      () => expectUnnoticed(runtime, python("python3.9", "standard library"), 30),
      TIMEOUT_MS,
    );
    testWith("python")(
      "uvloop and anyio",
      () => expectUnnoticed(runtime, python("python", "libraries"), 4),
      TIMEOUT_MS,
    );
    testWith()("a command in a script, or in what a shell is fed, doesn't run either", async () => {
      const workspace = new Workspace(runtime);
      const install = (script: string) => chmodSync(workspace.write("release.sh", `#!/bin/sh\n${script}\n`), 0o755);
      install("touch from-script; echo one");
      const program = workspace.write(
        "agent.cjs",
        `const { execFileSync } = require("node:child_process");
        console.log(String(execFileSync("./release.sh")), String(execFileSync("sh", { input: "touch from-input" })));`,
      );
      const { stderr } = succeeded(await workspace.record([NODE, program], { flags: ["--tool", "touch"] }));
      expect(stderr).toContain("./release.sh is kept whole, because a script in it runs touch");
      const touched = ["from-script", "from-input"].map((name) => workspace.path(name));
      for (const path of touched) rmSync(path);
      expect((await workspace.report()).matched).toBe(true);
      install("touch from-script; echo two");
      expect((await workspace.report()).divergences[0].changes).toMatchObject([{ path: "script" }]);
      expect(touched.filter(existsSync)).toEqual([]);
    });
    for (const { label, command, needs } of ENGINES) {
      testWith("bash", ...needs)(
        label,
        () => expectUnnoticed(runtime, [...command(), program("every-way.mjs")], 18),
        TIMEOUT_MS,
      );
    }
  },
  ONE_CLI,
);
