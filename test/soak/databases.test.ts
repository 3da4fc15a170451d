import { afterAll, expect } from "bun:test";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startPostgres } from "../support/postgres.ts";
import { startRedis } from "../support/redis.ts";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith } from "../support/toolchains.ts";
import { Workspace } from "../support/workspace.ts";
import { countsByLane, entriesOf } from "./support/journal.ts";
import { eventually, expectNoLeftovers } from "./support/leftovers.ts";
import { draw, sized, tell } from "./support/settings.ts";

const checked = { kills: 0, calls: 0 };
const load = (input) => [NODE, join(import.meta.dirname, "programs/database-load.mjs"), JSON.stringify(input)];

afterAll(() => tell(`${checked.kills} kills among database calls; ${checked.calls} finished ones replayed`));

describeRuntimes(extended("kill -9 of the recorder among database calls"), (runtime) => {
  for (let round = 1; round <= sized(1, 10); round++) {
    testWith(
      "postgres",
      "redis",
      "redis-cli",
      "unshare",
    )(`loses no answer and repeats no write, round ${round}`, async () => {
      const [workspace, postgres, redis] = [new Workspace(runtime), await startPostgres(), await startRedis()];
      postgres.sql("create table soak (name text)");
      const input = { postgres: postgres.url, redis: redis.url };
      const recording = workspace.startRecording(load({ ...input, journal: workspace.write("recorded", "") }));
      const moment = 1 + draw(sized(100, 1500), "database calls", runtime.name, round);
      const isLateEnough = (entries) => entries.length >= moment && !countsByLane(entries, 6).includes(0);
      expect(isLateEnough(await eventually(() => entriesOf(workspace, "recorded"), isLateEnough))).toBe(true);
      await sleep(draw(10, "database delay", runtime.name, round));
      recording.kill("SIGKILL");
      await recording.finished;
      await expectNoLeftovers(workspace);

      const finished = entriesOf(workspace, "recorded");
      const written = [postgres.sql("select name from soak"), redis.cli("LRANGE", "soak", "0", "-1")]
        .join("\n")
        .split("\n");
      expect(new Set(written).size).toBe(written.length);
      expect(written).toEqual(expect.arrayContaining(finished.map(({ lane, step }) => `${lane}/${step}`)));
      await Promise.all([postgres.stop(), redis.stop()]);
      expect(workspace.read().includes(postgres.password)).toBe(false);

      const journal = workspace.write("replayed", "");
      const { stderr } = await workspace.replay(load({ ...input, counts: countsByLane(finished, 6), journal }));
      expect(entriesOf(workspace, "replayed"), stderr).toEqual(finished);
      checked.kills++;
      checked.calls += finished.length;
    });
  }
});
