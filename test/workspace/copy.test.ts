import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { inContainer } from "../gate/support.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded } from "../support/workspace.ts";
import { withoutMounts, withoutPrivileges } from "../support/wrappers.ts";
import { Project } from "./project.ts";

const LOOK = "pwd; ls -lA . src; git status; git log -p --all; git stash list; git diff; git diff --cached";
const WORK =
  'echo fixed > "$(pwd)/src/calc.txt"; rm notes.txt; echo new > added.txt; git add -A; git commit -qm fix; git log -1';

function busyRepository(runtime) {
  const project = new Project(runtime, { "src/calc.txt": "one\n", "run.sh": "true\n", ".gitignore": "deps/\n*.tmp\n" });
  project.sh("chmod +x run.sh; ln -s src/calc.txt link; ln run.sh same.sh; mkdir empty; ln -s /nowhere broken");
  project.commit().write({ "src/calc.txt": "two\n" }).commit();
  project.sh("git tag -am tag v1; echo stashed > run.sh; git stash -q; echo staged > s.txt; git add s.txt");
  project.write({ "src/calc.txt": "dirty\n", "notes.txt": "untracked\n", "naïve file\n.txt": "odd\n" });
  project.sh("touch -d '2020-02-03 04:05' notes.txt src; chmod 444 s.txt");
  return project;
}

function withManyDependencies(project) {
  project.sh("mkdir -p deps/a deps/b; cd deps/a; seq 1200 | xargs touch; echo installed > ../b/lib");
  return project;
}

describeRuntimes("a workspace's copy", (runtime) => {
  test("looks the same to ls and git, wherever the repository is now, and the user's files never change", async () => {
    const project = busyRepository(runtime);
    const recorded = await project.record(`${LOOK}; ${WORK}`);
    expect(recorded.stdout).toContain("Changes not staged");
    const before = project.state();
    const sideBySide = [
      project.replay(),
      project.replay({ cwd: project.cli.folder }),
      project.replay({ wrap: withoutPrivileges }),
    ];
    const [here, elsewhere, unprivileged] = await Promise.all(sideBySide);
    for (const replayed of [here, elsewhere]) expect(succeeded(replayed).stdout).toBe(recorded.stdout);
    // That user's name is in the listing.
    expect(unprivileged.stdout.replace(/^\S{10} .*\n/gm, "")).toBe(recorded.stdout.replace(/^\S{10} .*\n/gm, ""));
    expect(project.state()).toBe(before);

    rmSync(join(project.top, "code"), { recursive: true });
    expect(succeeded(await project.replay({ cwd: project.cli.folder })).stdout).toBe(recorded.stdout);
    expect(project.sh("ls -A", project.top)).toBe("");
    expect(project.sh("ls -A", project.cli.path("tmp"))).not.toContain("codeinstances-");
  });

  test("has today's ignored files, but not those that the run made, and keeps writes from them", async () => {
    const project = withManyDependencies(
      new Project(runtime, { ".gitignore": "deps/\nbuild/\n*.tmp\n", "build/old": "" }).commit(),
    );
    const script =
      "ls . build; cat deps/b/lib; echo x > made.tmp; rm -r build; echo more >> deps/b/lib; cat deps/b/lib";
    await project.record(script);
    expect(project.cli.read().includes("installed\nmore")).toBe(true);
    project.write({ "deps/b/lib": "upgraded\n", "build/old": "" });
    const before = project.state();
    for (const wrap of [undefined, withoutPrivileges]) {
      const { stdout } = await project.replay({ wrap });
      expect(stdout).toBe(".:\nbuild\ndeps\n\nbuild:\nold\nupgraded\nupgraded\nmore\n");
    }
    expect(project.state()).toBe(before);
    rmSync(join(project.folder, "deps"), { recursive: true });
    expect((await project.report()).notes).toContain("files ignored by git, so not kept, and not on this disk: deps");
  });

  test("diverges on other text in a tracked file, and notes it in an untracked one", async () => {
    const project = new Project(runtime, { "a.txt": "a\n", "b.txt": "b\n" }).commit();
    const script = 'echo "id $ID" >> a.txt; echo "$LOG" > run.log; [ -z "$MORE" ] || rm b.txt';
    await project.record(script, { env: { ID: "1", LOG: "1" } });
    const noted = await project.report({ env: { ID: "1", LOG: "2" } });
    expect(noted).toMatchObject({ code: 0, notes: ["1 untracked or binary file ended up different: run.log"] });
    const kept = project.cli.path("kept");
    const changed = await project.report({ env: { ID: "2", LOG: "1", MORE: "1" }, flags: ["--keep-workspace", kept] });
    expect(changed.code).toBe(1);
    expect(changed.divergences).toMatchObject([
      { kind: "file", path: "a.txt", line: 2, recorded: "id 1", actual: "id 2" },
      { kind: "file", path: "b.txt", problem: "missing" },
    ]);
    expect(project.sh("git status --short", kept)).toBe(" M a.txt\n D b.txt\n?? run.log\n");
    const again = await project.replay({ flags: ["--keep-workspace", kept] });
    expect([again.code, again.stderr]).toEqual([2, expect.stringContaining("isn't an empty folder")]);
    succeeded(await project.replay({ env: { ID: "2", LOG: "1" }, flags: ["--ignore", "/id \\d/"] }));
  });

  test("serves fork and test too, and a fork keeps its own changes", async () => {
    const project = new Project(runtime, { "a.txt": "a\n" }).commit();
    await project.record('cat a.txt; echo "$WORD" >> a.txt', { env: { WORD: "first" } });
    const [before, fork] = [project.state(), project.cli.path("fork.instance")];
    succeeded(await project.run(["fork", project.file, "--at", "1", "-o", fork], { env: { WORD: "second" } }));
    expect(succeeded(await project.run(["show", "--files", fork])).stdout).toEndWith(" a\n+second\n");
    const tested = await project.run(["test", project.file, fork, "--json"], { env: { WORD: "second" } });
    expect(tested.stdout).toContain("a.txt differs at line 2");
    expect(tested.stdout.match(/"status": "\w+"/g)?.sort()).toEqual(['"status": "failed"', '"status": "passed"']);
    expect(project.state()).toBe(before);
  });

  test("doesn't show the program its own instance, which is in place after kill -9 too", async () => {
    const project = new Project(runtime, { "a.txt": "a\n" }).commit();
    const file = join(project.folder, "fix.instance");
    const recorded = await project.record("ls -lA; git status --short", { file: "fix.instance" });
    expect(recorded.stdout).not.toContain("fix.instance");
    succeeded(await project.replay({ file }));
    const args = ["record", "--workspace", ".", "-o", "fix.instance", "--", "sh", "-c", "echo started; read end"];
    const running = project.cli.start(args, { cwd: project.folder, stdin: true });
    await running.printed("started");
    running.kill("SIGKILL");
    await running.finished;
    const killed = join(project.folder, "fix.1.instance");
    while (!existsSync(killed)) await Bun.sleep(10);
    const report = await project.report({ file: killed });
    expect(report.notes).toContain(
      "what the recorded run changed in its workspace is unknown, so files weren't compared",
    );
  });
});

describeRuntimes(extended("a workspace's copy"), (runtime) => {
  test("without a mount namespace: at a free path, in turns, and removed afterwards", async () => {
    const project = busyRepository(runtime);
    const recorded = await project.record(`${LOOK}; ${WORK}`);
    rmSync(join(project.top, "code"), { recursive: true });
    const options = { cwd: project.cli.folder, wrap: withoutMounts };
    for (const replayed of await Promise.all([project.replay(options), project.replay(options)])) {
      expect(succeeded(replayed).stdout).toBe(recorded.stdout);
    }
    expect(project.sh("ls -A", project.top)).toBe("");
  });

  test("without a mount namespace: elsewhere, with the original closed to writes", async () => {
    const project = withManyDependencies(new Project(runtime, { "a.txt": "a\n", ".gitignore": "deps/\n" }).commit());
    await project.record(
      `cat a.txt deps/b/lib; git status --short; echo b >> a.txt; echo c >> ${project.folder}/a.txt; echo d >> deps/b/lib; true`,
    );
    project.write({ "deps/b/lib": "installed\n" });
    const before = project.state();
    const { stdout, stderr, code } = await project.replay({ wrap: withoutMounts });
    expect([code, stdout]).toEqual([1, "a\ninstalled\n"]);
    expect(stderr).toContain("paths will differ");
    expect(stderr.match(/Permission denied/g)).toHaveLength(2);
    expect(project.state()).toBe(before);
  });

  test("with neither a mount namespace nor Landlock: refuses, unless the path is free", async () => {
    const project = new Project(runtime, { "a.txt": "a\n" });
    await project.record(`echo b >> ${project.folder}/a.txt`);
    const [before, wrap] = [project.state(), inContainer("user", "-DNO_LANDLOCK")];
    const { code, stderr } = await project.replay({ wrap });
    expect([code, stderr]).toEqual([
      2,
      expect.stringContaining(`can't keep the program from writing to ${project.folder}`),
    ]);
    expect(project.state()).toBe(before);
    rmSync(project.folder, { recursive: true });
    succeeded(await project.replay({ wrap, cwd: project.top }));
  });

  test("is removed from a free path after kill -9, and a replay that waits for it can be interrupted", async () => {
    const project = new Project(runtime, { "a.txt": "a\n" });
    await project.record('echo started; [ -z "$WAIT" ] || exec cat');
    rmSync(join(project.top, "code"), { recursive: true });
    const start = () =>
      project.cli.start(["replay", "--stdin", project.file], { wrap: withoutMounts, stdin: true, env: { WAIT: "1" } });
    const holder = start();
    await holder.printed("started");
    const waiter = start();
    const copies = () =>
      project.sh("ls -d codeinstances-*/ | grep -v [.]claims", project.cli.path("tmp")).trim().split("\n").length;
    // Besides the lock's, the holder has its copy's folder and its session's.
    while (copies() < 3) await Bun.sleep(10);
    waiter.kill("SIGINT");
    expect(await waiter.finished).toMatchObject({ code: 2, stderr: expect.stringContaining("stopped by SIGINT") });
    holder.kill("SIGKILL");
    while (existsSync(join(project.top, "code"))) await Bun.sleep(10);
    expect(project.sh("ls -A", project.top)).toBe("");
  });

  test("is fresh for each trial of shrink", async () => {
    let answer = "good";
    const upstream = await startUpstream({
      routes: {
        "*": (request) => request.send(`HTTP/1.1 200 OK\r\nContent-Length: ${answer.length}\r\n\r\n${answer}`),
      },
    });
    const project = new Project(runtime, { once: "" });
    const args = [
      "record",
      "--workspace",
      ".",
      "--",
      "sh",
      "-c",
      `rm once || exit 9; curl -s ${upstream.origin}/a | grep good`,
    ];
    const good = project.cli.path("good.instance");
    succeeded(await project.run(args.toSpliced(1, 0, "-o", good)));
    answer = "bad";
    expect((await project.write({ once: "" }).run(args.toSpliced(1, 0, "-o", project.file))).code).toBe(1);
    await upstream.stop();
    const [before, shrunk] = [project.state(), project.cli.path("shrunk.instance")];
    succeeded(await project.run(["shrink", "--pass", good, project.file, "-o", shrunk]));
    succeeded(await project.replay({ file: shrunk }));
    expect(project.state()).toBe(before);
  });

  test("keeps a large repository by commit, and says which it needs", async () => {
    const project = new Project(runtime, { "a.txt": "committed words\n", "b.txt": "b\n", "c.txt": "c\n" }).commit();
    const commit = project.sh("git rev-parse HEAD").trim();
    project.write({ "b.txt": "dirty\n" });
    const flags = ["--workspace", ".", "--workspace-limit", "5KB"];
    const recorded = await project.record("ls -l; git status; git log --stat; cksum a.txt; echo x >> c.txt", { flags });
    expect(project.cli.read().includes("committed words")).toBe(false);
    expect(succeeded(await project.run(["show", "--files", project.file])).stdout).toEndWith(" c\n+x\n");
    project.write({ "a.txt": "later\n" }).commit();
    expect(succeeded(await project.replay()).stdout).toBe(recorded.stdout);
    project.sh("git clone -q code/project clone; rm -r code", project.top);
    expect(succeeded(await project.replay({ cwd: join(project.top, "clone") })).stdout).toBe(recorded.stdout);
    const lost = await project.replay({ cwd: project.cli.folder });
    expect([lost.code, lost.stderr]).toEqual([2, expect.stringContaining(`needs commit ${commit}`)]);
  });

  test.each([
    ["a folder of a repository", "mkdir sub; echo s > sub/s; git add -A; git commit -qm sub", "sub"],
    ["a worktree", "git worktree add -q ../tree", "../tree"],
    [
      "a submodule",
      "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm lib",
      ".",
    ],
    [
      "a packed, shallow clone with another index",
      "git gc -q; git clone -q --depth 1 file://$PWD ../c; git -C ../c update-index --index-version 4",
      "../c",
    ],
    ["SHA-256", "git init -q --object-format=sha256 ../n; cd ../n; echo n > n; git add n; git commit -qm n", "../n"],
    ["no commit yet", "git init -q ../n; cd ../n; echo n > n; git add n", "../n"],
  ])("keeps git's state in %s", async (_, setUp, place) => {
    const project = new Project(runtime, { "a.txt": "a\n" }).commit();
    project.sh(setUp);
    const cwd = join(project.folder, place);
    const script =
      "git status; git log -p; git submodule foreach git log; echo w > w; git add w; git commit -m w; git fsck 2>&1";
    const recorded = await project.record(script, { cwd });
    const before = project.state();
    expect(succeeded(await project.replay({ cwd })).stdout).toBe(recorded.stdout);
    expect(project.state()).toBe(before);
  });

  test("follows a relative path to another folder, from the project file too", async () => {
    const project = new Project(runtime, {
      "docs/a": "a\n",
      state: "1\n",
      "codeinstances.json": '{"workspace": ["docs", "state"]}',
    });
    const script = "cat docs/a state; echo b >> docs/a; echo 2 > new; mv new state; cat state";
    const recorded = await project.record(script, { flags: [] });
    project.sh("cp -a project other", join(project.top, "code"));
    const before = project.state();
    for (const cwd of [project.folder, join(project.top, "code/other")]) {
      for (const wrap of [undefined, withoutMounts])
        expect(succeeded(await project.replay({ cwd, wrap })).stdout).toBe(recorded.stdout);
    }
    expect(project.state()).toBe(before);
  });

  test("refuses what it can't keep, before the program starts", async () => {
    const project = new Project(runtime);
    project.sh("truncate -s 300M huge.bin");
    const causes = {
      nope: "no such file or folder",
      ".": "more than 256 MB to keep, such as huge.bin",
      "/": "whole disk",
    };
    for (const [path, cause] of Object.entries(causes)) {
      const { code, stderr } = await project.run(["record", "--workspace", path, "--", "touch", "ran"]);
      expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    }
    expect(project.sh("ls -A")).toBe("huge.bin\n");
    await project.record("true", { flags: [] });
    expect((await project.replay({ flags: ["--as-recorded"] })).stderr).toContain(
      "needs a recording that was made with a workspace",
    );
  });
});
