import { expect, test } from "bun:test";
import { testWith, toolchain } from "../../support/toolchains.ts";
import { describeDriver, sh } from "./drive.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");

describeDriver("a program's pipes", [], (drive) => {
  test("can be opened by name, even after the input has ended", async () => {
    const command = sh("sleep .2; cat /dev/stdin >/dev/stdout; printf '\\377' >/dev/stderr; exit 3");
    const { seen, stdout, stderr } = await drive({ command }, "echo in | drive");
    expect([stdout, stderr]).toEqual(["in\n", "\xff"]);
    const ending = { code: 3, signal: null };
    expect(seen).toEqual({ stdin: "in\n", stdout, stderr, ending, early: false, signals: [], terminals: [] });
  });

  test("echo to stderr or nowhere", async () => {
    const command = sh("echo out");
    expect(await drive({ command, echo: "stderr" })).toMatchObject({ stdout: "", stderr: "out\n" });
    expect(await drive({ command, echo: "nowhere" })).toMatchObject({
      stdout: "",
      stderr: "",
      seen: { stdout: "out\n" },
    });
  });

  test("carry megabytes both ways", async () => {
    const { seen, stdout } = await drive({ command: ["cat"] }, "seq 500000 | drive");
    expect([seen.stdin, seen.stdout, stdout].map((text) => text === numbers(500000))).toEqual([true, true, true]);
  });

  test("feed streams to several programs at once", async () => {
    const { seen } = await drive({ command: ["wc", "-c"], feed: "0123456789", times: 50000, copies: 8 });
    expect(seen.map((run) => [run.stdout.trim(), run.stdin, run.early])).toEqual(Array(8).fill(["500000", "", false]));
  });

  test("drop a stream that the program doesn't read", async () => {
    const { seen, ending } = await drive({ command: ["true"], feed: "0123456789", times: 50000 });
    expect([seen.ending.code, ending.code]).toEqual([0, 0]);
  });

  test("hold the program back behind a slow reader", async () => {
    const command = sh("touch began; head -c 8000000 /dev/zero; touch finished");
    const line = "drive | { until [ -e began ]; do sleep .05; done; sleep .5; ls; wc -c; }";
    expect((await drive({ command }, line)).stdout).toMatch(/^began\n\s*8000000\n$/);
  });

  test("hold a fast writer of input back", async () => {
    const { seen } = await drive({ command: ["sleep", ".5"] }, "yes | drive");
    expect(seen.stdin).toStartWith("y\ny\n");
    expect(seen.stdin.length).toBeLessThan(1 << 20);
  });

  test("give SIGPIPE when our reader leaves", async () => {
    const { seen, stdout, stderr } = await drive({ command: ["yes"] }, "drive | head -n1");
    expect([seen.ending.signal, stdout, stderr]).toEqual(["SIGPIPE", "y\n", ""]);
  });

  test("lose nothing behind a slow reader while a grandchild holds them", async () => {
    const command = sh("sleep 100 & echo $! >pid; seq 25000");
    const { stdout } = await drive({ command }, "drive | { sleep 1.2; cat; }; kill $(cat pid)");
    expect(stdout === numbers(25000)).toBe(true);
  });

  test.each(["yes", "while echo y; do sleep .01; done"])("are left to a grandchild that runs %s", async (chatter) => {
    const { seen } = await drive({ command: sh(`echo own; ${chatter} &`), echo: "nowhere" });
    expect(seen.stdout).toStartWith("own\n");
  });

  test("don't wait for input that never ends, or leave our streams non-blocking", async () => {
    const flags = "grep -h flags /proc/$BASHPID/fdinfo/[01]";
    const line = `mkfifo in; { ${flags}; drive; ${flags}; } <>in | cat`;
    const [before, after] = (await drive({ command: sh("sleep .1; echo ran") }, line)).stdout.split("ran\n");
    expect(before).toContain("flags");
    expect(after).toBe(before);
  });

  testWith("python3")("relay input that was already non-blocking", async () => {
    const unblock = `'${toolchain("python3")}' -c 'import os; os.set_blocking(0, False)'`;
    const line = `{ until [ -e began ]; do sleep .05; done; sleep .2; echo in; } | { ${unblock}; drive; }`;
    expect((await drive({ command: sh("touch began; cat") }, line)).stdout).toBe("in\n");
  });

  test("leave the unread part of a file on stdin", async () => {
    const line = "seq 4 >tasks; { read first; drive; cat; } <tasks";
    const { seen, stdout } = await drive({ command: sh("read a; sleep .1; read b; echo got $a $b") }, line);
    expect([seen.stdin, stdout]).toEqual(["2\n3\n", "got 2 3\n4\n"]);
  });

  test("aren't used for the null device or an unobserved stdin", async () => {
    const command = sh("[ -c /dev/stdin ] && echo null; cat");
    expect((await drive({ command })).stdout).toBe("null\n");
    expect((await drive({ command, stdin: "none" }, "echo in | drive")).stdout).toBe("null\n");
    expect((await drive({ command, stdin: "inherit" }, "echo in | drive")).seen).toMatchObject({
      stdin: "",
      stdout: "in\n",
    });
  });
});
