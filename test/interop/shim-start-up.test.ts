import { expect } from "bun:test";
import { chmodSync, mkdirSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { TEST_HOST } from "../support/authority.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { ENGINES, ONE_CLI, program, RESOLVE } from "./javascript-servers.ts";

describeRuntimes(
  "What the shims put off or cache",
  (runtime) => {
    for (const { label, command, needs } of ENGINES.slice(0, 2)) {
      testWith(...needs)(`${label}: an empty program loads no network or crypto module`, async () => {
        const workspace = new Workspace(runtime);
        const text = "const loaded = JSON.stringify(process.moduleLoadList);\nconsole.log(loaded);";
        const [loaded] = said(await workspace.record([...command(), workspace.write("main.cjs", text)]));
        expect(loaded).toContain("NativeModule fs");
        expect(loaded.filter((entry) => /^NativeModule (net|tls|dns|crypto|child_process)$/.test(entry))).toEqual([]);
      });

      testWith("unshare", ...needs)(`${label}: a module is hooked whichever way it first loads`, async () => {
        const workspace = new Workspace(runtime);
        const agent = [...command(), program("first-loads.cjs"), TEST_HOST];
        const recorded = succeeded(await workspace.record(agent, { flags: RESOLVE, wrap: withoutNetwork }));
        expect(recorded.stderr).not.toContain("could not");
        const seen = { lookup: "127.0.0.1", connect: "ECONNREFUSED", isChildInRun: true, ids: expect.any(Array) };
        expect(said(recorded)).toEqual(Array(6).fill(seen));
        expect(succeeded(await workspace.replay([], { wrap: withoutNetwork })).stdout).toBe(recorded.stdout);
      });
    }

    for (const version of ["python", "python3.9"] as const) {
      const command = () => [toolchain(version), "-c", "import time; print(time.time())"];

      testWith(version)(`${version}: bytecode is cached, and a damaged file is made again`, async () => {
        const workspace = new Workspace(runtime);
        const env = { XDG_CACHE_HOME: workspace.path("cache"), PYTHONDONTWRITEBYTECODE: "1" };
        const recorded = succeeded(await workspace.record(command(), { env }));
        const folder = workspace.path("cache/codeinstances/python");
        const [damaged, whole] = readdirSync(folder).map((name) => join(folder, name));
        const [{ size }, { ino }] = [statSync(damaged), statSync(whole)];
        truncateSync(damaged, size >> 1);
        expect(succeeded(await workspace.replay([], { env })).stdout).toBe(recorded.stdout);
        expect(statSync(damaged).size).toBeGreaterThan(size >> 1);
        expect(statSync(whole).ino).toBe(ino);
      });

      testWith(version)(`${version}: a cache that others can write to isn't used`, async () => {
        const workspace = new Workspace(runtime);
        const folder = workspace.path("cache/codeinstances/python");
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        chmodSync(folder, 0o777);
        const env = { XDG_CACHE_HOME: workspace.path("cache"), PYTHONDONTWRITEBYTECODE: "1" };
        await workspace.roundTrip(command(), [], { env });
        expect(readdirSync(folder)).toEqual([]);
      });
    }
  },
  ONE_CLI,
);
