import { expect, test } from "bun:test";
import { testWith } from "../../support/toolchains.ts";
import { describeDriver, sh } from "./drive.ts";

const EXEC = 'eval "exec $DRIVE"';

describeDriver("signals and exit", [], (drive, runtime) => {
  for (const name of ["INT", "TERM", "HUP", "QUIT", "USR1", "USR2"]) {
    testWith("setsid")(`SIG${name} is trapped and reaches the program`, async () => {
      const command = sh(`trap 'exit 7' ${name}; sleep .1; kill -${name} $PPID; while :; do sleep .02; done`);
      const { seen, stderr } = await drive({ command }, 'eval "setsid -w $DRIVE"');
      expect(seen).toMatchObject({ signals: [[`SIG${name}`, false]], ending: { code: 7, signal: null } });
      expect(stderr).toBe("");
    });
  }

  test("signals are handled while our stdout is full", async () => {
    const command = sh("(sleep .3; kill $PPID) & trap 'touch got; exit' TERM; yes & wait");
    const line = "drive | { until [ -e got ]; do sleep .05; done; echo released; }";
    expect((await drive({ command }, line)).stdout).toBe("released\n");
  });

  test("signalTree finds a grandchild again after its parent has died", async () => {
    const command = sh(
      `export US=$PPID; sh -c 'trap "" TERM; echo $$ >pid; sleep .1; kill $US; exec sleep 100' & wait`,
    );
    const line = "drive; while grep -qs '^State:.[RS]' /proc/$(cat pid)/status; do sleep .05; done; echo gone";
    expect(await drive({ command, tree: true }, line)).toMatchObject({
      stdout: "gone\n",
      seen: { ending: { signal: "SIGTERM" } },
    });
  });

  test.each([
    "INT",
    "TERM",
    "HUP",
    "QUIT",
    "USR1",
    "USR2",
    "KILL",
    "PIPE",
    "ABRT",
    "SEGV",
    "BUS",
    "ILL",
    "FPE",
    "ALRM",
    "XFSZ",
  ])("exit dies quietly by SIG%s", async (name) => {
    const signal = `SIG${name}`;
    const { ending, stderr } = await drive({ command: ["true"], exit: { code: null, signal } }, EXEC);
    // Deno's own handler swallows this one.
    const expected = runtime === "deno" && name === "SEGV" ? { code: 139, signal: null } : { code: null, signal };
    expect({ ending, stderr }).toEqual({ ending: expected, stderr: "" });
  });

  test("large writes are whole and in order before exit", async () => {
    const write = [
      ["stdout", "a", 3_000_000],
      ["stderr", "b"],
      ["stdout", "c"],
    ];
    const line = "set -o pipefail; drive 2>&1 | { sleep .3; cat; }";
    const { stdout, ending } = await drive({ write, exit: { code: 5, signal: null } }, line);
    expect([stdout.length, stdout.slice(-3), ending.code]).toEqual([3_000_002, "abc", 5]);
  });

  test("a closed pipe ends quietly", async () => {
    const plan = { write: [["stdout", "a\n", 1_000_000]], exit: { code: 0, signal: null } };
    expect(await drive(plan, "set -o pipefail; drive | head -n1")).toMatchObject({
      stdout: "a\n",
      stderr: "",
      ending: { code: 0 },
    });
  });
});
