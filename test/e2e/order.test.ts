import { expect, test } from "bun:test";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, Workspace } from "../support/workspace.ts";

describeRuntimes("the order of calls", (runtime) => {
  const race = lazily(async () => {
    const workspace = new Workspace(runtime);
    const overtaken = Promise.withResolvers<void>();
    const upstream = await startUpstream({
      routes: {
        "/tortoise": (request) => overtaken.promise.then(() => Bun.sleep(150)).then(() => request.reply()),
        "/hare": (request) => request.reply().then(overtaken.resolve),
      },
    });
    // The tortoise starts well ahead, so it wins unless it is held back.
    const program = workspace.program(async ({ call, say, sleep }, origin) => {
      const enter = (name: string) => call(`${origin}/${name}`).then(() => say(name));
      await Promise.all([enter("tortoise"), sleep(100).then(() => enter("hare"))]);
    }, upstream.origin);
    const { replayed } = await workspace.roundTrip(program, [upstream]);
    const inTurn = (...names: string[]) =>
      workspace.program(
        async ({ call }, urls) => {
          for (const url of urls) await call(url);
        },
        names.map((name) => `${upstream.origin}/${name}`),
      );
    return { workspace, replayed, inTurn };
  });

  test("a race has the same winner", async () => {
    expect(said((await race()).replayed)).toEqual(["hare", "tortoise"]);
  });

  test("code that no longer overlaps its calls doesn't deadlock, and passes --strict in the recorded order", async () => {
    const { workspace, inTurn } = await race();
    const report = await workspace.report(inTurn("tortoise", "hare"), { flags: ["--ignore-output", "--strict"] });
    expect(report).toMatchObject({ code: 0, matched: true, calls: { recorded: 2, followed: 2 } });
  });

  test("another request order passes, except under --strict", async () => {
    const { workspace, inTurn } = await race();
    const swapped = inTurn("hare", "tortoise");
    expect(await workspace.report(swapped, { flags: ["--ignore-output"] })).toMatchObject({ code: 0, kinds: [] });
    const strict = await workspace.report(swapped, { flags: ["--ignore-output", "--strict"] });
    expect(strict).toMatchObject({ code: 1, matched: false, kinds: expect.arrayContaining(["out-of-order"]) });
  });
});
