import { expect } from "bun:test";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { said, Workspace } from "../support/workspace.ts";
import { ENGINES, ONE_CLI, program, RESOLVE, startServers } from "./javascript-servers.ts";

describeRuntimes(
  "MCP over stdio",
  (runtime) => {
    for (const { label, command, needs } of ENGINES) {
      testWith(...needs)(`the calls of a tool server replay, with the client on ${label}`, async () => {
        const servers = startServers();
        const agent = [...command(), program("mcp-client.mjs"), NODE, ...servers.origins];
        const { replayed } = await new Workspace(runtime).roundTrip(agent, [servers], { flags: RESOLVE });
        expect(servers.answers).toHaveLength(4);
        expect(said(replayed)).toEqual(servers.answers);
      });
    }
  },
  ONE_CLI,
);
