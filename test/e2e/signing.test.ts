import { afterAll, describe, expect, test } from "bun:test";
import fs from "node:fs";
import { encodeUtf8 } from "../../src/model/bytes.ts";
import { output, START, write } from "../format/instances.ts";
import { jsonInstance, saved, signatureOn } from "../format/json-instance/fixtures.ts";
import { sshKeygen } from "../format/signatures/fixtures.ts";
import { cleanUp } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

const RUN = Buffer.from(await write([START, output(encodeUtf8("one"))]));
const OTHER = Buffer.from(await write([START, output(encodeUtf8("two"))]));
const ID = RUN.toString("latin1", RUN.length - 71);

/** With a run, a key, and a trust file for that key. */
async function prepared(runtime = RUNTIMES[0]) {
  const workspace = new Workspace(runtime);
  const cli = (line, options?) => workspace.run(line.split(" "), options);
  workspace.write(FILE, RUN);
  workspace.write("allowed", succeeded(await cli("keygen --name ci@example.com key")).stdout);
  const verified = async (line) => JSON.parse((await cli(`verify --json ${line}`)).stdout).runs;
  const hidden = () => fs.readdirSync(workspace.folder).filter((name) => name.startsWith("."));
  return { workspace, cli, verified, hidden };
}

describeRuntimes("signing", (runtime) => {
  test("keeps the id and mode, follows a link, and happens once for a key", async () => {
    const { workspace, cli, hidden } = await prepared(runtime);
    expect(await cli(`verify --trust allowed ${FILE}`)).toMatchObject({ code: 1, stdout: "" });
    fs.chmodSync(workspace.path(FILE), 0o440);
    fs.symlinkSync(FILE, workspace.path("link"));
    succeeded(await cli("sign --key key link"));
    expect(succeeded(await cli(`sign --key key.pub ${FILE}`)).stdout).toContain("already signed");
    const modes = [FILE, "key"].map((name) => fs.statSync(workspace.path(name)).mode & 0o777);
    expect([modes, workspace.read().subarray(0, -212), hidden()]).toEqual([[0o440, 0o600], RUN, []]);
    const { stdout } = succeeded(await cli(`verify --trust allowed ${FILE}`));
    expect(stdout).toStartWith(`${FILE}: intact, ${ID}\n  signed by ci@example.com, trusted`);
  });

  test("by several at once loses nothing, even with a lock left behind", async () => {
    const { workspace, cli, verified, hidden } = await prepared(runtime);
    const keys = ["a", "b", "c"];
    await Promise.all(keys.map((key) => cli(`keygen -o ${key}`)));
    for (let index = 0; index < 20; index++) workspace.write(`${index}.instance`, RUN);
    fs.mkdirSync(workspace.path(".codeinstances-lock"));
    workspace.write(".codeinstances-lock/copy", RUN);
    (await Promise.all([...keys, "a"].map((key) => cli(`sign --key ${key} .`)))).forEach(succeeded);
    expect((await verified(".")).map(({ signatures }) => signatures.length)).toEqual(Array(21).fill(3));
    expect(hidden()).toEqual([]);
  });

  testWith("ssh-keygen")("asks once for a passphrase, and uses an agent", async () => {
    const { workspace, cli, verified } = await prepared(runtime);
    expect(sshKeygen(workspace.folder, ["-p", "-P", "", "-N", "open sesame", "-f", "key"]).status).toBe(0);
    workspace.write("windows", `\ufeff${workspace.read("key")}`.replaceAll("\n", "\r\n"));
    workspace.write("other.instance", OTHER);
    fs.chmodSync(workspace.write("ask", '#!/bin/sh\necho >>asked; echo "$PHRASE"\n'), 0o700);
    const asking = (PHRASE) => ({ SSH_ASKPASS: workspace.path("ask"), SSH_ASKPASS_REQUIRE: "force", PHRASE });
    succeeded(await cli("sign --key windows .", { env: asking("open sesame") }));
    expect(String(workspace.read("asked"))).toBe("\n");
    const wrong = await cli("record --sign key -- touch started", { env: asking("wrong") });
    expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining("incorrect passphrase") });
    const unattended = await cli("record --sign key -- touch started", { stdin: "open sesame\n" });
    expect(unattended).toMatchObject({ code: 2, stderr: expect.stringContaining("no terminal to ask for it") });

    const env = { SSH_AUTH_SOCK: workspace.path("agent") };
    await new Running(["ssh-agent", "-D", "-a", env.SSH_AUTH_SOCK]).printed("Agent pid");
    fs.renameSync(workspace.path("key.pub"), workspace.path("alone.pub"));
    const absent = await cli("record --sign alone.pub -- touch started", { env });
    expect(absent).toMatchObject({ code: 2, stderr: expect.stringContaining("an agent must hold its private half") });
    expect(fs.existsSync(workspace.path("started"))).toBe(false);
    const adding = { cwd: workspace.folder, env: { ...env, ...asking("open sesame") } };
    succeeded(await new Running(["ssh-add", "key"], adding).finished);
    for (const key of ["alone.pub", "key"]) {
      const recorded = await cli(`record --sign ${key} -o ${key}.instance -- cat`, { env, stdin: "typed" });
      expect(succeeded(recorded).stdout).toBe("typed");
    }
    expect((await verified("--trust allowed .")).map(({ status }) => status)).toEqual(Array(4).fill("intact"));
    expect(fs.readdirSync(workspace.path("tmp")).filter((name) => name.startsWith("codeinstances"))).toEqual([]);
  });
});

describe("signing", () => {
  afterAll(cleanUp);

  test("keygen overwrites neither half of a key", async () => {
    const { workspace, cli } = await prepared();
    const key = workspace.read("key");
    workspace.write("half.pub", "mine");
    for (const name of ["key", "half"])
      expect(await cli(`keygen ${name}`)).toMatchObject({ code: 2, stderr: expect.stringContaining("already exists") });
    expect([workspace.read("key"), String(workspace.read("half.pub"))]).toEqual([key, "mine"]);
    expect(fs.existsSync(workspace.path("half"))).toBe(false);
  });

  testWith("ssh-keygen")("ssh-keygen's Ed25519 key signs without it, and another type is named", async () => {
    const { workspace, cli } = await prepared();
    for (const type of ["ed25519", "ecdsa"]) sshKeygen(workspace.folder, ["-q", "-t", type, "-N", "", "-f", type]);
    const { stdout } = succeeded(await cli(`sign --json --key ed25519 ${FILE}`, { env: { PATH: "/nowhere" } }));
    const fingerprint = sshKeygen(workspace.folder, ["-lf", "ed25519.pub"]).stdout.split(" ")[1];
    expect(JSON.parse(stdout)).toEqual({ fingerprint, runs: [{ file: FILE, id: ID, added: true }], errors: [] });
    expect((await cli(`sign --key ecdsa ${FILE}`)).stderr).toContain("ecdsa is a key of type ecdsa-sha2-nistp256");
  });

  test("goes on past runs that can't be signed, and leaves them as they were", async () => {
    const { workspace, cli, verified } = await prepared();
    const bad = [RUN.subarray(0, -107), RUN.with(40, RUN[40] ^ 1), saved(jsonInstance())].map((it) => Buffer.from(it));
    for (const [index, bytes] of bad.entries()) workspace.write(`${index}.instance`, bytes);
    const { code, stdout } = await cli("sign --json --key key .");
    const causes = ["unfinished", "damaged", "JSON instance"].map((it) => ({ message: expect.stringContaining(it) }));
    expect([code, JSON.parse(stdout)]).toMatchObject([2, { runs: [{ file: FILE }], errors: causes }]);
    expect(bad.map((_, index) => workspace.read(`${index}.instance`))).toEqual(bad);
    const statuses = (await verified("--trust allowed .")).map(({ status }) => status);
    expect(statuses).toEqual(["unfinished", "damaged", "untrusted", "intact"]);
  });

  testWith("prlimit")("a write that fails leaves the run whole", async () => {
    const { workspace, cli, hidden } = await prepared();
    const wrap = (command) => ["prlimit", `--fsize=${RUN.length + 100}`, ...command];
    const { code, stderr } = await cli(`sign --key key ${FILE}`, { wrap });
    expect([code, stderr, workspace.read(), hidden()]).toEqual([2, expect.stringContaining("too large"), RUN, []]);
  });

  test("record signs a failed run, and redact and fork drop the signature", async () => {
    const { cli, verified } = await prepared();
    expect((await cli("record --sign key -o a.instance -- false")).code).toBe(1);
    succeeded(await cli("redact a.instance -o b.instance"));
    await cli("fork a.instance --at divergence -o c.instance");
    const runs = await verified("--trust allowed a.instance b.instance c.instance");
    expect(runs.map(({ status, signatures }) => `${status} ${signatures.length}`)).toEqual([
      "intact 1",
      "untrusted 0",
      "untrusted 0",
    ]);
  });

  test("record doesn't sign a run that its program put in place of the real one", async () => {
    const { workspace, verified } = await prepared();
    const swap = ["sh", "-c", `mv new.instance real.instance; cp ${FILE} new.instance; exit 3`];
    const { code, stderr } = await workspace.record(swap, { file: "new.instance", flags: ["--sign", "key"] });
    expect([code, stderr]).toEqual([3, expect.stringContaining("another run has taken its place")]);
    expect(await verified("new.instance real.instance")).toMatchObject(
      Array(2).fill({ status: "intact", signatures: [] }),
    );
  });

  test("a key's window is checked against now, or the time given, in the local zone", async () => {
    const { workspace, cli } = await prepared();
    await cli(`sign --key key ${FILE}`);
    workspace.write("old", `ci valid-before="20240701" ${workspace.read("key.pub")}`);
    const check = (flags) => cli(`verify --trust old ${flags}${FILE}`, { env: { TZ: "Europe/Paris" } });
    expect(await check("")).toMatchObject({ code: 1, stderr: expect.stringContaining("until 2024-06-30T22:00:00Z") });
    const flags = ["2024-06-30T22:00Z", "2024-06-30T22:01Z", "20240701 --signer ci", "20240701 --signer cd", "soon"];
    const results = await Promise.all(flags.map((flag) => check(`--verify-time ${flag} `)));
    expect(results.map(({ code }) => code)).toEqual([0, 1, 0, 1, 2]);
  });

  test("a JSON instance is trusted by its key, whatever name it claims", async () => {
    const { workspace, cli, verified } = await prepared();
    const instance = jsonInstance();
    workspace.write(
      FILE,
      saved({ ...instance, signatures: [signatureOn(instance, "ci@example.com"), { alg: "rsa" }] }),
    );
    const [{ status, signatures }] = await verified(`--trust allowed ${FILE}`);
    expect([status, signatures]).toMatchObject(["untrusted", [{ trusted: false }, { checked: false }]]);
    workspace.write("allowed", `bot ${signatures[0].public_key}\n`);
    expect(succeeded(await cli(`verify --trust allowed ${FILE}`)).stdout).toContain("signed by bot, trusted");
  });
});
