import { afterAll, expect, test } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { runsIn, startSplit } from "../support/split.ts";
import { extended } from "../support/suites.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { eventually, expectNoLeftovers } from "./support/leftovers.ts";
import { draw, sized, tell } from "./support/settings.ts";

const CLIENTS = 12;
const checked = { kills: 0, requests: 0 };

/** Answers each request with what two calls of its own gave. */
async function server(_, { port, origin }) {
  const { createServer } = await import("node:http");
  const ask = async (path) => (await fetch(origin + path)).text();
  createServer(async (request, response) => {
    if (request.url === "/quit") process.exit();
    const answers = await Promise.all([ask(`${request.url}/a`), ask(`${request.url}/b`)]).catch(() => undefined);
    response.writeHead(answers ? 200 : 500).end(answers?.join(" "));
  }).listen(port, "127.0.0.1");
}

afterAll(() =>
  tell(
    `${checked.kills} kills of a server's recorder; ${checked.requests} answered requests found with their own calls`,
  ),
);

describeRuntimes(extended("kill -9 of a server's recorder"), (runtime) => {
  for (let round = 1; round <= sized(1, 10); round++) {
    test(`leaves each answered request its own calls, in a file that opens, round ${round}`, async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const split = await startSplit(workspace, (port) => workspace.program(server, { port, origin: upstream.origin }));
      const answered = new Map([["GET /first", await (await split.fetch("/first")).text()]]);
      // However soon the kill comes, there is then a whole run to replay.
      await eventually(
        () => runsIn(workspace).catch(() => []),
        (runs) => runs.some(({ id, name }) => id && answered.has(name)),
      );
      let isKilled = false;
      const clients = Array.from({ length: CLIENTS }, async (_, client) => {
        for (let step = 0; !isKilled; step++) {
          const response = await split.fetch(`/${client}/${step}`).catch(() => undefined);
          const text = await response?.text().catch(() => undefined);
          if (response?.ok && text && !isKilled) answered.set(`GET /${client}/${step}`, text);
        }
      });
      const moment = 4 * CLIENTS + draw(sized(30, 800), "requests", runtime.name, round);
      await eventually(
        () => answered.size,
        (count) => count >= moment,
      );
      isKilled = true;
      split.running.kill("SIGKILL");
      await split.running.finished;
      // The server outlives its recorder.
      await split.fetch("/quit").catch(() => {});
      await Promise.all(clients);
      await expectNoLeftovers(workspace);
      await upstream.stop();

      const runs = await runsIn(workspace);
      const byName = new Map(runs.map((run) => [run.name, run]));
      const ownAnswers = (name) =>
        byName
          .get(name)
          ?.own.toSorted((a, b) => a.line.localeCompare(b.line))
          .map(({ answer }) => answer)
          .join(" ");
      expect([...answered].filter(([name, text]) => ownAnswers(name) !== text)).toEqual([]);
      expect(runs.filter(({ name, own }) => own.some(({ line }) => !line.startsWith(`${name}/`)))).toEqual([]);
      const sealed = runs.filter(({ id, name }) => id && answered.has(name));
      succeeded(await workspace.replay([], { file: sealed[draw(sealed.length, "replayed", round)].file }));
      checked.kills++;
      checked.requests += answered.size;
    });
  }
});
