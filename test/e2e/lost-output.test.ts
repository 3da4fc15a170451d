import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";
import { inTerminal, type Wrapper, withSmallDisk } from "../support/wrappers.ts";

const NO_SPACE = "no space left on the device";
const INCOMPLETE = "codeinstances: can't write to stdout, so the output is incomplete";
const LOST = "codeinstances: some of the program's output was lost on its way to";
const NUMBERS = Array.from({ length: 5000 }, (_, index) => `${index + 1}\n`).join("");

/** `"$@"` in the script is the command. */
const shell =
  (script: string): Wrapper =>
  (command) => ["sh", "-c", script, "sh", ...command];
const toFull = { wrap: shell('exec "$@" >/dev/full') };
const ownLines = ({ stderr }) => stderr.split("\n").filter((line) => /lost|can't write/.test(line));

describeRuntimes(
  "output that can't be written",
  (runtime) => {
    async function recorded() {
      const workspace = new Workspace(runtime);
      succeeded(await workspace.record(["seq", "5000"]));
      return workspace;
    }

    test("every command that prints says so once, and fails", async () => {
      const workspace = await recorded();
      const commands = ["export --format har", "show", "show --json", "view -o -", "report", "ls", "verify", "test"];
      for (const [name, ...flags] of [...commands, "test --json", "show --help"].map((line) => line.split(" "))) {
        const { code, stderr } = await workspace.run([name, FILE, ...flags], toFull);
        expect([name, code, stderr]).toEqual([name, 2, `${INCOMPLETE}: ${NO_SPACE}\n`]);
      }
    });

    testWith(["unshare"], "a disk that takes only part of a write is noticed", async () => {
      const workspace = await recorded();
      const wrap = (command) => withSmallDisk(workspace.path("disk"), 8192)(shell('exec "$@" >disk/out')(command));
      expect(await workspace.run(["view", FILE, "-o", "-"], { wrap })).toMatchObject({
        code: 2,
        stderr: `${INCOMPLETE}: ${NO_SPACE}\n`,
      });
      expect(workspace.read("disk/out").length).toBeGreaterThan(0);
    });

    test("a limit on file size is named", async () => {
      const workspace = await recorded();
      // The limit, in blocks of 512 bytes, is high enough for the runtime's own caches. `out` has nearly reached it.
      workspace.write("out", new Uint8Array(2 ** 24 - 10));
      const wrap = shell(`ulimit -f ${2 ** 24 / 512} && exec "$@" >>out`);
      expect(await workspace.run(["show", FILE], { wrap })).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(new RegExp(`^${INCOMPLETE}: .*too large.*\n$`)),
      });
    });

    test("a reader that leaves is no error, and still ends a program that writes to it", async () => {
      const workspace = await recorded();
      const wrap = shell('{ "$@"; echo "exit $?" >&2; } | head -c 1');
      expect((await workspace.run(["view", FILE, "-o", "-"], { wrap })).stderr).toBe("exit 0\n");
      expect((await workspace.record(["yes"], { wrap, flags: ["-q", "--no-shims"] })).stderr).toMatch(/^exit 141$/m);
    });

    test("record, replay and fork let the program finish, and say where its output is", async () => {
      const workspace = new Workspace(runtime);
      const lost = `${LOST} stdout: ${NO_SPACE}`;
      const recording = await workspace.record(["sh", "-c", "seq 5000; sleep 0.1; seq 5000"], toFull);
      expect([recording.code, ownLines(recording)]).toEqual([2, [`${lost}; ${FILE} has all of it`]]);
      expect(succeeded(await workspace.replay()).stdout).toBe(NUMBERS + NUMBERS);
      const replay = await workspace.replay([], toFull);
      expect([replay.code, ownLines(replay)]).toEqual([2, [lost]]);
      const fork = await workspace.run(["fork", FILE, "--at", "1", "-o", "forked"], toFull);
      expect([fork.code, ownLines(fork)]).toEqual([2, [`${lost}; forked has all of it`]]);
    });

    test("an instance that is itself cut short isn't said to have the output", async () => {
      const recording = await new Workspace(runtime).record(["seq", "3"], { ...toFull, file: "/dev/full" });
      expect([recording.code, ownLines(recording).at(-1)]).toEqual([2, `${LOST} stdout: ${NO_SPACE}`]);
    });

    test("a program that runs on is warned of meanwhile, and its own failure stands", async () => {
      const options = { wrap: shell('exec "$@" 2>&1 >/dev/full'), stdin: true } as const;
      const running = new Workspace(runtime).startRecording(["sh", "-c", "echo a; read line; exit 7"], options);
      await running.printed(`warning: can't write the program's output to stdout: ${NO_SPACE}`);
      running.type("\n");
      expect(await running.finished).toMatchObject({ code: 7, stdout: expect.stringContaining(LOST) });
    });

    testWith(["script"], "a full stderr fails record only if the program wrote to it", async () => {
      const workspace = new Workspace(runtime);
      const [wrap, program] = [shell('exec "$@" 2>/dev/full'), ["sh", "-c", "echo a >&2"]];
      expect(await workspace.record(["echo", "a"], { wrap })).toMatchObject({ code: 0, stdout: "a\n" });
      expect(await workspace.record(program, { wrap })).toMatchObject({ code: 2, stdout: "" });
      expect(await workspace.record(program, { wrap: (command) => inTerminal(wrap(command)) })).toMatchObject({
        code: 2,
        stdout: expect.stringContaining(`${LOST} stderr: ${NO_SPACE}`),
      });
    });
  },
  existsSync("/dev/full") ? RUNTIMES : [],
);
