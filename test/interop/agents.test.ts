import { expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtime as ownRuntime } from "../../src/runtime/runtime.ts";
import { withRun } from "../../src/store/open-run.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { AGENTS, KEY, LOGIN, PORT } from "./coding-agents.ts";

const MODEL = join(import.meta.dirname, "programs/stand-in-model.mjs");
/** How often each kind of replay is made. */
const ROUNDS = Number(process.env.CODEINSTANCES_TEST_AGENT_ROUNDS ?? 1);
/** These are 26 hours apart, so the second always has a later date. */
const [EARLY_ZONE, LATE_ZONE] = ["Etc/GMT+12", "Etc/GMT-14"];

/** Each entry's time and bytes, by its path. */
function stateOf(folder: string) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => {
      const stats = lstatSync(join(folder, name));
      return [name, stats.mtimeMs, stats.isFile() && Bun.hash(readFileSync(join(folder, name)))];
    });
}

/** All that an instance holds, unpacked. */
function keptText(file: string) {
  const unpacked = (key, value) => (key === "bytes" ? Buffer.from(value.read()).toString() : value);
  return withRun(ownRuntime, file, ({ events }) => JSON.stringify(events, unpacked));
}

function declareAgents(runtime) {
  for (const agent of AGENTS) {
    const needs = testWith(agent.program, "git", "unshare", "faketime");
    needs(
      `${agent.name} edits a file, and replays with no flag but --workspace`,
      async () => {
        const workspace = new Workspace(runtime);
        const [repository, home, otherHome, file] = ["repo", "home", "other", "fix.instance"].map((name) =>
          workspace.path(name),
        );
        const memory = agent.memory && { [agent.memory(repository)]: "Pat likes tea.\n" };
        for (const [name, text] of Object.entries({ ...agent.home, ...memory })) {
          mkdirSync(dirname(join(home, name)), { recursive: true });
          workspace.write(`home/${name}`, text);
        }
        for (const folder of [repository, otherHome]) mkdirSync(folder);
        workspace.write("repo/greeting.txt", "helo\n");
        const commit =
          "git init -qb main && git add . && git -c user.name=Pat -c user.email=pat@example.com commit -qm first";
        execFileSync("sh", ["-c", commit], { cwd: repository, env: cleanEnvironment({ HOME: home }) });
        const command = (instruction) => [toolchain(agent.program), ...agent.args, instruction];
        const env = { ...agent.env, HOME: home, TZ: EARLY_ZONE };
        const here = { file, cwd: repository, env, wrap: withoutNetwork };

        const withModel = (words) => withoutNetwork([NODE, MODEL, PORT, ...words]);
        const recording = ["record", "--workspace", ".", "-o", file, "--", ...command("fix the greeting")];
        succeeded(await workspace.run(recording, { ...here, wrap: withModel }));
        expect(workspace.read("repo/greeting.txt").toString()).toMatch(/^hello \w{12}\n$/);
        const before = [repository, home].map(stateOf);
        const { calls, odd_spots } = await workspace.show(file);
        const turns = calls.flatMap(({ llm, later_llm = [] }) => (llm ? [llm, ...later_llm] : []));
        const last = { conversation: 1, new_messages: [{ role: "tool" }], text: expect.stringContaining("Fixed it") };
        expect([turns.at(-1), odd_spots]).toMatchObject([last, []]);

        async function matches(options) {
          for (let round = 0; round < ROUNDS; round++) {
            const { notes, divergences } = await workspace.report([], options);
            expect(divergences).toEqual([]);
            expect(notes.join()).toContain(`the rules for ${agent.name} let these vary in requests`);
            expect(notes.join()).not.toContain("matched nothing");
          }
        }
        await matches(here);
        const changed = await workspace.report(command("break the greeting"), here);
        expect(changed.divergences[0].changes[0].excerpts[0]).toContainEqual({ kind: "added", text: "break" });
        const elsewhere = { file, cwd: otherHome, env: { ...env, HOME: otherHome }, wrap: withoutNetwork };
        await matches(elsewhere);
        expect([repository, home].map(stateOf)).toEqual(before);

        for (const folder of [repository, home]) rmSync(folder, { recursive: true });
        // A replay sets the recorded time zone again, unless it is told to leave the clock alone.
        const tomorrow = agent.isStatic
          ? { env: { ...elsewhere.env, TZ: LATE_ZONE }, flags: ["--no-values"] }
          : { wrap: (words) => withoutNetwork([toolchain("faketime"), "-f", "+1d", ...words]) };
        await matches({ ...elsewhere, ...tomorrow });
        expect(readdirSync(workspace.folder)).not.toContainAnyValues(["repo", "home"]);
        expect(readdirSync(otherHome)).toEqual([]);

        const kept = await keptText(file);
        expect(kept).toContain("Be brief.");
        expect(kept.includes("Pat likes tea.")).toBe(memory !== undefined);
        for (const secret of [KEY, LOGIN]) expect(kept).not.toContain(secret);
      },
      ROUNDS * 180_000,
    );
  }
}

describeRuntimes(extended("coding agents"), declareAgents, RUNTIMES.slice(0, 1));
