import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { temporaryFolder } from "../support/cleanup.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith } from "../support/toolchains.ts";
import { FILE, said, succeeded } from "../support/workspace.ts";
import { ENGINES, ONE_CLI } from "./javascript-servers.ts";
import { McpWorkspace, SDKS } from "./mcp-servers.ts";

const test = testWith("unshare");
const agent = (steps: string, ...args: string[]) => [
  ...SDKS.TypeScript("client"),
  steps,
  ...SDKS.TypeScript("server"),
  ...args,
];
const EVERYTHING = "list,note=milk,ping,work,consult,read";
const methodsOf = ({ calls }) => calls.map(({ request }) => request.method);

describeRuntimes("an MCP server that is kept", (runtime) => {
  test("replays without the server, with today's ids", async () => {
    const space = new McpWorkspace(runtime);
    const recorded = await space.keep(agent(`${EVERYTHING},cancel,note=eggs`));
    expect(said(recorded)).toHaveLength(12);
    const replayed = succeeded(
      await space.replay(agent("ping,ping,ping,list,note=milk,work,consult,read,cancel,note=eggs")),
    );
    expect(replayed.stdout).toBe(recorded.stdout);
    expect(replayed.stderr).toContain(/listening \S+/.exec(recorded.stderr)[0]);
  });
});

describeRuntimes(
  "MCP's official SDKs",
  (runtime) => {
    for (const [client, server] of [
      ["Python", "Python"],
      ["Python", "TypeScript"],
      ["TypeScript", "Python"],
    ]) {
      testWith("unshare", "python")(`a ${client} client replays without its ${server} server`, async () => {
        const space = new McpWorkspace(runtime);
        const steps = client === "Python" ? `${EVERYTHING},crash` : `${EVERYTHING},cancel,note=eggs,crash`;
        const command = (all: string) => [...SDKS[client]("client"), all, ...SDKS[server]("server")];
        const recorded = await space.keep(command(steps));
        expect(said(recorded).at(-1)).toContain("Connection closed");
        const replayed = succeeded(await space.replay(command(`ping,${steps}`)));
        expect(replayed.stdout).toBe(recorded.stdout);
        expect(replayed.stderr).toContain(/giving up \S+/.exec(recorded.stderr)[0]);
      });
    }

    for (const { name, command, needs } of ENGINES.slice(2)) {
      testWith("unshare", ...needs)(extended(`a client on ${name} replays without its server`), async () => {
        const space = new McpWorkspace(runtime);
        const recorded = await space.keep([...command(), ...agent(`${EVERYTHING},cancel`).slice(1)]);
        expect(succeeded(await space.replay()).stdout).toBe(recorded.stdout);
      });
    }

    test("each request is a call, which show, grep and the trace know", async () => {
      const space = new McpWorkspace(runtime);
      const [note] = said(await space.keep(agent("note=milk,consult,read")));
      const shown = await space.show();
      expect(methodsOf(shown).join(" ")).toBe(
        "RUN initialize notifications/initialized tools/call tools/call sampling/createMessage elicitation/create roots/list resources/read",
      );
      const text = succeeded(await space.run(["show", FILE])).stdout;
      expect(text).toMatch(/MCP tool +note\(\{"text":"milk"\}\)\n +tool result 1 kept/);
      expect(text).toMatch(/server asks .*"Who\?".*\n +result .*Ada/);
      expect(succeeded(await space.run(["grep", note, FILE])).stdout).toMatch(/4.*1 kept/);
      succeeded(await space.run(["export", FILE, "--format", "otlp", "-o", "trace.json"]));
      const { spans } = JSON.parse(space.read("trace.json").toString()).resourceSpans[0].scopeSpans[0];
      const { attributes } = spans.find(({ name }) => name === "tools/call note");
      expect(attributes).toContainEqual({ key: "network.transport", value: { stringValue: "pipe" } });
    });

    test("a changed request or answer is an error for the program, and the report has the field", async () => {
      const space = new McpWorkspace(runtime);
      const recorded = await space.keep(agent("note=milk,consult"));
      const changed = agent("note=silk,consult");
      const missed = await space.replay(changed);
      expect(missed.code).toBe(1);
      expect(said(missed)[0]).toMatch(/-32603: codeinstances: .* differs from call 4 at params.arguments.text/);
      expect(missed.stderr).toContain("[-milk-]{+silk+}");
      const ignoring = await space.replay(changed, { flags: ["--ignore", "params.arguments.text"] });
      expect(succeeded(ignoring).stdout).toBe(recorded.stdout);
      const loose = await space.report(agent("note=silk,consult=a poem"), { flags: ["--loose"] });
      expect(loose.divergences.map(({ kind, changes }) => `${kind} ${changes?.[0].path}`)).toEqual([
        "loose-match params.arguments.text",
        "loose-match result.content.text",
      ]);
      const answered = await space.replay(agent("note=milk,consult=a poem"));
      expect(answered.code).toBe(1);
      expect(said(answered).at(-1)).toContain("the program's answer differs at result.content.text, in call 6");
    });

    test("requests that were made together may come in another order", async () => {
      const space = new McpWorkspace(runtime);
      const recorded = await space.keep(agent("together=a+b+c"));
      expect(succeeded(await space.replay(agent("together=c+a+b"))).stdout).toBe(recorded.stdout);
    });

    test("the tokens that a server gets stay out of the file", async () => {
      const space = new McpWorkspace(runtime);
      const [variable, argument] = ["k3Jd8sLq0Zx7Vb2Nm5Tw", "p9Qw4Er7Ty1Ui6Op3As8"];
      const recorded = await space.keep(agent("whoami", "--api-key", argument), { env: { NOTES_TOKEN: variable } });
      expect(recorded.stdout).toContain(`${variable} --api-key ${argument}`);
      const kept = JSON.stringify(await space.show());
      expect(kept).toContain("--api-key REDACTED");
      for (const secret of [variable, argument]) expect(kept).not.toContain(secret);
      succeeded(await space.replay());
    });

    test("a fork starts the real server, repeats the handshake, and says what it never saw", async () => {
      const space = new McpWorkspace(runtime);
      const recorded = await space.keep(agent("note=milk,note=eggs,consult,crash"));
      space.install();
      const fork = (...flags: string[]) => space.run(["fork", FILE, "-o", "fork.instance", ...flags]);
      const forked = succeeded(await fork("--at", "5", "--", ...agent("note=milk,note=tea,consult")));
      expect(said(forked).slice(0, 2)).toEqual([said(recorded)[0], expect.stringMatching(/^1 kept/)]);
      expect(space.served).toEqual(["note", "consult"]);
      expect(forked.stderr).toContain("never saw the replayed call 4 (note)");
      expect(forked.stderr).not.toContain("giving up");
      rmSync(space.path("server.mjs"));
      expect(succeeded(await space.replay([], { file: "fork.instance" })).stdout).toBe(forked.stdout);
    });

    test("--run-tool asks the real server, and compares its answers", async () => {
      const space = new McpWorkspace(runtime);
      await space.keep(agent("list,note=milk"));
      space.install();
      const { divergences } = await space.report([], { flags: ["--run-tool", "*server.*"] });
      expect(space.served).toEqual(["note"]);
      const calls = divergences.filter(({ call }) => call && call.method !== "RUN");
      expect(calls).toMatchObject([
        { kind: "changed-answer", call: { seq: 5 }, changes: [{ path: "result.content[0].text" }] },
      ]);
    });

    test("a tool's files are in the workspace before its answer is given", async () => {
      const space = new McpWorkspace(runtime);
      const recorded = await space.keep(agent("save=out.txt,note=milk"), { flags: ["--workspace", "."] });
      rmSync(space.path("out.txt"));
      expect(succeeded(await space.replay([], { env: { TMPDIR: temporaryFolder() } })).stdout).toBe(recorded.stdout);
    });
  },
  ONE_CLI,
);
