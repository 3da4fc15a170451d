import { afterAll, expect, test } from "bun:test";
import { readFileSync, renameSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { BUNDLE, NODE } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";

afterAll(cleanUp);

const ROUNDS = Number(process.env.CODEINSTANCES_TEST_AGENT_ROUNDS ?? 3);

const node = async (args, env = {}) =>
  succeeded(
    await new Running([NODE, ...args], { cwd: ROOT, patience: 120_000, env: { TMPDIR: temporaryFolder(), ...env } })
      .finished,
  );

/** Blanks what differs from run to run: ids, dates, durations, ports, and the padding that follows from them. */
const steady = (text) =>
  text
    .replace(/(?<![0-9a-z])[0-9a-f]{8}\b/g, "ID")
    .replace(/T\d{6}(-.*-)[0-9a-f]{4}\./g, "TIME$1ID.")
    .replace(/\d{4}-\d\d-\d\d( [\d:]+)?/g, "DATE")
    .replace(/[\d.]+ m?s\b/g, "TIME")
    .replace(/TIME; .*isolated.*\)/g, "TIME)")
    .replace(/127\.0\.0\.1:\d+/g, "HOST")
    .replace(/ +/g, " ")
    .replace(/\n+/g, "\n");

/** The commands of a terminal session, each with its output. */
const steps = (session) =>
  steady(session)
    .split(/^\$ /m)
    .slice(1)
    .map((step) => step.trim());

/** Each step in the page's console blocks was run, in that order, and printed that. A line `…` stands for any lines. */
function expectTakenFrom(session, page) {
  const blocks = readFileSync(join(ROOT, page), "utf8").match(/(?<=^```console\n).*?(?=^```)/gms);
  let rest = steps(session);
  for (const shown of steps(blocks.join(""))) {
    const pattern = new RegExp(
      `^${shown
        .split(/\n ?…$/m)
        .map(RegExp.escape)
        .join("(?:\\n.*)*")}$`,
    );
    const found = rest.findIndex((step) => pattern.test(step));
    expect(found, `${page} shows\n${shown}\n\nbut what follows is\n${rest.join("\n\n")}`).not.toBe(-1);
    rest = rest.slice(found + 1);
  }
}

testWith("python3", "git")("the overnight batch prints what the walk-through and the README show", async () => {
  const PATH = dirname(toolchain("python3")) + delimiter + process.env.PATH;
  const { stdout } = await node(["examples/overnight/run.mjs", BUNDLE], { PATH });
  const session = stdout.replace(/^The agent and its runs are in .*/m, "");
  expectTakenFrom(session, "docs/walkthrough.md");
  expectTakenFrom(session, "README.md");
  const answers = stdout.match(/^I checked: Emma.*/gm);
  expect(answers).toEqual([answers[0], answers[0]]);
});

testWith("git")("the coding agent prints what its README shows, and replays though its bug is fixed", async () => {
  const { stdout } = await node(["examples/coding-agent/run.mjs", BUNDLE]);
  const session = stdout.replace(/^The agent, the repository and the run are in .*/m, "");
  expectTakenFrom(session, "examples/coding-agent/README.md");
  const answers = stdout.match(/^agent: The test passes.*/gm);
  expect(answers).toEqual([answers[0], answers[0]]);
});

testWith("postgres", "redis", "unshare")(
  extended(
    "the support agent prints what its README shows, and matches again and again with its databases and tools gone",
  ),
  async () => {
    const PATH = [dirname(toolchain("postgres")), dirname(toolchain("redis")), process.env.PATH].join(delimiter);
    const { stdout } = await node(["examples/support-agent/run.mjs", BUNDLE], { PATH });
    const [session, folder] = stdout.trimEnd().split("The agent and the run are in ");
    expectTakenFrom(session, "examples/support-agent/README.md");
    renameSync(join(folder, "agent.mjs.old"), join(folder, "agent.mjs"));
    for (let round = 0; round < ROUNDS; round++) {
      const replay = new Running([NODE, BUNDLE, "replay", "run.instance"], { cwd: folder });
      expect(succeeded(await replay.finished).stdout).toEndWith(`${stdout.match(/^agent: .*/m)[0]}\n`);
    }
  },
  120_000 + ROUNDS * 10_000,
);

test("the node:test file replays its instance, and catches a changed prompt", async () => {
  const { stdout } = await node(["--test", "--test-reporter=tap", "examples/node-test/agent.test.mjs"]);
  expect(stdout).toContain("# pass 2\n# fail 0\n");
});

testWith("servers")(
  "the FastAPI service prints what its README shows, from failed request to passing test",
  async () => {
    const PATH = dirname(toolchain("servers")) + delimiter + process.env.PATH;
    const { stdout } = await node(["examples/fastapi-service/run.mjs", BUNDLE], { PATH });
    expectTakenFrom(stdout.replace(/^The service and its test are in .*/m, ""), "examples/fastapi-service/README.md");
  },
  120_000,
);

test("the embedding example reads and replays the call that it recorded", async () => {
  const { stdout } = await node(["examples/embedding/embed.mjs"]);
  expect(stdout).toMatch(/^live: (Hello\..*)\ncall 1: POST https:.*, 200, 52 tokens\nreplayed: \1\nmatched: true\n$/);
});
