import { expect, test } from "bun:test";
import { describeDriver, sh } from "./drive.ts";

describeDriver("starting a program", [], (drive) => {
  test.each([
    [{ command: ["no-such-tool"] }, ":", '"no-such-tool": command not found'],
    [{ command: ["ls"], env: { PATH: "/nowhere" } }, ":", '"ls": command not found'],
    [{ command: ["./a"] }, ":", '"./a": file not found'],
    [{ command: ["./a"] }, "touch a", `"./a": it isn't executable`],
    [{ command: ["./a"] }, "mkdir a", '"./a": it is a folder'],
    [
      { command: ["./a"] },
      "printf '#!/bin/sh\\r\\n' >a; chmod +x a",
      '"./a": its interpreter "/bin/sh\\r" was not found',
    ],
    [{ command: ["ls"], directory: "gone" }, ":", `"ls": the working directory "gone" doesn't exist`],
    [{ command: ["ls", "a\0"] }, ":", '"ls": the command holds a NUL character'],
    [{ command: [] }, ":", "an empty command"],
  ])("names the cause for %j after %s", async (plan, setUp, cause) => {
    const { seen, ending } = await drive(plan, `${setUp}; drive`);
    expect(seen.error).toEqual({ code: "start", message: `can't start ${cause}` });
    expect(ending.code).toBe(0);
  });

  test("uses the program's own PATH and folder, and runs a script with no #! line", async () => {
    const plan = { command: ["tool", "a b"], directory: "sub", env: { PATH: "bin" } };
    const line = `mkdir -p sub/bin; echo 'echo "$1"; pwd' >sub/bin/tool; chmod +x sub/bin/tool; drive`;
    expect((await drive(plan, line)).stdout).toMatch(/^a b\n.*\/sub\n$/);
  });

  test("gives exactly the environment and arguments", async () => {
    expect((await drive({ command: ["env"], env: { A: "1\n$B" } })).stdout).toBe("A=1\n$B\n");
    expect((await drive({ command: ["cat", "/proc/self/cmdline"] })).stdout).toBe("cat\0/proc/self/cmdline\0");
  });

  test("leaves .env files out of the environment", async () => {
    const file = `\uFEFFT_ADDED=1\r\nexport T_QUOTED="a b" # why\nT_EXPANDED=$HOME/x\nT_INHERITED=same\nT_SET=file\nT_LINES="a\\nb"\n`;
    const plan = { command: sh("env | grep ^T_ | sort"), setEnv: { T_SET: "program" } };
    const line = `printf %s "$FILE" >.env; unset FILE; echo T_LOCAL=1 >.env.local; T_INHERITED=same drive`;
    expect((await drive(plan, line, { FILE: file })).stdout).toBe("T_INHERITED=same\nT_SET=program\n");
  });
});
