// With --no-gate, only a shim keeps these calls from the server.
import { expect } from "bun:test";
import { GO_TEST_TIMEOUT_MS, GoProject } from "../interop/go-hook-project.ts";
import { startServers } from "../interop/javascript-servers.ts";
import { BUN, DENO } from "../support/runtimes.ts";
import { testWith, testWithBuild } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";
import { describeGate, eventually, ONE_RUNTIME } from "./support.ts";

const flags = ["--no-gate"];

const WAIT_FOR_THE_END = `os.WriteFile("started", nil, 0o600)
for err := error(nil); err == nil; _, err = os.Stat(os.Getenv("CODEINSTANCES_SETTINGS")) {}`;
const LEAVE_RUNNING = `rm -f late started; setsid "$@" >late 2>&1 </dev/null & until test -e started; do sleep 0.02; done`;

describeGate(
  "shims without the gate",
  (runtime) => {
    testWithBuild("catch Bun's fetch and WebSocket with `proxy: false`", async () => {
      const [workspace, servers] = [new Workspace(runtime), startServers()];
      const source = `const [origin, options] = [process.argv[2], { proxy: false }];
        console.log(JSON.stringify(await (await fetch(origin, options)).text()));
        console.log(JSON.stringify(await (await fetch({ url: origin, ...options })).text()));
        console.log(JSON.stringify(await (await require("undici").fetch(origin, options)).text()));
        const socket = new WebSocket(origin.replace("http", "ws"), options);
        socket.onopen = () => socket.send("ask");
        socket.onmessage = ({ data }) => (console.log(JSON.stringify(data)), socket.close());`;
      succeeded(await workspace.record([BUN, workspace.write("agent.mjs", source), servers.origins[0]], { flags }));
      const replayed = await workspace.replay([], { flags });
      expect(servers.answers).toHaveLength(4);
      expect(said(succeeded(replayed))).toEqual(servers.answers);
    });

    for (const [engine, command, options] of [
      ["Bun", [BUN], "{ proxy: origin }"],
      ["Deno", [DENO, "run", "-A"], "{ client: Deno.createHttpClient({ proxy: { url: origin } }) }"],
    ]) {
      testWithBuild(`name ${engine}'s fetch through a proxy of its own, unless the gate catches it`, async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
        const source = `const origin = process.argv[2]; console.log((await fetch("http://service.test/", ${options})).status);`;
        const program = [...command, workspace.write("agent.mjs", source), upstream.origin];
        const warning = "could not catch a client that sets its own `proxy`";
        expect(succeeded(await workspace.record(program, { flags: ["--gate"] })).stderr).not.toContain(warning);
        expect(succeeded(await workspace.record(program, { flags })).stderr).toContain(warning);
        expect((await workspace.replay([], { flags })).stderr).toContain(warning);
        expect((await workspace.replay([], { flags: ["--gate"] })).stderr).not.toContain(warning);
      });
    }

    testWithBuild("name the fetch of Bun's that can't be hooked, if the code may give it a proxy", async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const warning = "could not watch `Bun.fetch`";
      const write = (getsFetch, options) => {
        workspace.write("options.mjs", `export default ${options};`);
        const call = `console.log((await ask(process.argv[2], options)).status);`;
        return workspace.write("agent.mjs", `import options from "./options.mjs";\n${getsFetch};\n${call}`);
      };
      const program = [BUN, write("const ask = Bun.fetch", "{}"), upstream.origin];
      succeeded(await workspace.record(program, { flags }));
      await upstream.stop();
      expect(succeeded(await workspace.replay([], { flags })).stderr).not.toContain(warning);
      for (const getsFetch of [
        "const ask = Bun.fetch",
        "const { file, fetch: ask } = Bun",
        'import { fetch as ask } from "bun"',
        'const { fetch: ask } = await import("bun")',
        'const ask = require("bun").fetch',
        'import * as runtime from "bun"; const ask = runtime.fetch',
        "const runtime = global.Bun; const { fetch: ask } = runtime",
        'import ask from "node-fetch"',
      ]) {
        write(getsFetch, "{ proxy: process.argv[2] }");
        expect((await workspace.replay([], { flags })).stderr, getsFetch).toContain(warning);
      }
      expect((await workspace.replay([], { flags: ["--gate"] })).stderr).not.toContain(warning);
      workspace.write("late.cjs", "");
      const keepsMatch = '/(kept)/.exec("kept"); require("./late.cjs"); if (RegExp.$1 !== "kept") process.exit(1)';
      write(`const ask = fetch; const handlers = [Bun.version, { fetch }]; ${keepsMatch}`, "{ proxy: false }");
      expect(succeeded(await workspace.replay([], { flags })).stderr).not.toContain(warning);
    });

    testWith("go", "setsid")(
      "let a Go process go live after a recording's end, and not after a fork's",
      async () => {
        const [project, upstream] = [new GoProject("clients"), await startUpstream()];
        project.edit("for _, url := range", `${WAIT_FOR_THE_END}\nfor _, url := range`);
        const lateOutput = async () => {
          await eventually(() => project.read("late").length > 0);
          return project.read("late").toString();
        };
        succeeded(await project.record(["sh", "-c", LEAVE_RUNNING, "sh", project.build(), upstream.origin], { flags }));
        expect(await lateOutput()).toStartWith("HTTP/1.1 ");
        succeeded(await project.run(["fork", FILE, "--at", "1", "--offline", ...flags]));
        expect(await lateOutput()).toContain("connection refused");
        expect(upstream.requests).toHaveLength(1);
      },
      GO_TEST_TIMEOUT_MS,
    );
  },
  ONE_RUNTIME,
);
