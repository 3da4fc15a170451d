import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { describeRuntimes } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";
import { withFileSizeLimit, withoutPrivileges, withSmallDisk } from "../support/wrappers.ts";
import { expectNoLeftovers } from "./support/leftovers.ts";
import { draw, sized } from "./support/settings.ts";

const MB = 1024 * 1024;

describeRuntimes(extended("the disk"), (runtime) => {
  async function outgrow(workspace: Workspace, options) {
    const upstream = await startUpstream({
      routes: { "/big": (request) => request.reply(randomBytes(2 * MB).toString("latin1")) },
    });
    const program = workspace.program(async ({ call, say }, origin) => {
      for (const path of ["/before", "/big", "/after"]) say((await call(origin + path)).body.length);
    }, upstream.origin);
    const recorded = succeeded(await workspace.record(program, { flags: ["-q"], ...options }));
    expect(said(recorded)).toEqual([36, 2 * MB, 36]);
    expect(recorded.stderr).toContain("not kept: calls 2 to 3");
    const { complete, calls } = await workspace.show(options.file);
    expect([complete, calls[0].response.body]).toEqual([false, upstream.requests[0].token]);
    await expectNoLeftovers(workspace);
    return recorded;
  }

  test("past a file size limit, the program carries on and stderr says so", async () => {
    await outgrow(new Workspace(runtime), { wrap: withFileSizeLimit(MB) });
  });

  for (let round = 1; round <= sized(1, 4); round++) {
    testWith("unshare")(
      `that fills under both the file and TMPDIR doesn't stop the program, round ${round}`,
      async () => {
        const workspace = new Workspace(runtime);
        const wrap = withSmallDisk(workspace.path("disk"), MB + draw(MB, "disk", runtime.name, round));
        const env = { TMPDIR: workspace.path("disk") };
        expect((await outgrow(workspace, { wrap, env, file: `disk/${FILE}` })).stderr).toContain("no space left");
        expect(readdirSync(workspace.path("disk"))).toEqual([FILE]);
      },
    );
  }

  testWith("unshare")("that fills under TMPDIR alone costs only values, and stderr says so", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const program = workspace.program(async ({ call, fs, say }, origin) => {
      const filler = `${process.env.TMPDIR}/filler`;
      await fs.promises.writeFile(filler, Buffer.alloc(4 << 20)).catch(({ code }) => say(code));
      for (let count = 0; count < 2000; count++) crypto.randomUUID();
      say((await call(origin)).status);
      fs.rmSync(filler);
      crypto.randomUUID();
    }, upstream.origin);
    const recorded = succeeded(await workspace.record(program, { wrap: withSmallDisk(workspace.path("tmp"), 2 * MB) }));
    expect(said(recorded)).toEqual(["ENOSPC", 200]);
    expect(recorded.stderr).toMatch(/warning.*values/);
    expect(await workspace.show()).toMatchObject({ complete: true, calls: [{ response: { status: 200 } }] });
    await expectNoLeftovers(workspace);
  });

  testWith("unshare")("that can't take the run is named before the program starts", async () => {
    const workspace = new Workspace(runtime);
    workspace.write(FILE, "last night's run");
    mkdirSync(workspace.path("locked"));
    chmodSync(workspace.path("locked"), 0o555);
    const cases = [
      [{ wrap: withoutPrivileges, file: "locked/run.instance" }, /locked\/run.instance: permission denied/],
      [{ wrap: withoutPrivileges, env: { TMPDIR: workspace.path("locked") } }, /permission denied.*TMPDIR/],
      [{ wrap: withSmallDisk(workspace.path("tmp"), 4096) }, /no space left.*TMPDIR/],
    ] as const;
    for (const [options, cause] of cases) {
      const { code, stdout, stderr } = await workspace.record(["echo", "ran"], options);
      expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(cause) });
      expect(workspace.read().toString()).toBe("last night's run");
      await expectNoLeftovers(workspace);
    }
  });

  test("may lose its temporary files in mid-run", async () => {
    const workspace = new Workspace(runtime);
    const recorded = await workspace.record(["sh", "-c", 'rm -r "$TMPDIR"/codeinstances-*; exit 7']);
    expect(recorded.code, recorded.stderr).toBe(7);
    expect(await workspace.show()).toMatchObject({ complete: true, result: { exit_code: 7 } });
  });

  test("holds the run of each recorder that was given the same output, where that recorder says", async () => {
    const workspace = new Workspace(runtime);
    const names = Array.from({ length: sized(2, 8) }, (_, index) => `recorder ${index}`);
    const recordings = names.map((name) =>
      workspace.startRecording(["sh", "-c", 'echo "$0"; read end', name], { stdin: true }),
    );
    for (const recording of recordings) await recording.printed("recorder");
    for (const recording of recordings) recording.type("\n");
    for (const [index, recording] of recordings.entries()) {
      const file = /recorded 0 calls in (\S+)/.exec(succeeded(await recording.finished).stderr)[1];
      expect(await workspace.show(file)).toMatchObject({ complete: true, result: { stdout: `${names[index]}\n` } });
    }
    expect(readdirSync(workspace.folder).filter((name) => name.endsWith(".instance"))).toHaveLength(names.length);
    await expectNoLeftovers(workspace);
  });
});
