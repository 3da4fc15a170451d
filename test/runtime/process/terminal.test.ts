import { expect, test } from "bun:test";
import { join } from "node:path";
import { toolchain } from "../../support/toolchains.ts";
import { describeDriver, sh } from "./drive.ts";

const KEYBOARD = join(import.meta.dirname, "keyboard.py");
const python = (code) => [toolchain("python3"), "-c", code];

describeDriver("a program on a terminal", ["python3", "script"], (drive) => {
  async function onTerminal(command, steps = [], LINE = 'eval "exec $DRIVE"', after = "") {
    const env = { KEYBOARD, LINE, STEPS: JSON.stringify(steps), TERM: "xterm" };
    const run = await drive({ command }, `'${toolchain("python3")}' "$KEYBOARD"; ${after}`, env);
    expect(run.stderr).toBe("");
    return run;
  }

  test("sees terminals, and its bytes are kept unchanged", async () => {
    const { seen } = await onTerminal(
      sh("[ -t 0 -a -t 1 -a -t 2 ] && printf 'a\\n\\r\\t\\3\\4\\377'; echo e >/dev/stderr"),
    );
    expect(seen).toMatchObject({
      stdout: "a\n\r\t\x03\x04\xff",
      stderr: "e\n",
      terminals: ["stdin", "stdout", "stderr"],
    });
  });

  test("sees a pipe where we have one", async () => {
    const { seen } = await onTerminal(sh("[ -p /dev/stdout -a -t 2 ] && echo yes"), [], 'eval "$DRIVE" | cat');
    expect(seen).toMatchObject({ stdout: "yes\n", terminals: ["stdin", "stderr"] });
  });

  test.each([3000, 20000, 60000, 200000])("loses none of %d lines behind a slow terminal", async (count) => {
    const { seen, stdout } = await onTerminal(["seq", String(count)], [["sleep", 0.6]]);
    expect(seen.stdout.split("\n").length).toBe(count + 1);
    expect(stdout).toContain(`\n${count}\r\n`);
  });

  test("pdb prompts, edits lines and takes Ctrl-C", async () => {
    const prompt = ["expect", "\\(Pdb\\) "];
    const { seen } = await onTerminal(python("x = 6\nbreakpoint()\nprint('done')"), [
      prompt,
      ["type", "x * 7\x01p \r"],
      ["expect", "42"],
      prompt,
      ["type", "\x1b[A0\r"],
      ["expect", "420"],
      prompt,
      ["sleep", 0.2],
      ["type", "\x03"],
      ["expect", "KeyboardInterrupt"],
      prompt,
      ["type", "c\r"],
    ]);
    expect(seen.stdout).toEndWith("done\n");
  });

  test("gets Ctrl-C exactly once", async () => {
    const code = `import signal as s
s.pthread_sigmask(s.SIG_BLOCK, [2]); print("ready"); s.sigwait([2]); print("again:", s.sigtimedwait([2], .5))`;
    const { seen } = await onTerminal(python(code), [
      ["expect", "ready"],
      ["type", "\x03"],
    ]);
    expect(seen).toMatchObject({ stdout: "ready\nagain: None\n", signals: [["SIGINT", true]] });
  });

  test("stops on Ctrl-Z and goes on after fg", async () => {
    const steps = [
      ["expect", "ready"],
      ["type", "\x1a"],
      ["expect", "Stopped"],
      ["type", "on\r"],
    ];
    const { seen } = await onTerminal(sh("echo ready; read word; echo $word"), steps, 'set -m; eval "$DRIVE"; fg');
    expect(seen.stdout).toBe("ready\non\n");
  });

  test("follows the window's size", async () => {
    const command = sh(
      `exec 3>&1; trap 'stty size <&3' WINCH; stty size <&3; until [ "$(stty size <&3)" = "30 100" ]; do sleep .05; done; sleep .2`,
    );
    const { seen } = await onTerminal(command, [
      ["expect", "24 80"],
      ["resize", [30, 100]],
    ]);
    expect(seen.stdout).toEndWith("30 100\n");
  });

  test("doesn't wait for a grandchild", async () => {
    const { seen } = await onTerminal(sh("echo own; while echo y; do :; done &"));
    expect(seen.stdout).toStartWith("own\n");
  });

  test("its terminals go when we are killed", async () => {
    const command = sh("trap '' HUP; echo ready; while [ -t 1 -o -t 2 ]; do sleep .05; done; touch gone");
    const after = "until [ -e gone ]; do sleep .05; done; echo released";
    const { stdout } = await onTerminal(
      command,
      [
        ["expect", "ready"],
        ["kill", "SIGKILL"],
      ],
      undefined,
      after,
    );
    expect(stdout).toEndWith("released\n");
  });

  test("gets pipes and unbuffered Python when `script` doesn't work", async () => {
    const line = 'mkdir bin; ln -s /bin/false bin/script; PATH=$PWD/bin:$PATH; unset PYTHONUNBUFFERED; eval "$DRIVE"';
    const { seen } = await onTerminal(sh("echo $PYTHONUNBUFFERED"), [], line);
    expect(seen).toMatchObject({ stdout: "1\n", terminals: ["stdin"] });
  });
});
