import { expect } from "bun:test";
import { record, replay } from "../../mod.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { testWithBuild } from "../support/toolchains.ts";
import { Project } from "./project.ts";

testWithBuild("the library keeps a workspace, tells its progress and replays in a copy", async () => {
  const project = new Project(RUNTIMES[0], { "a.txt": "a\n", "b.txt": "b\n" });
  const phases = new Set();
  const options = { env: cleanEnvironment(), onProgress: ({ phase }) => phases.add(phase) };
  const command = ["sh", "-c", "cat a.txt; echo more >> a.txt"];
  await record({ ...options, command, cwd: project.folder, workspace: [project.folder], output: project.file });
  const keepWorkspace = project.cli.path("kept");
  expect(await replay(project.file, { ...options, keepWorkspace })).toMatchObject({ matched: true });
  expect([project.sh("cat a.txt"), project.sh("cat a.txt", keepWorkspace)]).toEqual(["a\nmore\n", "a\nmore\n"]);
  expect([...phases]).toEqual(expect.arrayContaining(["keeping", "restoring"]));
});
