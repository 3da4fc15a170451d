import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { mkdirSync, rmSync } from "node:fs";
import { cleanUp } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { describeWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded } from "../support/workspace.ts";
import { GO_TEST_TIMEOUT_MS, GoProject } from "./go-hook-project.ts";

setDefaultTimeout(GO_TEST_TIMEOUT_MS);
afterAll(cleanUp);

const ALL = ["./agent", "all"];

async function recordValues() {
  const project = new GoProject("values");
  project.build();
  return { project, printed: succeeded(await project.record(ALL)).stdout };
}

async function replayed(project: GoProject, command?: string[]) {
  const { stdout, stderr } = succeeded(await project.replay(command));
  return { stdout, stderr, notes: (await project.report(command)).notes.join("\n") };
}

function addLogging(project: GoProject) {
  project.edit("// mark: top", "func log() { fmt.Fprintln(os.Stderr, stamp()) }\n\n");
  project.edit(
    "// mark: body",
    `log()
    fmt.Fprintln(os.Stderr, "added", hook.Now().UnixMilli(), hook.Intn(9))
    func() { fmt.Fprintln(os.Stderr, hook.Int63()) }()`,
  );
}

describeWith("go")("the Go hook's values", () => {
  test("are real outside a run and with --no-values", async () => {
    const project = new GoProject("values");
    const plain = succeeded(await new Running([project.build(), "all"], { env: { TZ: "UTC" } }).finished).stdout;
    expect(Math.abs(Date.parse(plain.split(" ")[5]) - Date.now())).toBeLessThan(60_000);
    const recorded = succeeded(await project.record(ALL, { flags: ["--no-values"] })).stdout;
    const outputs = [plain, recorded, (await project.replay()).stdout];
    expect(outputs[2]).toContain("closure");
    expect(new Set(outputs.map((output) => output.split("\n")[1])).size).toBe(3);
  });

  test("come back in their zone, without the source", async () => {
    const project = new GoProject("values");
    project.build();
    const { stdout } = succeeded(await project.record(ALL, { env: { TZ: "Asia/Kathmandu" } }));
    expect(stdout).toContain("+05:45");
    rmSync(project.path("main.go"));
    expect(await replayed(project)).toMatchObject({ stdout, notes: "" });
    expect((await project.replay(["env", "TZ=UTC", ...ALL])).stdout).toBe(stdout);
  });

  test("come back under `go run` in another folder, with trimmed paths and no inlining", async () => {
    const { project, printed } = await recordValues();
    const other = new GoProject("values");
    other.write(FILE, project.read());
    // The paths that -trimpath gives, without compiling the standard library again.
    const flags = `-gcflags=-l -trimpath=${other.folder}=>example.test/agent`;
    const command = [toolchain("go"), "run", flags, ".", "all"];
    expect(await replayed(other, command)).toMatchObject({ stdout: printed, notes: "" });
  });

  test("survive added logging, whose reads are noted and go on from the recorded time", async () => {
    const before = Date.now();
    const { project, printed } = await recordValues();
    const after = Date.now();
    addLogging(project);
    project.build();
    await Bun.sleep(2000);
    const { stdout, stderr, notes } = await replayed(project);
    expect(stdout).toBe(printed);
    expect(notes).toMatch(/main\.go:\d+/);
    expect(notes).toContain('fmt.Fprintln(os.Stderr, "added"');
    expect(notes).not.toContain("approximately");
    expect(Number(/added (\d+)/.exec(stderr)?.[1])).toBeWithin(before, after + 1500);
  });

  test("follow an edited line and a renamed function, with a note", async () => {
    const { project, printed } = await recordValues();
    project.edit("func everything()", "func everything() { renamed() }\n\nfunc renamed()");
    project.edit("return hook.Uint64()", "return 0 + hook.Uint64()");
    project.build();
    const { stdout, notes } = await replayed(project);
    expect(stdout).toBe(printed);
    expect(notes).toContain("approximately");
  });

  test("are matched approximately in another build without source", async () => {
    const { project, printed } = await recordValues();
    project.edit("// mark: top", "\n".repeat(100));
    project.build();
    rmSync(project.path("main.go"));
    const { stdout, notes } = await replayed(project);
    expect(stdout).toBe(printed);
    expect(notes).toContain("approximately");
  });

  test("let a polling loop that wasn't recorded end", async () => {
    const { project, printed } = await recordValues();
    project.edit("// mark: end", "for begun := hook.Now(); hook.Since(begun) < 50*time.Millisecond; {}");
    project.build();
    expect(await replayed(project)).toMatchObject({ stdout: printed, notes: expect.stringContaining("for begun") });
  });

  test("take under 1 MB for millions of reads", async () => {
    const project = new GoProject("values");
    await project.roundTrip([project.build(), "million"], []);
    expect(project.read().length).toBeLessThan(1_000_000);
  });

  test("survive kill -9", async () => {
    const [project, upstream] = [new GoProject("values"), await startUpstream()];
    const recorded = await project.record([project.build(), "killed", upstream.origin]);
    await upstream.stop();
    expect(recorded.code).not.toBe(0);
    expect((await project.replay()).stdout).toBe(upstream.requests[0].token);
  });

  test("go from recorded to real in a fork, which then replays by itself", async () => {
    const project = new GoProject("values");
    // This plays the recorder's part in docs/shim-protocol.md.
    async function runAs(mode: string, recorded?: string) {
      const folder = project.path(mode);
      mkdirSync(folder);
      const values = { log: `${folder}/index.jsonl`, recorded: recorded && project.path(recorded) };
      const settings = project.write(`${mode}.json`, JSON.stringify({ version: 1, mode, folder, values }));
      const env = { CODEINSTANCES_SETTINGS: settings };
      const finished = succeeded(await new Running([project.build(), "all"], { env }).finished);
      const log = project.read(`${mode}/index.jsonl`).toString();
      const first = log.split("\n")[0];
      if (first) project.write(`${mode}/${JSON.parse(first).process}.jsonl`, log);
      project.write(`${mode}/index.jsonl`, `${first}\n`);
      return { ...finished, log };
    }
    const { stdout } = await runAs("record");
    addLogging(project);
    const forkedAt = Date.now();
    const fork = await runAs("fork", "record");
    expect(fork.stdout).toBe(stdout);
    expect(Number(/added (\d+)/.exec(fork.stderr)?.[1])).toBeGreaterThanOrEqual(forkedAt);
    expect(await runAs("replay", "fork")).toMatchObject({ stdout, stderr: fork.stderr, log: "" });
  });
});
