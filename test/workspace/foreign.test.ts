import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { encodeFrame } from "../../src/format/frame.ts";
import { HEADER } from "../../src/format/header.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { withoutMounts } from "../support/wrappers.ts";
import { Project } from "./project.ts";

const entry = (path, type, text = "", more = {}) => ({
  time: 0,
  tree: 1,
  path,
  type,
  mode: 0o755,
  modified: 0,
  size: 0,
  bytes: Buffer.from(text),
  ...more,
  kind: "entry",
});

/** An unfinished instance, written without the checks that our own writer makes. */
function craft(project, path, frames) {
  const start = {
    time: 0,
    tool: "x",
    requires: ["workspace"],
    startedAt: 0,
    command: ["true"],
    directory: path,
    env: {},
    terminals: [],
    kind: "start",
  };
  const tree = { time: 0, path, role: "project", named: [""], kind: "tree" };
  writeFileSync(
    project.file,
    Buffer.concat([HEADER, ...[start, tree, entry("", "folder"), ...frames].map((frame) => encodeFrame(frame))]),
  );
}

describeRuntimes("a workspace from someone else", (runtime) => {
  test("writes nothing outside its copy, and over nothing", async () => {
    const project = new Project(runtime, { "mine.txt": "mine\n" });
    const [free, victim] = [`${project.top}/free`, project.folder];
    const repository = (gitFolder) => [
      {
        time: 0,
        path: free,
        index: `${gitFolder}/mine.txt`,
        gitFolder,
        hash: "sha1",
        excludes: "",
        kind: "repository",
      },
      { time: 0, id: createHash("sha1").digest("hex"), type: "blob", bytes: Buffer.from("x"), kind: "git-object" },
    ];
    const attempts = [
      [entry("../code/project/new", "file")],
      [entry(`${victim}/new`, "file")],
      [entry("link", "link", victim), entry("link/new", "file")],
      [entry("link", "link", victim), entry("link/inner", "folder")],
      repository(victim),
      [entry(".git", "link", victim), ...repository(`${free}/.git`)],
      [{ time: 0, path: `${free}/../code`, role: "project", named: [], kind: "tree" }],
    ];
    const files = () => project.sh("find code -printf '%p %m %T@\\n'; ls -A", project.top);
    const before = files();
    for (const [index, frames] of attempts.entries()) {
      craft(project, free, frames);
      const { code, stderr } = await project.replay({
        cwd: project.cli.folder,
        wrap: index % 2 ? withoutMounts : undefined,
      });
      expect([code, stderr]).toEqual([2, expect.stringMatching(/damaged|can't be restored|can't create/)]);
    }
    // A path that is taken, and one that a shell would read when it starts.
    for (const path of [victim, `${project.top}/.profile.d`]) {
      craft(project, path, [entry("mine.txt", "file", "theirs"), entry("hard", "file", "", { sameAs: "mine.txt" })]);
      const { stderr } = await project.replay({ cwd: project.cli.folder, wrap: withoutMounts });
      expect(stderr).toContain("paths will differ");
    }
    expect(files()).toBe(before);
  });
});
