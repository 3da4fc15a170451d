// The instances in programs/values/first-release/ were written by the first release, and are never made again.
import { expect } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const FOLDER = join(import.meta.dirname, "programs/values/first-release");
const WAYS = {
  python: (isInstalled: boolean) => ({
    command: [toolchain("python"), "-m", "agent"],
    env: { PYTHONPATH: isInstalled ? "site-packages" : "checkout" },
  }),
  javascript: (isInstalled: boolean) => ({
    command: [NODE, isInstalled ? "node_modules/agent/main.mjs" : "checkout/package/main.mjs"],
    env: {},
  }),
};

describeRuntimes(
  "values that the first release kept",
  (runtime) => {
    for (const [language, way] of Object.entries(WAYS)) {
      testWith("python")(`${language}: they come back in queues and installed packages, and from a fork`, async () => {
        const workspace = new Workspace(runtime);
        cpSync(FOLDER, workspace.path("checkout"), { recursive: true });
        cpSync(join(FOLDER, "agent"), workspace.path("site-packages/agent"), { recursive: true });
        cpSync(join(FOLDER, "package"), workspace.path("node_modules/agent"), { recursive: true });
        const replay = async (file: string, isInstalled: boolean) => {
          const { command, env } = way(isInstalled);
          return succeeded(await workspace.replay(command, { file, env })).stdout;
        };
        await replay(`checkout/${language}-installed.instance`, true);
        await replay(`checkout/${language}-installed.instance`, false);
        const file = `checkout/${language}-checkout.instance`;
        const printed = await replay(file, false);

        const { command, env } = way(false);
        succeeded(
          await workspace.run(["fork", file, "--at", "divergence", "-o", "fork.instance", "--", ...command], { env }),
        );
        expect(await replay("fork.instance", false)).toBe(printed);
      });
    }
  },
  RUNTIMES.slice(0, 1),
);
