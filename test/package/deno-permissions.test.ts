import { afterAll, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { BUNDLE, DENO } from "../support/runtimes.ts";
import { describeWith, ROOT } from "../support/toolchains.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";
import { expectWholeProduct } from "./agent.ts";

const TO_READ = ["--allow-read", "--allow-env"];
const TO_RUN = [...TO_READ, "--allow-write", "--allow-net", "--allow-run", "--allow-sys=uid,gid,statfs"];

function withFlags(flags: string[], { folder = undefined, entry = join(ROOT, "cli.ts") } = {}) {
  return new Workspace({ name: "deno", command: [DENO, "run", ...flags, entry] }, folder);
}

function refusal(flags: string[]) {
  const stderr = `codeinstances: this command needs more permissions: add ${flags.join(" ")} to deno run\n`;
  return { code: 2, signal: null, stdout: "", stderr };
}

describeWith("python3")("Deno's permissions", () => {
  afterAll(cleanUp);

  test("the documented ones are enough", async () => {
    expect(readFileSync(join(ROOT, "docs/install.md"), "utf8")).toContain(TO_RUN.join(" "));
    const workspace = withFlags(TO_RUN);
    await expectWholeProduct(workspace);

    const reader = withFlags(TO_READ, workspace);
    expect(succeeded(await reader.run(["show", FILE])).stdout).toContain("/ask");
    const { code, stderr } = await reader.run(["view", FILE, "-o", "other.html"]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^codeinstances: .*--allow-write.*\n$/)]);

    const writer = withFlags([...TO_READ, "--allow-write"], workspace);
    const opened = await writer.run(["view", FILE], { env: { BROWSER: "true" } });
    expect(opened.stderr).toMatch(/^codeinstances: opening a browser .* add --allow-run to deno run\n$/);
  });

  for (const missing of TO_RUN) {
    test(`without ${missing}, record names it and starts nothing`, async () => {
      const workspace = withFlags(TO_RUN.filter((flag) => flag !== missing));
      expect(await workspace.record(["touch", "started"])).toEqual(refusal([missing]));
      expect([FILE, "started"].filter((name) => existsSync(workspace.path(name)))).toEqual([]);
    });
  }

  test("all that are missing are named at once, by the bundle too", async () => {
    expect(await withFlags([]).replay()).toEqual(refusal(TO_RUN));
    expect(await withFlags([], { entry: BUNDLE }).run(["show", FILE])).toEqual(refusal(TO_READ));
  });

  test("a grant for some hosts counts as missing, since the others would be recorded as down", async () => {
    const flags = TO_RUN.map((flag) => (flag === "--allow-net" ? "--allow-net=127.0.0.1" : flag));
    expect(await withFlags(flags).record(["true"])).toEqual(refusal(["--allow-net"]));
  });

  test("what needs /proc says so", async () => {
    const workspace = withFlags(TO_RUN);
    expect(succeeded(await workspace.record(["true"])).stderr).toContain(
      "note: Deno opens /proc only with --allow-all",
    );
    const { code, stderr } = await workspace.replay([], { flags: ["--isolate"] });
    expect(code).toBe(2);
    expect(stderr).toEndWith("can't isolate the program: Deno opens /proc only with --allow-all\n");
  });

  test("the library rejects with the same advice", async () => {
    const workspace = withFlags(TO_READ, { entry: "embedder.mjs" });
    workspace.write(
      "embedder.mjs",
      `import { record } from ${JSON.stringify(join(BUNDLE, "../mod.js"))};
      await record({ command: ["true"], output: "run.instance" }).catch((error) => console.log(error.code, error.message));`,
    );
    expect((await workspace.run([])).stdout).toMatch(
      /^usage .* add --allow-write --allow-net --allow-run --allow-sys=/,
    );
  });
});
