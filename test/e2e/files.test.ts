import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

const TURNS = 20;
const PROMPT = randomBytes(30_000).toString("base64");
const TITLE_SEQUENCE = "\x1b]0;title\x07\x9b2J";

describeRuntimes("the file", (runtime) => {
  const run = lazily(async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ secure: true });
    const program = workspace.program(
      async ({ call, say }, { origin, prompt, turns }) => {
        let body = prompt;
        for (let turn = 1; turn <= turns; turn++) body += (await call(`${origin}/turn/${turn}`, { body })).body;
        say(body.slice(prompt.length));
      },
      { origin: upstream.origin, prompt: PROMPT, turns: TURNS },
    );
    const recorded = succeeded(await workspace.record(program));
    await upstream.stop();
    return { workspace, upstream, recorded };
  });

  test("stores a repeated prompt once", async () => {
    expect((await run()).workspace.read().length).toBeLessThan(2 * PROMPT.length);
  });

  for (const other of RUNTIMES.filter((candidate) => candidate !== runtime)) {
    test(`replays on ${other.name}`, async () => {
      const { workspace, recorded } = await run();
      expect(succeeded(await new Workspace(other, workspace.folder).replay()).stdout).toBe(recorded.stdout);
    });
  }

  test("is shown with its command and a line for each call", async () => {
    const { workspace, upstream } = await run();
    const { stdout } = succeeded(await workspace.run(["show", FILE]));
    expect(stdout).toContain("program-1.mjs");
    const lines = stdout.split("\n").filter((line) => line.includes("/turn/"));
    expect(lines).toEqual(
      upstream.requests.map(({ path }) => expect.stringMatching(`(?=.*POST)(?=.*\\b200\\b).*${path}\\b`)),
    );
  });

  test("verifies until a byte is changed, added or cut", async () => {
    const { workspace } = await run();
    const bytes = workspace.read();
    const flipped = (at: number) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));
    workspace.write("copy", bytes);
    succeeded(await workspace.run(["verify", FILE, "copy"]));
    const damaged = [
      flipped(bytes.length >> 1),
      flipped(bytes.length - 1),
      Buffer.concat([bytes, Buffer.of(0)]),
      bytes.subarray(0, -1),
    ];
    for (const [index, content] of damaged.entries()) {
      workspace.write(`damaged-${index}`, content);
      const { code, stdout, stderr } = await workspace.run(["verify", `damaged-${index}`, FILE]);
      expect([index, code]).toEqual([index, 1]);
      expect(stdout + stderr).toContain(`damaged-${index}`);
    }
    expect(await workspace.replay([], { file: "damaged-0" })).toMatchObject({ code: 2, stdout: "" });
  });

  test("can't send control sequences to the terminal", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({
      routes: { "*": (request) => request.reply(TITLE_SEQUENCE, ["Content-Type: text/\x9b2J"]) },
    });
    const program = workspace.program(
      async ({ connect }, { origin, sequence }) => {
        const wire = await connect(origin);
        await wire.request("GET", "/\x9b2J");
        await wire.response();
        wire.close();
        console.log(sequence);
      },
      { origin: upstream.origin, sequence: TITLE_SEQUENCE },
    );
    const recorded = succeeded(await workspace.record([...program, TITLE_SEQUENCE]));
    await upstream.stop();
    expect(recorded.stdout).toBe(`${TITLE_SEQUENCE}\n`);
    const reports = [
      await workspace.run(["show", FILE]),
      await workspace.run(["show", "-json", FILE]),
      await workspace.replay(["true"]),
    ];
    expect(reports.map(({ code }) => code)).toEqual([0, 0, 1]);
    const ours = [
      recorded.stderr,
      (await workspace.replay()).stderr,
      ...reports.map(({ stdout, stderr }) => stdout + stderr),
    ];
    for (const text of ours) expect(text).not.toMatch(/[^\P{Cc}\n\t]/u);
  });
});
