import { expect } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";
import { inTerminal } from "../support/wrappers.ts";

const AGENT = `
import sys, urllib.request
answer = urllib.request.urlopen(sys.argv[1]).read().decode()
breakpoint()
print("finished")
`;
const [CTRL_A, CTRL_C] = ["\x01", "\x03"];

describeRuntimes("Python in a terminal", (runtime) => {
  const test = testWith("python", "script");
  const terminal = { wrap: inTerminal, stdin: true, env: { TERM: "xterm" } } as const;

  test("pdb prompts, edits lines and survives Ctrl-C on replay", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ secure: true });
    const command = [toolchain("python"), workspace.write("agent.py", AGENT), upstream.origin];
    succeeded(await workspace.record(command, { env: { PYTHONBREAKPOINT: "0" } }));
    await upstream.stop();

    const session = workspace.start(["replay", FILE, "--ignore-output"], terminal);
    await session.printed("(Pdb) ");
    // Ctrl-A goes to the start of the line only if line editing is on.
    session.type(`answer.upper())${CTRL_A}print(\r`);
    await session.printed(upstream.requests[0].token.toUpperCase());
    await session.printed("(Pdb) ");
    session.type("import time; print('nap' * 2); time.sleep(600)\r");
    await session.printed("napnap");
    session.type(CTRL_C);
    await session.printed("KeyboardInterrupt");
    await session.printed("(Pdb) ");
    session.type("continue\r");
    const { stdout } = succeeded(await session.finished);
    expect(stdout).toContain("finished");
    expect(stdout.match(/KeyboardInterrupt/g)).toHaveLength(1);
  });

  test("a printed line shows at once while recording", async () => {
    const workspace = new Workspace(runtime);
    const script = "import sys; print('wait' + 'ing'); print('got', sys.stdin.readline())";
    const session = workspace.startRecording([toolchain("python"), "-c", script], terminal);
    await session.printed("waiting");
    session.type("it\r");
    succeeded(await session.finished);
    expect((await workspace.show()).result.stdout).toMatch(/^waiting\r?\ngot it/);
  });
});
