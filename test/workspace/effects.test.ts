import { expect } from "bun:test";
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runtime as ownRuntime } from "../../src/runtime/runtime.ts";
import { withRun } from "../../src/store/open-run.ts";
import { ENGINES, ONE_CLI } from "../interop/javascript-servers.ts";
import { temporaryFolder } from "../support/cleanup.ts";
import { describeRuntimes, NODE, type Runtime } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";
import { Project } from "./project.ts";

const PRELUDE = `
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs, { writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
const tool = (script, options) => execFileSync("tool", [script], { encoding: "utf8", ...options });
const real = (script) => console.log(execSync(script, { encoding: "utf8" }));
`;

/** A project whose agent is kept outside it, with a command `tool` that runs a line and is gone on replay. */
function agentIn(runtime: Runtime, files: Record<string, string>, engine = [NODE]) {
  const project = new Project(runtime, files);
  const bin = temporaryFolder();
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: project.cli.path("tmp"), DENO_NO_UPDATE_CHECK: "1" };
  const write = (source: string) => [...engine, project.cli.write("agent.mjs", PRELUDE + source)];
  async function record(command: string[], { file = project.file, variables = {} } = {}) {
    await Bun.write(join(bin, "tool"), '#!/bin/sh\nexec sh -ec "$1"\n');
    chmodSync(join(bin, "tool"), 0o755);
    const flags = ["--workspace", ".", "--tool", "tool"];
    const recorded = await project.record(command, { flags, file, env: { ...env, ...variables } });
    rmSync(join(bin, "tool"));
    return recorded;
  }
  const filesOf = async (seq: number, file = project.file) =>
    ((await project.cli.show(file)).calls[seq - 1].files ?? []).map(({ change, path }) => `${change} ${path}`);
  return { project, env, write, record, filesOf };
}

const LISTING = "find . -name .git -prune -o -printf '%p %y %m %l\\n' | sort; cat *.txt";

describeRuntimes("What a kept command changed in the workspace", (runtime) => {
  testWith("git")("changes again on replay and in a fork, git's state too, and only in the copy", async () => {
    const { project, env, write, record, filesOf } = agentIn(runtime, {
      "edited.txt": "old\n",
      "gone.txt": "gone\n",
      "run.sh": "true\n",
      "folder/inner": "inner\n",
      "becomes-folder": "",
      ".gitignore": "built\n",
    });
    project.commit();
    const edits = `date +%N >>edited.txt; rm -r gone.txt folder becomes-folder; chmod 750 run.sh; ln -s edited.txt link
      mkdir -p built/deep becomes-folder empty; date +%N >built/deep/out; echo file >folder`;
    const { stdout } = await record(
      write(`
      const held = fs.openSync("edited.txt", "r");
      tool(${JSON.stringify(edits)});
      console.log(fs.readFileSync(held, "utf8"), fs.readFileSync("built/deep/out", "utf8"));
      real(${JSON.stringify(LISTING)});
      tool("git add -A; git commit -qm $(date +%N); git gc -q; git tag -am tagged v1");
      tool("date +%N", { stdio: ["ignore", fs.openSync("redirected.txt", "a"), "ignore"] });
      real("git status --short; git show v1; git fsck --no-dangling 2>&1; cat redirected.txt");`),
    );
    expect(stdout).toContain("tagged");
    expect(await filesOf(1)).toEqual(
      expect.arrayContaining(["changed edited.txt", "deleted gone.txt", "changed run.sh", "added link"]),
    );
    expect(await filesOf(3)).toEqual([]);
    const shown = succeeded(await project.run(["show", "--call", "2", project.file])).stdout;
    expect(shown).toMatch(/changed {2}\.git\/index\n[\s\S]*added +\d+ git objects/);

    const state = project.state();
    const replayed = succeeded(await project.replay({ env }));
    expect([replayed.stdout, replayed.stderr.includes("note")]).toEqual([stdout, false]);
    const fork = project.cli.path("fork.instance");
    const forked = succeeded(await project.run(["fork", project.file, "--at", "4", "-o", fork], { env }));
    expect(forked.stdout).toBe(stdout);
    expect(succeeded(await project.replay({ env, file: fork })).stdout).toBe(stdout);
    expect(project.state()).toBe(state);
  });
});

describeRuntimes(
  "A kept command's files",
  (runtime) => {
    testWith("git")("don't hide that today's program gave the command another file", async () => {
      const { project, env, write, record } = agentIn(runtime, { "code.py": "" });
      project.commit();
      const agent = (text: string) => write(`writeFileSync("code.py", "${text}"); tool("echo formatted >code.py");`);
      await record(agent("x = 1"));
      expect((await project.report({ env })).matched).toBe(true);
      agent("x = 2");
      expect((await project.report({ env })).divergences).toMatchObject([
        { message: "code.py differs at line 1 before call 1 changes it", recorded: "x = 1", actual: "x = 2" },
      ]);
    });

    /** The command runs until its input ends, and the program writes meanwhile. */
    const overlapping = (writes: string) => `
      const child = spawn("tool", ["echo started; cat; date +%N >theirs"]);
      await once(child.stdout, "data");
      ${writes}
      child.stdin.end();
      await once(child, "close");`;

    for (const { name, label, command, needs } of ENGINES) {
      testWith(...needs)(`don't include what the program wrote meanwhile, on ${label}`, async () => {
        const { project, env, write, record, filesOf } = agentIn(runtime, { moved: "", "old/file": "" }, command());
        const native = { Bun: 'await Bun.write("c", "c");', Deno: 'await Deno.writeTextFile("c", "c");' }[name];
        const writes = `writeFileSync("a", "a"); await writeFile("b", "b"); ${native ?? ""} fs.writeSync(log, "line");
          fs.renameSync("moved", "here"); fs.rmSync("old", { recursive: true });`;
        const opening = 'const log = fs.openSync("log", "a");';
        await record(write(opening + overlapping(writes)));
        expect(await filesOf(1)).toEqual(["added theirs"]);
        expect((await project.report({ env })).matched).toBe(true);
        write(opening + overlapping(writes.replace('writeFileSync("a", "a");', "")));
        expect((await project.report({ env })).divergences).toMatchObject([{ message: "a is missing at the end" }]);
      });
    }

    testWith("python3")("nor what a Python program wrote", async () => {
      const { project, env, record, filesOf } = agentIn(runtime, { moved: "", "old/file": "" });
      const source = `
import os, pathlib, shutil, sqlite3, subprocess
child = subprocess.Popen(["tool", "echo started; cat; date +%N >theirs"], stdin=-1, stdout=-1)
child.stdout.readline()
pathlib.Path("a").write_text("a"); os.replace("moved", "here"); shutil.rmtree("old"); os.makedirs("new/folder")
database = sqlite3.connect("data.db"); database.execute("create table t (a)"); database.close()
child.communicate()
print(open("theirs").read())`;
      await record([toolchain("python3"), project.cli.write("agent.py", source)]);
      expect(await filesOf(1)).toEqual(["added theirs"]);
      expect((await project.report({ env })).matched).toBe(true);
    });

    testWith()("leave alone what a command that isn't kept wrote meanwhile, or say that they didn't", async () => {
      const { project, env, write, record } = agentIn(runtime, {});
      await record(write(overlapping('real("echo same >other");')));
      write(overlapping('real("echo changed >other");'));
      expect((await project.report({ env })).divergences).toMatchObject([{ message: "other differs at line 1" }]);
      write(overlapping('real("true");'));
      expect((await project.report({ env })).notes.join()).toMatch(/isn't kept ran beside it: other/);
    });

    testWith()("change as a shell answers, and when commands overlap", async () => {
      const { project, env, write, record } = agentIn(runtime, {});
      const { stdout } = await record(
        write(`
        const shell = spawn("tool", ["sh"]);
        for (const name of ["one", "two"]) {
          shell.stdin.write("date +%N >file; echo done\\n");
          await once(shell.stdout, "data");
          console.log(fs.readFileSync("file", "utf8"));
          await Promise.all(["a", "b", "c"].map((own) => once(spawn("tool", ["date +%N >" + own + name]), "close")));
          for (const own of ["a", "b", "c"]) console.log(fs.readFileSync(own + name, "utf8"));
        }
        shell.stdin.end();`),
      );
      expect(succeeded(await project.replay({ env })).stdout).toBe(stdout);
    });

    testWith()("appear for a program that waits for them while the command runs", async () => {
      const { project, env, write, record } = agentIn(runtime, {});
      const { stdout } = await record(
        write(`
        const server = spawn("tool", ["date +%N >draft; mv draft ready; cat"]);
        while (!fs.existsSync("ready")) await new Promise(setImmediate);
        console.log(fs.readFileSync("ready", "utf8"));
        server.stdin.end();`),
      );
      expect(succeeded(await project.replay({ env, flags: ["--timeout", "1m"] })).stdout).toBe(stdout);
    });

    testWith("git")("leave a tracked file with a placeholder clean when they change git's index", async () => {
      const variables = { SERVICE_TOKEN: "tok-5f2b9c1e7a3d4086b1c2" };
      const { project, env, write, record, filesOf } = agentIn(runtime, { settings: variables.SERVICE_TOKEN });
      project.commit().sh("touch -d 2020-01-01 settings; git status");
      const agent = write('tool("echo >new; git add new"); tool("touch new; git status"); real("git status --short");');
      expect((await record(agent, { variables })).stdout).toBe("A  new\n\n");
      expect(await filesOf(2)).toEqual([]);
      expect((await project.report({ env })).divergences).toEqual([]);
    });

    testWith("git")("hold no credential, in a file or in a commit", async () => {
      const { project, env, write, record } = agentIn(runtime, { README: "" });
      project.commit();
      const [token, password, login] = ["tok-5f2b9c1e7a3d4086b1c2", "pw-81c07d5e2f9a4b36", "login-3e9d71b05c8a"];
      // The line is in a file outside the workspace, so that only the files can let these out.
      const script = project.cli.write(
        "secrets.sh",
        `echo $SERVICE_TOKEN >notes; echo DB_PASSWORD=${password} >.env; echo ${login} >.netrc
        mkdir node_modules; echo installed >node_modules/file; git add -A -- . ':!node_modules'; git commit -qm all`,
      );
      const agent = write(`tool("sh ${script}"); real("git show HEAD:notes HEAD:.env; cat notes .env");`);
      const { stderr } = await record(agent, { variables: { SERVICE_TOKEN: token } });
      expect(stderr).toContain("so a replay won't: .netrc, node_modules");
      const kept = await withRun(ownRuntime, project.file, ({ events }) =>
        events.flatMap((event) => (event.kind === "effect" ? [String(Buffer.from(event.bytes.read()))] : [])),
      );
      expect(kept.filter((text) => text.startsWith("DB_PASSWORD="))).toHaveLength(2);
      for (const secret of [token, password, login, "installed"]) expect(kept.join()).not.toContain(secret);
      const report = await project.report({ env });
      expect([report.matched, report.notes.join()]).toEqual([true, expect.stringContaining(".netrc, node_modules")]);
    });

    testWith()("go with the command's answer when a run is shrunk", async () => {
      const { project, env, write, record } = agentIn(runtime, {});
      const agent = write(`
        tool("date +%N");
        tool("echo $STATE >state");
        if (fs.readFileSync("state", "utf8") !== "good\\n") console.log("broken");`);
      const good = project.cli.path("good.instance");
      await record(agent, { file: good, variables: { STATE: "good" } });
      project.sh("rm state");
      await record(agent, { variables: { STATE: "bad" } });
      const output = project.cli.path("small.instance");
      const shrunk = await project.run(
        ["shrink", "--pass", good, project.file, "--match", "broken", "-o", output, "--json"],
        {
          env,
        },
      );
      expect(JSON.parse(succeeded(shrunk).stdout).causes).toMatchObject([
        { seq: 2, changes: [{ path: "file state" }] },
      ]);
      expect(succeeded(await project.replay({ env, file: output })).stdout).toBe("broken\n");
    });
  },
  ONE_CLI,
);
