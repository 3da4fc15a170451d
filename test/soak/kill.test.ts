import { afterAll, expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bodyPieces, readWhole } from "../../src/model/run.ts";
import { runtime as ownRuntime } from "../../src/runtime/runtime.ts";
import { withRun } from "../../src/store/open-run.ts";
import { decodeContent } from "../../src/wire/content-encoding.ts";
import { startServer } from "../support/http2/start-server.ts";
import { describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { FILE, Workspace } from "../support/workspace.ts";
import { countsByLane, entriesOf } from "./support/journal.ts";
import { eventually, expectNoLeftovers } from "./support/leftovers.ts";
import { draw, sized, tell } from "./support/settings.ts";

const KILLS = sized(1, Math.ceil(200 / RUNTIMES.length));
const env = { SOAK_API_KEY: "sk-soak-4f9c1e7b2a6d8035c4e1" };
const checked = { kills: 0, calls: 0 };

const load = (input) => [NODE, join(import.meta.dirname, "programs/load.mjs"), JSON.stringify(input)];

function keptDigests(workspace: Workspace) {
  return withRun(ownRuntime, workspace.path(FILE), ({ calls }) => {
    const digests = calls.map((call) => {
      const answer = readWhole(bodyPieces(call, "response"));
      const decoded = decodeContent(answer, call.response?.headers ?? [], ownRuntime.codecs) ?? answer;
      return [call.request.url, createHash("sha256").update(decoded).digest("hex")] as const;
    });
    return new Map(digests);
  });
}

afterAll(() => tell(`${checked.kills} kills under load; ${checked.calls} finished calls found whole and replayed`));

describeRuntimes(extended("kill -9 of the recorder"), (runtime) => {
  for (let round = 1; round <= KILLS; round++) {
    test(`under load loses no finished call, round ${round}`, async () => {
      const [workspace, server] = [
        new Workspace(runtime),
        await startServer("../../soak/programs/load-server.mjs", true),
      ];
      const input = { origin: server.origin, seed: draw(1e9, runtime.name, round) };
      const journal = workspace.write("recorded", "");
      const recording = workspace.startRecording(load({ ...input, journal }), { env });
      const moment = sized(20, 1) + draw(80, "calls", input.seed);
      await eventually(
        () => entriesOf(workspace, "recorded").length,
        (count) => count >= moment,
      );
      await sleep(draw(10, "delay", input.seed));
      recording.kill("SIGKILL");
      expect((await recording.finished).signal).toBe("SIGKILL");
      await expectNoLeftovers(workspace);
      await server.stop();

      const finished = entriesOf(workspace, "recorded");
      expect(finished.length).toBeGreaterThanOrEqual(moment);
      const kept = await keptDigests(workspace);
      expect(finished.filter(({ path, digest }) => kept.get(server.origin + path) !== digest)).toEqual([]);

      const counts = countsByLane(finished, 8);
      const { stderr } = await workspace.replay(load({ ...input, counts, journal: workspace.write("replayed", "") }));
      expect(entriesOf(workspace, "replayed"), stderr).toEqual(finished);
      checked.kills++;
      checked.calls += finished.length;
      rmSync(workspace.path(FILE));
    });
  }

  for (let round = 1; round <= sized(1, 5); round++) {
    test(`as it starts leaves nothing behind, round ${round}`, async () => {
      const workspace = new Workspace(runtime);
      const recording = workspace.startRecording(["cat"], { stdin: true });
      await eventually(
        () => readdirSync(workspace.path("tmp")),
        (names) => names.length > 0,
      );
      await sleep(draw(40, "start", runtime.name, round));
      recording.kill("SIGKILL");
      await expectNoLeftovers(workspace);
    });
  }

  test("leaves no reader on its stdin", async () => {
    const workspace = new Workspace(runtime);
    const fromIdlePipe = (command) => [
      "sh",
      "-c",
      'cd /; sleep 60 | (cd "$0"; exec "$@")',
      workspace.folder,
      ...command,
    ];
    const script = "echo started; sleep 0.3; kill -9 $PPID";
    await workspace.startRecording(["sh", "-c", script], { wrap: fromIdlePipe }).printed("started");
    await expectNoLeftovers(workspace);
  });
});
