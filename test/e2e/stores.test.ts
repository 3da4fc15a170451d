import { afterAll, expect, test } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { list, push } from "../../mod.ts";
import { runtime } from "../../src/runtime/runtime.ts";
import { folderObjects } from "../../src/store/folder-objects.ts";
import { stageCatalog } from "../../src/store/stage.ts";
import { Store } from "../../src/store/store.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { makeRun } from "../support/made-runs.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { Workspace } from "../support/workspace.ts";

afterAll(cleanUp);

const NOON = Date.UTC(2026, 2, 1, 12);
const makeEcho = (folder, name, startedAt = NOON) =>
  makeRun(folder, name, { startedAt, output: [Buffer.from(`${name}\n`)] });

test("shards that start at different times miss no file of their common period", async () => {
  const workspace = new Workspace(RUNTIMES[0]);
  for (const [index, name] of ["a", "b", "c"].entries())
    await makeEcho(workspace.path("runs"), name, NOON + index * 1000);
  const tested = [];
  for (const index of [1, 2]) {
    const since = new Date(NOON + (index - 1) * 1000).toJSON();
    const { stdout } = await workspace.run(["test", "runs", "--shard", `${index}/2`, "--since", since, "--json"]);
    tested.push(JSON.parse(stdout).tests.map(({ file }) => file));
  }
  expect(tested).toEqual([["runs/a.instance", "runs/c.instance"], ["runs/b.instance"]]);
}, 60_000);

test("a catalog that is copied for an isolated job lists nothing past the period", async () => {
  const folder = temporaryFolder();
  for (const [index, name] of ["a", "b"].entries()) await makeEcho(join(folder, "runs"), name, NOON + index);
  await push(join(folder, "runs"), { store: join(folder, "store") });
  const store = new Store(
    "s3://bucket",
    folderObjects(runtime.files, await runtime.storeFiles(), join(folder, "store")),
  );
  await stageCatalog(runtime, store, folder, { until: NOON + 1 });
  expect((await list(join(folder, "bucket"))).runs).toMatchObject([{ command: ["echo", "a"] }]);
});

test("the command that pushes later works, where the store is a folder that holds other runs", async () => {
  const workspace = new Workspace(RUNTIMES[0]);
  await makeEcho(workspace.path("team"), "other");
  mkdirSync(workspace.path("home"));
  const options = { env: { HOME: workspace.path("home") } };
  const inTheWay = workspace.write("team/by-id", "");
  const { code, stderr } = await workspace.run(["record", "--push", "team", "--", "sh", "-c", "exit 3"], options);
  expect(code).toBe(3);
  runtime.files.remove(inTheWay);
  await workspace.run(/to push later: codeinstances (.*)/.exec(stderr)[1].split(" "), options);
  expect((await list(workspace.path("team"))).runs).toMatchObject([{ ending: { code: 3 } }]);
  expect((await workspace.run(["push", "run.instance", "missing.instance.age"], options)).code).toBe(2);
  expect(existsSync(workspace.path("missing.instance.age"))).toBe(false);
}, 60_000);

test("the command that shows a diverged run's calls finds the run", async () => {
  const workspace = new Workspace(RUNTIMES[0]);
  const fixture = join(import.meta.dirname, "../format/version-1/imported.instance");
  const [{ id }] = (await push(fixture, { store: workspace.path("team") })).runs;
  const options = { env: { HOME: workspace.folder } };
  const { stderr } = await workspace.run(["replay", id.slice(7, 19), "--store", "team", "--", "true"], options);
  const shown = await workspace.run(/codeinstances (show .*)/.exec(stderr)[1].split(" "), options);
  expect(shown).toMatchObject({ code: 0, stdout: expect.stringContaining(id) });
}, 60_000);
