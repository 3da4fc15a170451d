import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { disk as realDisk } from "../../src/runtime/disk.ts";
import { files } from "../../src/runtime/files.ts";
import { findGitChanges } from "../../src/workspace/git/git-changes.ts";
import { newRepositoryAt, readGitState } from "../../src/workspace/git/state.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { succeeded } from "../support/workspace.ts";
import { Project } from "./project.ts";

/** A commit's id then differs from the recorded one, as it does on any real replay. */
const LATER = { env: { GIT_COMMITTER_DATE: "2027-01-01T00:00:00Z", GIT_AUTHOR_NAME: "Another" } };
const COMMIT = "echo b > f; git commit -qam fix";

const repository = (runtime) => new Project(runtime, { f: "a\n", g: "g\n" }).commit();

describeRuntimes("git's state after a replay", (runtime) => {
  test("diverges where the commits, refs, index or settings aren't the recorded ones", async () => {
    const project = repository(runtime);
    await project.record(`${COMMIT}; git branch -f done`);
    const replays = {
      "echo b > f": "new commit 1",
      "echo b > f; git commit -qam other; git branch done": "says: other",
      "echo x > f; git commit -qam fix; echo b > f; git add f; git branch done": "has f as blob",
      "git commit -qm fix --allow-empty; echo b > f; git add f; git branch done": "new commit 1 has f",
      [COMMIT]: "refs/heads/done",
      [`${COMMIT}; git checkout -qb done`]: "HEAD is at refs/heads/done",
      [`${COMMIT}; git branch done; git rm -q --cached g`]: "the index drops g",
      [`${COMMIT}; git branch done; git config pull.rebase true`]: "adds: [pull]",
    };
    const checks = Object.entries(replays).map(async ([script, told]) => {
      const { code, stderr } = await project.replay(LATER, ["sh", "-c", script]);
      expect([script, code, stderr]).toEqual([
        script,
        1,
        expect.stringMatching(/what the run did to \.git\S* differs/),
      ]);
      expect(stderr).toContain(told);
    });
    await Promise.all(checks);
  });

  test("matches where the same work gave other ids, a credential's placeholder among it", async () => {
    const project = repository(runtime);
    const key = `sk-proj-${randomBytes(24).toString("hex")}`;
    const script = `${COMMIT}; git revert --no-edit HEAD >/dev/null; git tag -am "$A_API_KEY" v1; echo "$A_API_KEY" > k; git add k
      git commit -qm key; echo s > g; git stash -q; git checkout -q --detach; git gc -q
      git init -q made; cd made; echo n > n; git add n; git commit -qm first`;
    await project.record(script, { env: { A_API_KEY: key } });
    expect(project.cli.read().includes(key)).toBe(false);
    succeeded(await project.replay(LATER));
    const dropped = await project.replay(LATER, ["sh", "-c", script.replace(/; git commit -qm first/, "")]);
    expect([dropped.code, dropped.stderr]).toEqual([
      1,
      expect.stringContaining("what the run did to made/.git differs"),
    ]);
  });

  test("is warned of where git can't read the new commits", async () => {
    const project = repository(runtime);
    const script = `${COMMIT}; rm -f .git/objects/$(git rev-parse HEAD: | sed 's|..|&/|')`;
    const warning = /the new commits in \S+ can't be read, so what they hold isn't compared/;
    expect((await project.record(script)).stderr).toMatch(warning);
    expect((await project.replay(LATER)).stderr).toMatch(warning);
  });

  test("still has its refs compared where git isn't installed", async () => {
    const disk = { ...realDisk, git: () => Promise.reject(new Error("git isn't installed")) };
    const tools = { disk, files, onWarning() {} };
    async function linesAfter(script) {
      const project = repository(runtime);
      const place = newRepositoryAt(disk, `${project.folder}/.git`);
      const atStart = readGitState(disk, place);
      project.sh(script);
      const [{ bytes }] = await findGitChanges(tools, project.folder, { ...place, atStart });
      return Buffer.from(bytes).toString();
    }
    const lines = await linesAfter(`${COMMIT}; git branch done`);
    expect(await linesAfter(`${COMMIT} --date 2027-01-01T00:00:00Z; git branch done`)).toBe(lines);
    expect(await linesAfter(`${COMMIT}; git branch other`)).not.toBe(lines);
  });

  test("is part of a diff", async () => {
    const [one, same, other] = [repository(runtime), repository(runtime), repository(runtime)];
    await Promise.all([one.record(COMMIT), same.record(COMMIT, LATER), other.record("echo b > f")]);
    succeeded(await one.run(["diff", one.file, same.file]));
    const { code, stdout } = await one.run(["diff", one.file, other.file]);
    expect([code, stdout]).toEqual([1, expect.stringContaining("new commit 1 says: fix")]);
  });
});
