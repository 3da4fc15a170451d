// The files in version-2/ were written when that version was frozen. They are never changed or made again: if a test here
// fails, the change would break instances that users have.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { contentsOf, copyOf, framesIn } from "./fixtures.ts";

const FOLDER = join(import.meta.dirname, "version-2");
const CONTENTS = {
  databases: ["46befd32da10eeaf", 14, "63de641503542b03"],
  request: ["331944474bf09d5f", 3, "d92cba3170875351"],
  tools: ["5960d8ae4d69c4ec", 6, "a76a044d1d5010b0"],
};
const NAMES = Object.keys(CONTENTS);
const pathOf = (name) => join(FOLDER, `${name}.instance`);

test("they hold every kind of frame that version 1 lacks, and every protocol", () => {
  const frames = NAMES.flatMap((name) => [...framesIn(pathOf(name))]);
  const distinct = (field) => [...new Set(frames.flatMap((frame) => frame[field] ?? []))].sort();
  const added = "change changes-end effect entry git-change git-object open repository source tree variable";
  expect(distinct("kind")).toEqual(expect.arrayContaining(added.split(" ")));
  expect(distinct("protocol")).toEqual(["command", "connection", "mcp", "postgres", "redis"]);
  expect(distinct("requires")).toEqual(["command", "scope", "workspace"]);
});

test.each(NAMES)("%s.instance opens whole", async (name) => {
  expect(await contentsOf(pathOf(name))).toEqual(CONTENTS[name]);
});

describeRuntimes("instances of format version 2", (runtime) => {
  test("are listed, and show what they changed", async () => {
    const workspace = copyOf(FOLDER, runtime);
    const { runs } = JSON.parse(succeeded(await workspace.run(["ls", "--json", "--sort", "name"])).stdout);
    expect(runs).toMatchObject([
      { calls: 14 },
      { scope: { name: "GET /1841" }, failed: true },
      { labels: { task: "1841" } },
    ]);
    expect(succeeded(await workspace.run(["show", "--files", "tools.instance"])).stdout).toMatch(/^-none\n\+note /m);
  });

  testWith(
    "unshare",
    "python3",
    "git",
  )("replay, with no server, tool or repository", async () => {
    const workspace = copyOf(FOLDER, runtime);
    const commands = { databases: ["node", "databases.mjs"], request: ["node", "server.mjs"], tools: [] };
    for (const [name, command] of Object.entries(commands)) {
      const report = await workspace.report(command, { file: `${name}.instance`, wrap: withoutNetwork });
      expect({ name, divergences: report.divergences, code: report.code }).toEqual({ name, divergences: [], code: 0 });
    }
  });
});
