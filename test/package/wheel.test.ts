import { afterAll, expect, test } from "bun:test";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import type { Variables } from "../support/environment.ts";
import { lazily } from "../support/lazily.ts";
import { describeWith, ROOT, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";
import { expectWholeProduct } from "./agent.ts";
import { freshClone, INSTALL_MS, runIn } from "./installing.ts";

/** pip trusts a wheel's RECORD without checking it. */
const CHECK_RECORD = `import base64, csv, hashlib, sys, zipfile
wheel = zipfile.ZipFile(sys.argv[1])
[record] = [name for name in wheel.namelist() if name.endswith(".dist-info/RECORD")]
def row(name):
    content = wheel.read(name)
    return [name, "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("="), str(len(content))]
expected = [[name, "", ""] if name == record else row(name) for name in wheel.namelist()]
assert sorted(csv.reader(wheel.read(record).decode().splitlines())) == sorted(expected)
`;

const MARKED_TEST = `import codeinstances, pytest, random, urllib.request
@pytest.mark.instance
def test_ask():
    question = str(random.random())
    print(question, urllib.request.urlopen("ORIGIN/ask", question.encode()).read().decode(), codeinstances.__file__)
`;

const TYPED = `import codeinstances
with codeinstances.run("job-17"):
    codeinstances.run(17)  # type: ignore[arg-type]
`;

/** A new virtual environment with the wheel in it. The clone that built the wheel is gone, and its dist/ with it. */
const installed = lazily(async () => {
  const [clone, folder] = [await freshClone(), temporaryFolder()];
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
  await runIn(clone, ["npm", "run", "package", "--", "host"]);
  const built = readdirSync(join(clone, "build")).sort();
  const wheel = join(
    folder,
    built.find((name) => name.endsWith(".whl")),
  );
  cpSync(join(clone, "build", basename(wheel)), wheel);
  rmSync(clone, { recursive: true });

  const [venv, tools] = [join(folder, "my venv"), join(folder, "tools")];
  mkdirSync(tools);
  for (const name of ["sh", "cat", "date", "git", "ip", "unshare", "setpriv"])
    symlinkSync(Bun.which(name), join(tools, name));
  const [python, PATH] = [join(venv, "bin/python"), `${venv}/bin:${tools}`];
  // No index is asked, so pytest comes from the Python beneath it.
  await runIn(folder, [toolchain("pytest"), "-m", "venv", "--system-site-packages", venv]);
  await runIn(folder, [python, "-m", "pip", "--isolated", "install", "--no-index", wheel], { PATH });
  return { built, wheel, venv, python, PATH };
});

/** Its `env` has no Node on the PATH, and a cache of its own. */
async function user(more: Variables = {}) {
  const { venv, PATH } = await installed();
  const workspace = new Workspace({ name: "executable", command: [join(venv, "bin/codeinstances")] });
  const cache = temporaryFolder();
  const env = { PATH, HOME: undefined, XDG_CACHE_HOME: cache, ...more };
  /** Records a Python program, and gives the folder from which its shim was loaded. */
  async function shimFolder(file = FILE) {
    const command = ["python", "-c", "import sitecustomize; print(sitecustomize.__file__, end='')"];
    return dirname(succeeded(await workspace.record(command, { env, file })).stdout);
  }
  return { workspace, env, cache, shimFolder };
}

const slowTest = (title: string, body: () => Promise<unknown>) => test(title, body, INSTALL_MS);

describeWith(
  "git",
  "python3",
  "pytest",
  "mypy",
  "unshare",
)("the wheel", () => {
  afterAll(cleanUp);

  slowTest("is built beside the tarball and the executable, with a true RECORD and its notices", async () => {
    const { built, wheel, venv, python } = await installed();
    expect(built.join(" ")).toMatch(
      /^THIRD-PARTY-NOTICES.txt codeinstances codeinstances-[\d.]+-py3-none-manylinux\S+\.whl codeinstances-[\d.]+\.tgz$/,
    );
    await runIn(venv, [python, "-c", CHECK_RECORD, wheel]);
    const [notices] = new Bun.Glob("lib/*/site-packages/*.dist-info/licenses/THIRD-PARTY-NOTICES.txt").scanSync(venv);
    expect(readFileSync(join(venv, notices), "utf8")).toMatch(/^msgpackr \d.*JavaScriptCore.*LGPL/ms);
  });

  slowTest("has a typed package that runs without a recorder", async () => {
    const [{ python }, folder] = [await installed(), temporaryFolder()];
    writeFileSync(join(folder, "typed.py"), TYPED);
    await runIn(folder, [toolchain("mypy"), "--strict", "--python-executable", python, "typed.py"]);
    const job = "import codeinstances\nwith codeinstances.run('job'): print('ran')";
    expect((await runIn(folder, [python, "-c", job])).stdout).toBe("ran\n");
  });

  slowTest("records, replays and views a run with no Node", async () => {
    const { workspace, env } = await user();
    expect(JSON.stringify(await expectWholeProduct(workspace, env))).toMatch(/\bbun \d/);
  });

  slowTest("gives pytest its plugin, which records and replays a test with no Node", async () => {
    // Not even the environment's own folder is on the PATH.
    const [{ venv, python }, { workspace, env }] = [await installed(), await user({ PATH: temporaryFolder() })];
    const upstream = await startUpstream();
    workspace.write("test_agent.py", MARKED_TEST.replace("ORIGIN", upstream.origin));
    const pytest = new Workspace({ name: "pytest", command: [python, "-m", "pytest", "-qs"] }, workspace.folder);
    expect(await pytest.run([], { env })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("--instance-mode"),
    });
    succeeded(await pytest.run(["--instance-mode", "record"], { env }));
    await upstream.stop();
    const [{ body, token }] = upstream.requests;
    expect(succeeded(await pytest.run([], { env })).stdout).toContain(`${body} ${token} ${venv}/`);
  });

  slowTest("tests a run with a kept command and a workspace, isolated and under the gate", async () => {
    const { workspace, env } = await user();
    mkdirSync(workspace.path("project"));
    const agent =
      "import subprocess as s; now = s.check_output(['date', '+%N']); print(now); open('now', 'xb').write(now)";
    workspace.write("project/agent.py", agent);
    const cwd = workspace.path("project");
    const words = ["-o", `../${FILE}`, "--tool", "date", "--workspace", ".", "--", "python", "agent.py"];
    succeeded(await workspace.run(["record", ...words], { env, cwd }));
    // Installed since, so the copy of the workspace hides it.
    const executable = workspace.path("project/bin/codeinstances");
    cpSync(workspace.runtime.command[0], executable);
    const inProject = new Workspace({ name: "executable", command: [executable] }, workspace.folder);
    const { stdout } = succeeded(await inProject.run(["test", "--json", "--isolate", `../${FILE}`], { env, cwd }));
    expect(JSON.parse(stdout)).toMatchObject({
      isolated: true,
      gated: true,
      tests: [{ status: "passed", expected: "match", report: { calls: { followed: 1 } } }],
    });
  });

  slowTest("reads none of Bun's settings, and leaves them to the program as they were", async () => {
    const theirs = { BUN_OPTIONS: "--preload=./preload.js", BUN_BE_BUN: "1" };
    const { workspace, env } = await user(theirs);
    workspace.write("preload.js", 'console.log("preloaded"); process.exit(9);');
    workspace.write("bunfig.toml", 'preload = ["./preload.js"]');
    workspace.write(".env", "FROM_FILE=1");
    const script = 'import os, subprocess; subprocess.run(["sh", "-c", "echo $BUN_OPTIONS $BUN_BE_BUN $FROM_FILE"])';
    const flags = ["--tool", "sh"];
    const { stdout } = succeeded(await workspace.record(["python", "-c", script], { env, flags }));
    expect(stdout).toBe("--preload=./preload.js 1\n");
    succeeded(await workspace.replay([], { env, flags: ["--isolate"] }));
    const plain = await workspace.record(["sh", "-c", "export -p"], { env: { ...env, BUN_BE_BUN: undefined } });
    expect(plain.stdout).not.toMatch(/FROM_FILE|BE_BUN|NODE_ENV/);
  });

  slowTest("unpacks its files when several start at once, for all to read, and mends them later", async () => {
    const { cache, shimFolder } = await user();
    const [folder, ...others] = await Promise.all([1, 2, 3, 4].map((n) => shimFolder(`${n}.instance`)));
    expect(folder).toStartWith(`${cache}/codeinstances-files/`);
    expect(others).toEqual([folder, folder, folder]);
    const files = join(cache, "codeinstances-files");
    const modes = readdirSync(files, { recursive: true }).map((name) => statSync(join(files, name)).mode & 0o066);
    expect(new Set(modes)).toEqual(new Set([0o044]));

    writeFileSync(join(folder, "sitecustomize.py"), "raise SystemExit(9)");
    rmSync(join(folder, "codeinstances_shim/network"), { recursive: true });
    expect(await shimFolder()).toBe(folder);
    expect(readdirSync(join(folder, "codeinstances_shim"))).toContain("network");
  });

  slowTest("unpacks nothing where others could change it, and needs no home", async () => {
    const { workspace, env, cache, shimFolder } = await user();
    const inTemporary = workspace.path(`tmp/codeinstances-files-${process.geteuid()}`);
    chmodSync(cache, 0o777);
    expect(await shimFolder()).toStartWith(`${inTemporary}/`);
    expect(readdirSync(cache)).toEqual([]);

    env.XDG_CACHE_HOME = workspace.path("upstream.pem/cache");
    const elsewhere = temporaryFolder();
    rmSync(inTemporary, { recursive: true });
    symlinkSync(elsewhere, inTemporary);
    expect(await shimFolder()).toMatch(/\/tmp\/codeinstances-[0-9a-f]+\/shims\/python$/);
    expect(readdirSync(elsewhere)).toEqual([]);
  });
});
