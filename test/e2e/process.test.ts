import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { describeRuntimes } from "../support/runtimes.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("the recorded program", (runtime) => {
  test("keeps its arguments, output and exit status, and -q adds nothing to them", async () => {
    const workspace = new Workspace(runtime);
    const command = [
      "sh",
      "-c",
      'printf "%s|" "$@"; echo oops >&2; exit 7',
      "sh",
      "-env",
      "",
      "007",
      "a b",
      "--",
      "-q",
    ];
    const output = { stdout: "-env||007|a b|--|-q|", stderr: "oops\n" };
    expect(await workspace.record(command, { flags: ["-q"] })).toMatchObject({ code: 7, ...output });
    expect(await workspace.show()).toMatchObject({
      id: expect.stringMatching(/^sha256:[0-9a-f]{64}$/),
      complete: true,
      command,
      result: { exit_code: 7, signal: null, timed_out: false, duration_ms: expect.any(Number), ...output },
      calls: [],
    });
    expect(await workspace.replay()).toMatchObject({ code: 0, stdout: output.stdout });
    expect(readdirSync(workspace.path("tmp"))).toEqual([]);
  });

  test("keeps an argument that is the path of the runtime which records it", async () => {
    const words = [runtime.command[0], "agent.js"];
    for (const flags of [[], ["--no-gate"]]) {
      const { stdout } = succeeded(await new Workspace(runtime).record(["echo", ...words], { flags }));
      expect(stdout).toBe(`${words.join(" ")}\n`);
    }
  });

  test("gets its piped stdin again on replay", async () => {
    const stdin = "première ligne\r\n".repeat(20_000);
    const { replayed } = await new Workspace(runtime).roundTrip(["cat"], [], { stdin });
    expect(replayed.stdout === stdin).toBe(true);
  });

  test("can hold a dialogue, open /dev/stdout, and end while stdin is still open", async () => {
    const workspace = new Workspace(runtime);
    const script = 'printf "name? "; read -r name; echo "hello $name" >/dev/stdout';
    const recording = workspace.startRecording(["sh", "-c", script], { stdin: true });
    await recording.printed("name? ");
    recording.type("Ada\n");
    expect(succeeded(await recording.finished).stdout).toBe("name? hello Ada\n");
  });

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    test(`gets ${signal} once, and the file is sealed`, async () => {
      const workspace = new Workspace(runtime);
      const program = workspace.program(async ({ forever }, name) => {
        process.on(name, () => {
          console.log(`got ${name}`);
          setTimeout(() => process.exit(5), 50);
        });
        console.log("ready");
        await forever();
      }, signal);
      const recording = workspace.startRecording(program);
      await recording.printed("ready");
      recording.kill(signal);
      expect(await recording.finished).toMatchObject({ code: 5, stdout: `ready\ngot ${signal}\n` });
      expect(await workspace.show()).toMatchObject({ complete: true, result: { exit_code: 5 } });
    });
  }

  test("killed by a signal, takes record the same way", async () => {
    const workspace = new Workspace(runtime);
    const { code, signal } = await workspace.record(["sh", "-c", "kill -TERM $$"]);
    // A shell shows both as 143.
    expect(signal ?? code).toBeOneOf(["SIGTERM", 143]);
    expect(await workspace.show()).toMatchObject({ complete: true, result: { exit_code: null, signal: "SIGTERM" } });
  });

  test("is stopped by --timeout, with status 124", async () => {
    const workspace = new Workspace(runtime);
    const recorded = await workspace.record(["sh", "-c", "echo started; exec sleep 600"], {
      flags: ["--timeout", "0.5s"],
    });
    expect(recorded).toMatchObject({ code: 124, stdout: "started\n" });
    expect(await workspace.show()).toMatchObject({ complete: true, result: { timed_out: true, stdout: "started\n" } });
  });
});
