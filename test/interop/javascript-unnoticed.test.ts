import { expect } from "bun:test";
import { Running } from "../support/running.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { ENGINES, ONE_CLI, program } from "./javascript-servers.ts";

/** Each kind of mock in mocks.mjs, something that it prints, and the engines on which it works at all. */
const MOCKS = [
  { kind: "nock", prints: '["mocked","mocked"]', engines: ["the current Node", "Bun"] },
  { kind: "lookup", prints: "[36]" },
  { kind: "timers", prints: "[[1000000000005," },
  { kind: "files", prints: "[36]", engines: ["Node"] },
];

const besideServer = (command) => withoutNetwork([NODE, program("isolated.mjs"), ...command]);

describeRuntimes(
  "A JavaScript program's mocks win, and what they let through is recorded",
  (runtime) => {
    for (const { kind, prints, engines } of MOCKS) {
      for (const { name, label, command, needs } of ENGINES) {
        if (engines && !engines.includes(name)) continue;
        testWith("unshare", ...needs)(`${kind} with ${name === engines?.[0] ? name : label}`, async () => {
          const [workspace, agent] = [new Workspace(runtime), [...command(), program("mocks.mjs"), kind]];
          const bare = succeeded(await new Running(besideServer(agent)).finished).stdout;
          expect(bare).toContain(prints);
          const recorded = await workspace.record(agent, { flags: ["--no-gate"], wrap: besideServer });
          expect(succeeded(recorded).stdout).toBe(bare);
          expect(succeeded(await workspace.replay([], { wrap: withoutNetwork })).stdout).toBe(bare);
          const { calls } = await workspace.show();
          expect(calls.filter(({ response }) => response)).toHaveLength(1);
        });
      }
    }
  },
  ONE_CLI,
);
