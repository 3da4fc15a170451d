import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { Running } from "../support/running.ts";
import { BUN, describeRuntimes } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

/** The arguments, and what the message must name. */
const MISTAKES = [
  ["recrod", "recrod"],
  ["record -o a.instance", "command"],
  ["record -o a.instance --colour -- true", "colour"],
  ["record -o a.instance --timeout soon -- true", "soon"],
  ["record -o a.instance --resolve nowhere -- true", "nowhere"],
  ["record -o a.instance --upstream-ca absent.pem -- true", "absent.pem"],
  ["record -o a.instance -- no-such-program", "no-such-program"],
  ["record -o notes.txt/a.instance -- true", "notes.txt"],
  ["replay absent.instance", "absent.instance"],
  ["replay notes.txt", "notes.txt"],
  ["show tmp", "tmp"],
  ["verify absent.instance", "absent.instance"],
];

describeRuntimes("the command line", (runtime) => {
  test("prints its version", async () => {
    expect(succeeded(await new Workspace(runtime).run(["version"])).stdout).toContain(version);
  });

  test("takes long flags with one dash, keeps values as text, and makes the output's folder", async () => {
    const workspace = new Workspace(runtime);
    const command = ["--", "sh", "-c", 'echo "$AGENT_MODE"'];
    for (const file of ["runs/task-1841.instance", "007"]) {
      const args = ["record", "-o", file, "-env", "AGENT_MODE", "-upstream-ca", "upstream.pem", ...command];
      expect(succeeded(await workspace.run(args, { env: { AGENT_MODE: "careful" } })).stdout).toBe("careful\n");
      expect(existsSync(workspace.path(file))).toBe(true);
    }
    expect(succeeded(await workspace.run(["replay", "007", "-strict", ...command])).stdout).toBe("careful\n");
  });

  for (const [args, cause] of MISTAKES) {
    test(`${args}: exits 2 with one line that names ${cause}`, async () => {
      const workspace = new Workspace(runtime);
      workspace.write("notes.txt", "These are not the bytes of a recording.\n");
      const { code, stdout, stderr } = await workspace.run(args.split(" "));
      expect(stderr.split("\n")).toEqual([expect.stringContaining(cause), ""]);
      expect([code, stdout]).toEqual([2, ""]);
    });
  }

  if (runtime.name === "bun") {
    test("runs from the checkout", async () => {
      expect(succeeded(await new Running([BUN, join(ROOT, "cli.ts"), "version"]).finished).stdout).toContain(version);
    });
  }
});
