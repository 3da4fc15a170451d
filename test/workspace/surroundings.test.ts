import { expect, test } from "bun:test";
import { join } from "node:path";
import { describeRuntimes } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { toolchain } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";
import { withoutMounts } from "../support/wrappers.ts";
import { Project } from "./project.ts";

describeRuntimes(extended("what is around a workspace"), (runtime) => {
  test("a link that leads out of it is named, and a replay doesn't write through it", async () => {
    const project = new Project(runtime, { "../shared/log": "", "../single": "" });
    project.sh(`ln -s ../shared data; ln -s ${project.top}/code/single one`);
    const { stderr } = await project.record("echo x >> data/log; echo x >> one");
    expect(stderr).toMatch(/links lead out of the workspace.*: data, one/);
    const before = project.state();
    succeeded(await project.replay());
    expect((await project.replay({ wrap: withoutMounts })).stderr).toContain("Permission denied");
    expect(project.state()).toBe(before);
  });

  test("a folder that was reached through a link has that name again, even once the link has gone", async () => {
    const project = new Project(runtime, { "sub/a": "a\n" }).commit();
    project.sh("ln -s code/project link", project.top);
    const cwd = join(project.top, "link/sub");
    const { stdout } = await project.record('pwd; cat "$PWD/a"; echo b >> "$PWD/a"', { cwd, env: { PWD: cwd } });
    expect(stdout).toBe(`${cwd}\na\n`);
    succeeded(await project.replay({ env: { PWD: project.folder } }));
    project.sh("rm link", project.top);
    succeeded(await project.replay({ env: { PWD: project.folder } }));
  });

  test("an unsorted listing has its recorded order, on a file system that goes by age", async () => {
    const project = new Project(runtime);
    const mounts = `mount -t tmpfs none ${project.top} && cd ${project.top} && mkdir p tmp && cd p && touch m z a q && mkdir d`;
    const run = `export TMPDIR=${project.top}/tmp; "$@" record --workspace . -o ../r.instance -- ls -U && "$@" replay ../r.instance`;
    const wrap = (command) => [toolchain("unshare"), "-rm", "sh", "-c", `${mounts} || exit; ${run}`, "sh", ...command];
    expect(succeeded(await project.run([], { wrap })).stdout).toMatch(/^(m\nz\na\nq\nd\n){2}$|^(d\nq\na\nz\nm\n){2}$/);
  });

  test("the instance is kept though the program removes the folder that it was in", async () => {
    const project = new Project(runtime, { a: "a\n" }).commit();
    await project.record("rm -rf .git; echo done", { file: "fix.instance" });
    expect(succeeded(await project.replay({ file: "fix.instance" })).stdout).toBe("done\n");
  });

  test("a change in an ignored folder is named, and git sees an edit that keeps a file's size", async () => {
    const project = new Project(runtime, { ".gitignore": "data/\n", "data/s.db": "", a: "1\n" }).commit();
    const { stdout, stderr } = await project.record("echo x >> data/s.db; echo 2 > a; git status --short");
    expect([stdout, stderr]).toEqual([" M a\n", expect.stringMatching(/changed files that git ignores.*: data\n/)]);
    succeeded(await project.replay());
  });

  test("a folder for the result that can't be made is refused at once", async () => {
    const project = new Project(runtime, { a: "" });
    await project.record("echo ran");
    expect(await project.replay({ flags: ["--keep-workspace", join(project.folder, "a/b/c")] })).toMatchObject({
      code: 2,
      stdout: "",
    });
  });
});
