import { afterAll, describe, expect } from "bun:test";
import { dirname, join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { startSplit } from "../support/split.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { Workspace } from "../support/workspace.ts";

const SLOW = 120_000;
const PROGRAMS = join(import.meta.dirname, "programs");
const node = (name) => (port) => [NODE, join(PROGRAMS, "javascript/scopes", name), `${port}`];
const uvicorn = (port) => [join(dirname(toolchain("servers")), "uvicorn"), "batching_app:app", "--port", `${port}`];

describe("no false match", () => {
  const [runtime] = RUNTIMES;
  afterAll(cleanUp);

  for (const [language, test, command] of [
    ["Python", testWith("servers"), uvicorn],
    ["JavaScript", testWith(), node("batching.mjs")],
  ]) {
    test(
      `where a timer in ${language} does one request's work in another's context`,
      async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
        const env = { API: upstream.origin, PYTHONPATH: join(PROGRAMS, "servers") };
        const server = await startSplit(workspace, command, { env: { ...env, EXPECTED: "2" } });
        const first = server.post("/queue/hold", {});
        await server.running.printed("holding");
        await Promise.all([first, server.post("/queue/other", {})]);
        const { runs } = await server.stop();
        await upstream.stop();
        const [hold, other] = ["hold", "other"].map((word) => runs.find(({ name }) => name.endsWith(word)));
        expect(hold.own.map(({ line }) => line)).toEqual(["GET /work/hold", "GET /work/other"]);
        for (const [{ file }, kind, doubt] of [
          [hold, "never-made", "a recorded call that wasn't made may be another's"],
          [other, "unknown-request", "a call that this file lacks may be in another's"],
        ]) {
          const { kinds, notes } = await workspace.report([], { file, env });
          expect(kinds).toContain(kind);
          expect(notes.find((note) => note.includes("overlapped with others"))).toContain(doubt);
        }
      },
      SLOW,
    );
  }

  testWith()(
    "where a server sends a request to itself as it starts, or changes a trailer",
    async () => {
      const workspace = new Workspace(runtime);
      const server = await startSplit(workspace, node("warm-up.mjs"));
      await (await server.post("/ask", {})).text();
      const [{ file }] = (await server.stop()).runs;
      const kindsWith = async (env) => (await workspace.report([], { file, env })).kinds;
      expect(await kindsWith({ WARMS_UP: "1" })).toEqual([]);
      expect(await kindsWith({ TOTAL: "2" })).toEqual(["response"]);
    },
    SLOW,
  );
});
