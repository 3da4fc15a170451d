import { expect, test } from "bun:test";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { runtime as ownRuntime } from "../../src/runtime/runtime.ts";
import { withRun } from "../../src/store/open-run.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded } from "../support/workspace.ts";
import { Project } from "./project.ts";

const token = () => `x7${randomBytes(18).toString("base64url")}Q`;

/** Every byte of every event, unpacked. */
function everythingIn(file: string) {
  return withRun(ownRuntime, file, ({ events }) =>
    events
      .map(
        (event) => JSON.stringify(event) + ("bytes" in event ? Buffer.from(event.bytes.read()).toString("latin1") : ""),
      )
      .join(),
  );
}

describeRuntimes("credentials in a workspace", (runtime) => {
  test("are in no file, history or setting, and git sees no difference", async () => {
    const [key, old, remote, inJson] = [token(), token(), token(), token()];
    const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }) as string;
    const project = new Project(runtime, {
      "old.env": `OLD_API_KEY=${old}\n`,
      ".gitignore": ".env\n",
      "deploy.pem": pem,
    }).commit();
    project.write({ "settings.json": `{"client_secret": "${inJson}"}\n`, "copy.txt": `uses ${key}\n` });
    project.sh(`git rm -q old.env; git remote add origin https://me:${remote}@example.test/r.git`);
    project
      .commit()
      .write({ ".env": `\ufeffMODE=fast\r\nexport SERVICE_API_KEY="${key}"\r\nDB_PASSWORD=hunter2 # short\r\n` });
    const recorded = await project.record(
      "git status --short; git log --oneline; git show HEAD~:old.env | cut -d= -f1; git commit -qm more --allow-empty",
    );
    expect(recorded.stderr).toContain("private, and so not kept: deploy.pem");
    const kept = await everythingIn(project.file);
    for (const secret of [key, old, remote, inJson, "hunter2", pem.split("\n")[1]]) expect(kept).not.toContain(secret);

    rmSync(project.folder, { recursive: true });
    const result = project.cli.path("result");
    const replayed = await project.replay({ cwd: project.cli.folder, flags: ["--keep-workspace", result] });
    expect(succeeded(replayed).stdout).toBe(recorded.stdout);
    expect(readFileSync(`${result}/.env`, "utf8")).toMatch(
      /^\ufeffMODE=fast\r\nexport SERVICE_API_KEY="REDACTED\w+"\r\nDB_PASSWORD=REDACTED\w+ # short\r\n$/,
    );
  });

  test("aren't kept from a remote's address, a tool's login or a bare repository", async () => {
    const [remote, docker, committed] = [randomBytes(20).toString("hex"), token(), token()];
    const key = Buffer.from(`-----BEGIN PRIVATE KEY-----\n${token()}`).toString("base64");
    const project = new Project(runtime, { "old.env": `A_API_KEY=${committed}\n` }).commit();
    project.sh(`git clone -q --bare . fixture; git remote add origin https://${remote}:x-oauth-basic@example.test/r`);
    project.write({ ".docker/config.json": `{"auth": "${docker}"}`, kubeconfig: `client-key-data: ${key}\n` });
    await project.record("git remote -v");
    const kept = await everythingIn(project.file);
    for (const secret of [remote, docker, committed, key, "fixture/objects/"]) expect(kept).not.toContain(secret);
    succeeded(await project.replay());
  });

  test("go even if only the run shows what they are, and a fork has today's", async () => {
    const [upstream, key] = [await startUpstream(), token()];
    const project = new Project(runtime, { "notes.txt": key }).commit();
    await project.record(
      `curl -s -H "Authorization: Bearer $(cat notes.txt)" ${upstream.origin}/a; cksum < notes.txt >&2`,
    );
    expect(await everythingIn(project.file)).not.toContain(key);
    succeeded(await project.run(["verify", project.file]));
    const fork = project.cli.path("fork.instance");
    const forked = succeeded(await project.run(["fork", project.file, "--at", "1", "-o", fork]));
    expect(forked.stderr).toContain(project.sh("cksum < notes.txt"));
    expect(await everythingIn(fork)).not.toContain(key);
    await upstream.stop();
    succeeded(await project.replay());
  });
});

describeRuntimes(extended("a SQLite database in a workspace"), (runtime) => {
  const python = (code: string) => [
    toolchain("python"),
    "-u",
    "-c",
    `import sqlite3, sys, os\ndb = sqlite3.connect("s.db", timeout=30)\n${code}`,
  ];

  test.each(["wal", "delete"])("is consistent while another process writes it (%s)", async (mode) => {
    const [project, key] = [new Project(runtime), token()];
    const writing = `db.executescript("pragma journal_mode=${mode}; pragma wal_autocheckpoint=50; create table t(n, pad); create table k(v)")
db.execute("insert into k values (?)", [os.environ["MY_API_KEY"]])
db.executemany("insert into t values (0, randomblob(500))", [()] * 400); db.commit(); print("ready")
import time
while True:
    db.execute("update t set n = n + 1"); db.execute("update k set v = v"); db.commit(); time.sleep(0.005)`;
    const env = { MY_API_KEY: key };
    const writer = new Running(python(writing), { cwd: project.folder, env });
    await writer.printed("ready");
    const reading = python(
      'print(db.execute("pragma integrity_check").fetchone(), db.execute("select count(distinct n), count(*) from t").fetchone(), db.execute("select length(v) from k").fetchone())',
    );
    const recorded = await project.record(reading, { flags: ["--workspace", "s.db"], env });
    writer.kill("SIGKILL");
    await writer.finished;
    expect(recorded.stdout).toBe("('ok',) (1, 400) (27,)\n");
    expect(await everythingIn(project.file)).not.toContain(key);
    const before = project.state();
    succeeded(await project.replay());
    expect(project.state()).toBe(before);
  });
});
