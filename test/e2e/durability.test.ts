import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("nothing is lost", (runtime) => {
  test("after kill -9, every finished call can be shown and replayed", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ secure: true });
    const program = workspace.program(async ({ call, forever, say }, origin) => {
      for (const step of [1, 2, 3]) say((await call(`${origin}/step/${step}`)).body);
      say("idle");
      if (process.env.LINGER) await forever();
    }, upstream.origin);
    const recording = workspace.startRecording(program, { env: { LINGER: "1" } });
    await recording.printed("idle");
    recording.kill("SIGKILL");
    await recording.finished;
    await upstream.stop();

    const tokens = upstream.requests.map(({ token }) => token);
    const { complete, calls } = await workspace.show();
    expect([complete, calls.map(({ response }) => response.body)]).toEqual([false, tokens]);
    const shown = succeeded(await workspace.run(["show", FILE]));
    expect(shown.stdout + shown.stderr).toContain("unfinished");
    const replayed = succeeded(await workspace.replay());
    expect(said(replayed)).toEqual([...tokens, "idle"]);
    expect(replayed.stderr).toContain("unfinished");
    expect((await workspace.run(["verify", FILE])).code).toBe(1);
  });

  test("an existing file is moved aside under a numbered name", async () => {
    const workspace = new Workspace(runtime);
    workspace.write(FILE, "last night's run");
    succeeded(await workspace.record(["echo", "first"]));
    const first = workspace.read().toString("latin1");
    const { stderr } = succeeded(await workspace.record(["echo", "second"]));

    const aside = readdirSync(workspace.folder).filter((name) => /^run.*\d/.test(name));
    const contents = aside.map((name) => workspace.read(name).toString("latin1"));
    expect(contents.toSorted()).toEqual(["last night's run", first].toSorted());
    expect(stderr).toContain(aside[contents.indexOf(first)]);
    expect((await workspace.show()).result.stdout).toBe("second\n");
  });
});
