import { expect } from "bun:test";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { ENGINES, ONE_CLI, program } from "./javascript-servers.ts";

describeRuntimes(
  "JavaScript's temporary names",
  (runtime) => {
    for (const { label, command, needs } of ENGINES) {
      testWith(...needs)(`${label}: they come back, unless a folder of that name holds something`, async () => {
        const workspace = new Workspace(runtime);
        const agent = [...command(), program("temporary-names.mjs")];
        const [recorded] = said(succeeded(await workspace.record([...agent, "leave"])));
        expect(recorded).toMatchObject({ errors: ["ENOENT", "ENOENT"], isPrivate: true });
        expect(new Set(recorded.paths).size).toBeGreaterThanOrEqual(16);
        // The recording has left its empty folders behind, and the first replay removes them.
        for (const _ of ["left", "removed"]) expect(said(succeeded(await workspace.replay(agent)))).toEqual([recorded]);
        expect(recorded.disposed.filter(existsSync)).toEqual([]);
        expect(readdirSync(workspace.path("tmp")).filter((name) => name.startsWith("job-"))).toEqual([]);

        succeeded(await workspace.replay());
        writeFileSync(`${recorded.paths[0]}/result.txt`, "mine");
        const { notes, kinds } = await workspace.report();
        expect(kinds).toHaveLength(1);
        expect(notes).toEqual([expect.stringMatching(/temporary-names.mjs:11 .*is taken/)]);
        expect(readFileSync(`${recorded.paths[0]}/result.txt`, "utf8")).toBe("mine");
      });
    }
  },
  ONE_CLI,
);
