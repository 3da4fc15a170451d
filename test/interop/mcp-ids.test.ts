import { expect } from "bun:test";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";
import { type Wrapper, withoutNetwork } from "../support/wrappers.ts";
import { ONE_CLI, program } from "./javascript-servers.ts";

/** Each run has a loopback of its own, so any port is free. */
const PORT = "8123";
const BESIDE_SERVER =
  'mkfifo ready; "$0" "$1" "$2" >ready & read -r _ <ready; shift 2; "$@"; status=$?; kill $!; exit $status';
const withServer: Wrapper = (command) =>
  withoutNetwork(["sh", "-c", BESIDE_SERVER, NODE, program("mcp-remote-server.mjs"), PORT, ...command]);

describeRuntimes(
  "the MCP SDK gets its answers when its ids have changed",
  (runtime) => {
    for (const transport of ["json", "events", "sse", "socket"]) {
      testWith("unshare")(`over ${transport}`, async () => {
        const workspace = new Workspace(runtime);
        const url = `${transport === "socket" ? "ws" : "http"}://127.0.0.1:${PORT}/${transport}`;
        const client = [NODE, program("mcp-remote-client.mjs"), transport, url];
        const env = { HOME: workspace.folder };
        const recorded = said(succeeded(await workspace.record(client, { wrap: withServer, env })));
        expect(recorded).toHaveLength(transport === "json" ? 2 : 4);
        if (transport !== "socket") {
          const { stdout } = succeeded(await workspace.run(["show", FILE]));
          expect(stdout).not.toMatch(/odd spot|gave up/);
          expect(stdout.match(/tool result /g)).toHaveLength(2);
        }
        const replay = (args, flags) => workspace.replay([...client, ...args], { flags, wrap: withoutNetwork, env });

        // Every id is now the one that the next request had.
        const ignoring = ["--ignore", "id", "--ignore", "progressToken"];
        expect(said(succeeded(await replay(["1"], ignoring)))).toEqual(recorded);

        const loose = await replay(["1"], ["--loose"]);
        expect(said(loose)).toEqual(recorded);
        expect(loose.stderr.match(/though it differs/g)).toHaveLength(4);
        expect(loose.code).toBe(1);

        // A socket's messages must come in their order, so only HTTP can leave one out.
        if (transport !== "socket") expect(said(await replay(["0", "skip"], ["--loose"]))).toEqual(recorded);
      });
    }
  },
  ONE_CLI,
);
