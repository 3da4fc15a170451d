import { expect, test } from "bun:test";
import { ToolWorkspace } from "../e2e/commands/support.ts";
import { NODE } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded } from "../support/workspace.ts";
import { describeGate, ONE_RUNTIME } from "./support.ts";

describeGate(
  "the network of a kept command",
  (runtime) => {
    for (const gate of ["--gate", "--no-gate"]) {
      test(`is reached, but is neither kept nor expected, with ${gate}`, async () => {
        const server = await startUpstream();
        const fetching = `"${NODE}" -e 'fetch("${server.origin}").then((answer) => answer.text()).then(console.log)'`;
        const workspace = new ToolWorkspace(runtime, `${fetching}; env -i ${fetching}`);
        const recorded = await workspace.keep('say(run(["tool"]));', { flags: [gate] });
        expect(said(recorded)).toEqual([server.requests.map(({ token }) => token).join("\n")]);
        const { calls, unrecorded } = await workspace.show();
        expect([calls.length, unrecorded]).toEqual([1, []]);
        const rerun = await workspace.report([], { flags: [gate, "--run-tool", "tool"] });
        expect([rerun.kinds[0], server.requests.length]).toEqual(["changed-answer", 4]);
        await server.stop();
        expect(succeeded(await workspace.replay([], { flags: [gate] })).stdout).toBe(recorded.stdout);
      });
    }

    test("a replay names even the briefest command that a program with no shim starts, and no other", async () => {
      const workspace = new ToolWorkspace(runtime, "/bin/true");
      const flags = ["--tool", "true", "--tool", "*node*", "--tool", "not-installed"];
      const through = (line) => `run(["tool"]); run(["awk", 'BEGIN { system("${line}") }']);`;
      await workspace.keep(through("/bin/true"), { flags });
      expect(succeeded(await workspace.replay()).stderr).toContain(
        'true fits --tool "true", but what started it has no shim',
      );
      const others = await workspace.replay(workspace.agent(through("not-installed")), {
        flags: ["--run-tool", "tool"],
      });
      expect(succeeded(others).stderr).not.toContain("has no shim");
      expect((await workspace.replay([], { flags: ["--no-gate"] })).stderr).toContain("--tool can run unseen");
    });

    test("a server that it starts is outside the run, so the calls to it are kept", async () => {
      const serving =
        'const s = http.createServer((_, r) => r.end(crypto.randomUUID())).listen(0, "127.0.0.1", () => console.log(s.address().port))';
      const workspace = new ToolWorkspace(runtime, `exec "${NODE}" -e '${serving}'`);
      const recorded = await workspace.keep(`
        const server = spawn("tool");
        const port = Number(await once(server.stdout, "data"));
        say(await (await fetch("http://127.0.0.1:" + port)).text());
        server.kill();
        say(await once(server, "exit"));`);
      workspace.uninstall();
      expect(succeeded(await workspace.replay()).stdout).toBe(recorded.stdout);
    });
  },
  ONE_RUNTIME,
);
