import { expect } from "bun:test";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import { cleanUpLater } from "../../support/cleanup.ts";
import { describeRuntimes } from "../../support/runtimes.ts";
import { runsIn } from "../../support/split.ts";
import { ROOT, testWith, toolchain } from "../../support/toolchains.ts";
import { startUpstream } from "../../support/upstream.ts";
import { succeeded, Workspace } from "../../support/workspace.ts";

const test = testWith("python3.9");
const SLOW = 120_000;

async function recordedJob(runtime) {
  const workspace = new Workspace(runtime);
  const upstream = await startUpstream({ routes: { "/next": (request) => request.reply(`job-${request.token}`) } });
  const env = { API: upstream.origin, PYTHONPATH: join(ROOT, "src/shims/python_package") };
  const command = [toolchain("python3.9"), join(import.meta.dirname, "worker.py")];
  succeeded(await workspace.record(command, { file: "runs", flags: ["--split"], env }));
  const [{ file }] = await runsIn(workspace);
  async function fork(flags, more) {
    const before = upstream.requests.length;
    const finished = await workspace.run(["fork", file, "-o", "forks/a.instance", ...flags], {
      env: { ...env, ...more },
    });
    return { ...finished, live: upstream.requests.slice(before).map(({ path }) => path) };
  }
  const report = (more, replayed = file) => workspace.report([], { file: replayed, env: { ...env, ...more } });
  return { fork, report, upstream, host: new URL(upstream.origin).host };
}

describeRuntimes("a fork of a job", (runtime) => {
  test(
    "holds back another consumer that asks for work before the job begins",
    async () => {
      const { fork, report, upstream, host } = await recordedJob(runtime);
      for (const [flags, SECOND] of [
        [["--live", host], "/next?consumer=2"],
        [["--at", "2"], "/next"],
      ]) {
        expect(await fork(flags, { SECOND })).toMatchObject({ code: 0, live: ["/work"] });
      }
      await upstream.stop();
      for (const file of [undefined, "forks/a.instance"])
        expect((await report({ SECOND: "/next" }, file)).divergences).toEqual([]);
    },
    SLOW,
  );

  test(
    "sends a new call of the start-up only to a server that --live names",
    async () => {
      const { fork, host } = await recordedJob(runtime);
      const changed = { SETTINGS: "/settings" };
      expect(await fork(["--at", "divergence"], changed)).toMatchObject({
        code: 1,
        live: [],
        stderr: expect.stringContaining(`give --live ${host}`),
      });
      const named = await fork(["--at", "divergence", "--live", host], changed);
      expect(named).toMatchObject({ code: 0, live: ["/settings", "/work"] });
    },
    SLOW,
  );

  test(
    "keeps the start-up from a queue whose protocol isn't recorded",
    async () => {
      const { fork } = await recordedJob(runtime);
      const heard = [];
      const broker = net.createServer((socket) => socket.on("data", (bytes) => socket.end(`${heard.push(bytes)}`)));
      await once(broker.listen(0, "127.0.0.1"), "listening");
      cleanUpLater(async () => void broker.close());
      const host = `127.0.0.1:${broker.address().port}`;
      const { stderr } = await fork(["--at", "1"], { SECOND: "unread", BROKER: `amqp://${host}` });
      expect(heard).toEqual([]);
      expect(stderr).toContain(`give --live ${host}`);
    },
    SLOW,
  );
});
