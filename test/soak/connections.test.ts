import { expect, test } from "bun:test";
import { setTimeout as sleep } from "node:timers/promises";
import { describeRuntimes } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { testWith } from "../support/toolchains.ts";
import { type Incoming, type Routes, startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { withDescriptorLimit } from "../support/wrappers.ts";
import { descriptorCount, eventually, expectNoLeftovers } from "./support/leftovers.ts";
import { draw, sized, tell } from "./support/settings.ts";

const AT_ONCE = 256;
const HEAD = "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n";

/** Every way for a connection to end. A stalled server doesn't even answer a close. */
const ENDINGS: Routes = {
  "/whole": (request) => request.reply(),
  "/close": (request) => request.reply(request.token, ["Connection: close"]).then(() => request.wire.socket.end()),
  "/reset": (request) => request.wire.socket.resetAndDestroy(),
  "/short": (request) => request.send(HEAD + request.token).then(() => request.wire.socket.end()),
  "/stall": (request) => {
    request.wire.socket.pause();
    return request.send(HEAD);
  },
};

describeRuntimes(extended("connections under strain"), (runtime) => {
  test(`${AT_ONCE} at once are recorded and replayed`, async () => {
    const waiting: Incoming[] = [];
    const gather = (request) => waiting.push(request) === AT_ONCE && waiting.map((each) => each.reply());
    const upstream = await startUpstream({ secure: sized(0, 1) === 1, routes: { "*": gather } });
    const workspace = new Workspace(runtime);
    const program = workspace.program(
      async ({ call, say }, { origin, count }) => {
        const calls = Array.from({ length: count }, (_, index) => call(`${origin}/${index}`));
        for (const [index, { body }] of (await Promise.all(calls)).entries()) say(`/${index} ${body}`);
      },
      { origin: upstream.origin, count: AT_ONCE },
    );
    const { replayed } = await workspace.roundTrip(program, [upstream]);
    expect(said(replayed).sort()).toEqual(waiting.map(({ path, token }) => `${path} ${token}`).sort());
    await expectNoLeftovers(workspace);
  });

  testWith("prlimit")("give back their descriptors at once, however they end", async () => {
    const [plain, secure] = [
      await startUpstream({ routes: ENDINGS }),
      await startUpstream({ routes: ENDINGS, secure: true }),
    ];
    const urls = Object.keys(ENDINGS).flatMap((path) => [
      plain.origin + path,
      secure.origin + path.replace("reset", "short"),
    ]);
    const plan = Array.from({ length: sized(100, 3000) }, (_, index) => urls[draw(urls.length, "ending", index)]);
    const workspace = new Workspace(runtime);
    const program = workspace.program(
      async ({ connect, say }, rounds) => {
        const input = process.stdin[Symbol.asyncIterator]();
        for (const round of rounds) {
          const lane = async () => {
            for (let url = round.pop(); url; url = round.pop()) {
              const { origin, pathname } = new URL(url);
              const wire = await connect(origin);
              await wire.request("GET", pathname);
              await (pathname === "/stall" ? wire.head() : wire.response());
              wire.close();
            }
          };
          await Promise.all([lane(), lane(), lane(), lane()]);
          say("resting");
          await input.next();
        }
        process.exit();
      },
      [urls, plan],
    );
    const recording = workspace.startRecording(program, {
      stdin: true,
      wrap: withDescriptorLimit(sized(96, 128)),
      patience: sized(40_000, 300_000),
    });
    await recording.printed("resting");
    const before = descriptorCount(recording.pid);
    recording.type("\n");
    await recording.printed("resting");
    const after = await eventually(
      () => descriptorCount(recording.pid),
      (count) => count <= before,
    );
    expect(after).toBeLessThanOrEqual(before);
    recording.type("\n");
    succeeded(await recording.finished);
    expect(plain.requests.length + secure.requests.length).toBe(urls.length + plan.length);
    tell(`${plan.length} short connections on ${runtime.name}: ${before} descriptors before, ${after} after`);
    await expectNoLeftovers(workspace);
  });

  // A connection takes two descriptors, and either may be the one too many.
  for (const limit of [80, 81]) {
    testWith("prlimit")(`past a limit of ${limit} descriptors fail and are named, and later ones work`, async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const program = workspace.program(async ({ connect, say, sleep: pause }, origin) => {
        const ask = async () => {
          const wire = await connect(origin).catch(() => undefined);
          if (!wire) return {};
          await wire.request("GET", "/");
          return { wire, ...(await wire.response()) };
        };
        const held = [];
        do held.push(await ask());
        while (held.at(-1).status === 200);
        for (const { wire } of held) wire?.close();
        while ((await ask()).status !== 200) await pause(20);
        say("recovered");
        // It ends with the recorder's descriptors used up again.
        while ((await ask()).status === 200);
        process.exit(7);
      }, upstream.origin);
      const recorded = await workspace.record(program, {
        wrap: withDescriptorLimit(limit),
      });
      expect([recorded.code, said(recorded)], recorded.stderr).toEqual([7, ["recovered"]]);
      expect(recorded.stderr).toContain("ulimit -n");
      const { complete, calls } = await workspace.show();
      expect(complete).toBe(true);
      expect(calls.flatMap(({ response }) => response?.body ?? [])).toEqual(
        upstream.requests.map(({ token }) => token),
      );
      await expectNoLeftovers(workspace);
    });

    testWith("prlimit")(`that keep all ${limit} descriptors don't end the run, and --timeout does`, async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const program = workspace.program(async ({ connect, say }, origin) => {
        process.on("SIGTERM", () => {
          say("asked to stop");
          process.exit(7);
        });
        setInterval(() => {}, 1000);
        // Idle connections take up whatever descriptor a failed call leaves.
        for (let count = 0; count < 100; count++) await connect(origin).catch(() => {});
      }, upstream.origin);
      const recorded = await workspace.record(program, {
        flags: ["--timeout", "3s"],
        wrap: withDescriptorLimit(limit),
      });
      expect([recorded.code, said(recorded)], recorded.stderr).toEqual([124, ["asked to stop"]]);
      expect(recorded.stderr).toContain("ulimit -n");
      expect(await workspace.show()).toMatchObject({ complete: true, result: { exit_code: 7, timed_out: true } });
      await expectNoLeftovers(workspace);
    });
  }

  test("that the server closes just as a POST goes out never carry it twice", async () => {
    const closeSoon = async (request: Incoming) => {
      await request.reply();
      const { socket } = request.wire;
      const way = draw(6, "idle", request.path);
      if (way > 3) socket.once("data", () => socket.destroy());
      else void sleep(way).then(() => socket.end());
    };
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ routes: { "*": closeSoon } })];
    const program = workspace.program(
      async ({ connect, say, sleep: pause }, { origin, rounds }) => {
        for (let round = 0; round < rounds; round++) {
          const wire = await connect(origin);
          for (const path of [`/first/${round}`, `/second/${round}`]) {
            await wire.request("POST", path, ["Content-Length: 3"], "pay");
            const { status, body } = await wire.response();
            if (status === 200) say([path, body]);
            if (round % 3 > 0) await pause(round % 3);
          }
          wire.close();
        }
      },
      { origin: upstream.origin, rounds: sized(30, 500) },
    );
    const answered = said(succeeded(await workspace.record(program)));
    const tokens = new Map(upstream.requests.map(({ path, token }) => [path, token]));
    expect(tokens.size).toBe(upstream.requests.length);
    expect(answered.length).toBeGreaterThanOrEqual(sized(30, 500));
    expect(answered).toEqual(answered.map(([path]) => [path, tokens.get(path)]));
    const kept = new Map((await workspace.show()).calls.map(({ request, response }) => [request.url, response?.body]));
    expect(answered).toEqual(answered.map(([path]) => [path, kept.get(upstream.origin + path)]));
    expect([...tokens.keys()].filter((path) => !kept.has(upstream.origin + path))).toEqual([]);
    await expectNoLeftovers(workspace);
  });

  test("of a grandchild that holds the program's pipes and a stalled call don't hold the recorder", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ routes: ENDINGS })];
    const grandchild = workspace.program(async ({ connect, fs }, origin) => {
      const wire = await connect(origin);
      await wire.request("GET", "/stall");
      await wire.head();
      fs.writeFileSync("stalled", "");
      // It goes on drawing values, and so writing in the temporary folder, until the recorder has gone.
      const drawing = setInterval(() => crypto.randomUUID(), 1);
      await wire.take(1);
      clearInterval(drawing);
    }, upstream.origin);
    const script = '"$@" & until [ -e stalled ]; do sleep 0.05; done; exit 7';
    expect((await workspace.record(["sh", "-c", script, "sh", ...grandchild], { stdin: true })).code).toBe(7);
    expect(await workspace.show()).toMatchObject({ complete: true, calls: [{ error: { side: "request" } }] });
    await expectNoLeftovers(workspace);
  });
});
