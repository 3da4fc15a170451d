import { expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("a recorded interpreter that isn't here", (runtime) => {
  test("gives way to the one on the PATH, with one note, unless the user names it", async () => {
    const workspace = new Workspace(runtime);
    const answers = ["good", "bad"];
    const upstream = await startUpstream({ routes: { "*": (request) => request.reply(answers.shift()) } });
    mkdirSync(workspace.path("image"));
    symlinkSync(NODE, workspace.path("image/node"));
    const agent = `process.exitCode = Number((await (await fetch("${upstream.origin}/")).text()) === "bad");`;
    const command = [workspace.path("image/node"), workspace.write("agent.mjs", agent)];
    succeeded(await workspace.record(command, { file: "good.instance" }));
    await workspace.record(command, { file: "bad.instance" });
    await upstream.stop();
    rmSync(workspace.path("image"), { recursive: true });

    for (const line of [
      "replay good.instance",
      "fork good.instance --at 2 -o forked.instance",
      "test good.instance",
      "shrink --pass good.instance bad.instance",
    ]) {
      const { stdout, stderr } = succeeded(await workspace.run(line.split(" ")));
      const notes = (stdout + stderr).match(/the recorded \S+image\/node isn't here, so \S+ from the PATH runs/g);
      expect(notes, line).toHaveLength(1);
    }
    const refused = await workspace.replay(command, { file: "good.instance" });
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("file not found") });
  });
});
