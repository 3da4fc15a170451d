import { expect } from "bun:test";
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describeRuntimes } from "../../support/runtimes.ts";
import { runsIn, startSplit } from "../../support/split.ts";
import { testWith, toolchain } from "../../support/toolchains.ts";
import { closedPort, startUpstream } from "../../support/upstream.ts";
import { succeeded, Workspace } from "../../support/workspace.ts";

const test = testWith("python3.9");
const SLOW = 120_000;

async function service(workspace, flags = [], more = {}) {
  const prices = { tea: 2, cake: 3 };
  const price = (item) => (request) => request.reply(JSON.stringify({ price: prices[item], id: request.token }));
  const upstream = await startUpstream({ routes: { "/price/tea": price("tea"), "/price/cake": price("cake") } });
  const env = { API: upstream.origin, DOWN: `http://127.0.0.1:${await closedPort()}/`, ...more };
  const command = (port) => [toolchain("python3.9"), join(import.meta.dirname, "wsgi_service.py"), `${port}`];
  const server = await startSplit(workspace, command, { flags, env });
  const get = async (path) => (await server.fetch(path)).text();
  return { ...server, upstream, prices, env, get };
}

describeRuntimes("record --split", (runtime) => {
  test("takes credentials out of labels", async () => {
    const [workspace, key] = [new Workspace(runtime), `shop-${randomBytes(16).toString("hex")}`];
    const { get, stop } = await service(workspace, ["--label", `caller=${key}`], { SHOP_API_KEY: key });
    await get("/total");
    const [{ file }] = (await stop()).runs;
    expect(readFileSync(workspace.path(file)).includes(key)).toBe(false);
    expect(succeeded(await workspace.run(["ls", "runs", "--json"])).stdout).toContain('"caller": "shop-REDACTED');
  });

  test(
    "a changed response diverges, and a failed request is shrunk, forked, listed and shown",
    async () => {
      const workspace = new Workspace(runtime);
      const { get, stop, prices, env, upstream } = await service(workspace);
      await get("/total");
      prices.cake = null;
      await get("/total");
      const { runs } = await stop();
      const [good, bad] = ["status 200", "TypeError"].map(
        (outcome) => runs.find((run) => run.outcome === outcome).file,
      );
      const cli = async (...args) => succeeded(await workspace.run(args, { env })).stdout;

      prices.cake = 4;
      await cli("fork", bad, "--at", "3", "-o", "forks/mended.instance");
      const [fork] = await runsIn(workspace, "forks");
      expect(fork).toMatchObject({ outcome: "status 200", served: { answer: '{"total": 6, "currency": "EUR"}' } });
      await upstream.stop();
      await cli("replay", fork.file);

      const changed = { ...env, CURRENCY: "GBP", VERSION: "2" };
      const report = await workspace.report([], { file: good, env: changed });
      expect(report.kinds).toEqual(["response"]);
      expect(report.divergences[0].changes.map(({ path }) => path)).toEqual(["header x-version", "currency"]);
      const flags = ["--ignore", "currency", "--ignore", "header:x-version"];
      expect(await workspace.report([], { file: good, env: changed, flags })).toMatchObject({
        matched: true,
        notes: [],
      });

      const shrunk = JSON.parse(await cli("shrink", bad, "--pass", good, "--json", "-o", "small.instance"));
      expect(shrunk).toMatchObject({ shrunk: true, causes: [{ seq: 3, fields: [{ path: "price", bad: "null" }] }] });
      expect(JSON.parse(await cli("ls", "runs", "--failed", "--json")).runs).toMatchObject([
        { file: bad, ending: "TypeError", scope: { kind: "request", name: "GET /total" } },
      ]);
      expect(await cli("show", good)).toMatch(/^request +GET \/total$.*\(served;.*response +\{"total": 5/ms);
    },
    SLOW,
  );

  test(
    "a server that is down, a large body, and a program that no longer starts",
    async () => {
      const workspace = new Workspace(runtime);
      const server = await service(workspace, ["--no-values"]);
      await server.get("/down");
      await server.fetch("/echo", { method: "POST", body: randomBytes(3_000_000) });
      const { runs } = await server.stop();
      expect(runs.map(({ name, outcome }) => `${name} ${outcome}`).sort()).toEqual([
        "GET /down URLError",
        "POST /echo status 200",
      ]);
      for (const { file } of runs) expect((await workspace.report([], { file, env: server.env })).kinds).toEqual([]);
      const broken = await workspace.report([], { file: runs[0].file, env: { ...server.env, BROKEN: "1" } });
      expect(broken.ending.outcome).toBe("the request never began: the program ended with exit 1");
      expect(broken.crash.error).toBe("ImportError: no module named settings");
    },
    SLOW,
  );

  test(
    "a replay waits for a server that starts slowly, whatever other ports it takes first",
    async () => {
      const workspace = new Workspace(runtime);
      const { get, stop, env } = await service(workspace, [], { METRICS_PORT: `${await closedPort()}` });
      await get("/call/one");
      const [{ file }] = (await stop()).runs;
      expect((await workspace.report([], { file, env: { ...env, SLOW_START: "2.5" } })).kinds).toEqual([]);
    },
    SLOW,
  );

  test(
    "a call outside any request is named, and is in no file",
    async () => {
      const workspace = new Workspace(runtime);
      const { get, stop } = await service(workspace);
      await get("/tick");
      const { runs, stderr } = await stop();
      expect(stderr).toMatch(/GET http:.*\/timer.* is in no file, since it was made outside any request or job/);
      expect(runs).toEqual([]);
    },
    SLOW,
  );

  test(
    "--max-size removes good runs first, earlier recordings' too, and no other file",
    async () => {
      const workspace = new Workspace(runtime);
      mkdirSync(workspace.path("runs"));
      const first = await service(workspace);
      for (const path of ["/down", "/call/old"]) await first.get(path);
      const sizes = (await first.stop()).runs.map(({ file }) => statSync(workspace.path(file)).size);
      workspace.write("runs/mine.txt", "x".repeat(100_000));
      const limit = sizes[0] + sizes[1] + Math.min(...sizes) / 2;
      const second = await service(workspace, ["--max-size", `${Math.round(limit)}`]);
      for (const path of ["/call/one", "/call/two"]) await second.get(path);
      second.running.kill("SIGTERM");
      expect((await second.running.finished).stderr).toContain(
        "kept 2 of 2 runs in runs (0 failed, 2 removed for room",
      );
      const names = readdirSync(workspace.path("runs")).map((name) => name.replace(/^.*GET-|-\w{4}\.instance/g, ""));
      expect(names.sort()).toEqual(["call-two", "down", "mine.txt"]);
    },
    SLOW,
  );

  test(
    "--sample keeps every failed run and some of the rest, each signed",
    async () => {
      const workspace = new Workspace(runtime);
      succeeded(await workspace.run(["keygen", "key"]));
      const { get, stop } = await service(workspace, ["--sample", "50%", "--sign", "key"]);
      for (let n = 0; n < 40; n++) await get(n % 10 === 0 ? "/down" : `/call/${n}`);
      const { runs } = await stop();
      expect(runs.filter(({ name }) => name === "GET /down")).toHaveLength(4);
      // Either bound is missed less than once in a billion tries.
      expect(runs.length).toBeGreaterThan(4);
      expect(runs.length).toBeLessThan(40);
      workspace.write("signers", `service ${workspace.read("key.pub")}`);
      succeeded(await workspace.run(["verify", runs.at(-1).file, "--trust", "signers"]));
    },
    SLOW,
  );

  test(
    "flags that don't fit are refused before the program starts",
    async () => {
      const workspace = new Workspace(runtime);
      for (const [flags, message] of [
        ["--keep failed", "--keep needs --split"],
        ["--split --keep some", "--keep takes all or failed"],
        ["--split --sample 2", "--sample takes a share such as 0.01 or 1%"],
        ["--split --keep all --sample 0.1", "--sample can't go with --keep all"],
        ["--split --workspace .", "--workspace can't go with --split"],
        ["--split --no-shims", "only the shims can tell requests and jobs apart"],
        ["--split -o upstream.pem", "upstream.pem is a file"],
      ]) {
        const finished = await workspace.run(["record", ...flags.split(" "), "--", "echo", "started"]);
        expect(finished).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
      }
      const idle = succeeded(await workspace.run(["record", "--split", "--", "true"]));
      expect(idle.stderr).toContain("no request or job was seen");
    },
    SLOW,
  );
});
