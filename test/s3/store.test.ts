import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import net from "node:net";
import { GetObjectCommand } from "@aws-sdk/client-s3";
import { cleanUp, cleanUpLater } from "../support/cleanup.ts";
import { DAY_MS, makeRun, noise } from "../support/made-runs.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { BUCKET, startSeaweed } from "../support/seaweed.ts";
import { startSplit, until } from "../support/split.ts";
import { describeWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { inTerminal } from "../support/wrappers.ts";
import { startRelay } from "./relay.ts";

const SLOW = 180_000;
const SERVER = 'http.createServer((_, r) => r.end(crypto.randomUUID())).listen(process.argv[1], "127.0.0.1")';

let seaweed: Awaited<ReturnType<typeof startSeaweed>>;
let stores = 0;

/** A machine with an empty home folder and cache, and the store's key. */
class Machine extends Workspace {
  get env() {
    return {
      HOME: this.folder,
      XDG_CACHE_HOME: this.path("cache"),
      DENO_DIR: `${import.meta.dirname}/../../node_modules/.cache/deno`,
      ...seaweed.env,
    };
  }

  override start(args, options = {}) {
    return super.start(args, { patience: SLOW - 10_000, ...options, env: { ...this.env, ...options.env } });
  }

  async says(args, options?) {
    return succeeded(await this.run(args, options)).stdout;
  }

  async json(args, options?) {
    return JSON.parse(await this.says([...args, "--json"], options));
  }

  get cached() {
    return readdirSync(this.path("cache/codeinstances/runs")).map((name) =>
      this.path(`cache/codeinstances/runs/${name}`),
    );
  }
}

function newStore() {
  const prefix = `team ü+${++stores}`;
  return { prefix: `${prefix}/`, address: `s3://${BUCKET}/${prefix}` };
}

async function agent({ say }, origin) {
  say(await (await fetch(`${origin}/ask`, { method: "POST", body: "refund order 1841" })).text());
}

describeWith(
  "weed",
  "age",
  "age-keygen",
  "unshare",
  "script",
)("an S3 store", () => {
  beforeAll(async () => {
    seaweed = await startSeaweed();
  }, SLOW);
  afterAll(cleanUp);

  for (const runtime of RUNTIMES) {
    describe(`on ${runtime.name}`, () => {
      test(
        "a run that one machine records and pushes is listed, replayed, tested and pulled on another",
        async () => {
          const [here, there, upstream, { address }] = [
            new Machine(runtime),
            new Machine(runtime),
            await startUpstream(),
            newStore(),
          ];
          const flags = ["--push", address, "--label", "task=1841"];
          const recorded = succeeded(await here.record(here.program(agent, upstream.origin), { flags }));
          await upstream.stop();
          const { id, calls } = await here.show();
          const run = `${address}/${id.slice(7, 19)}`;
          expect([calls.length, recorded.stderr.split("\n").slice(1)]).toEqual([
            1,
            [`codeinstances: pushed to ${run}`, ""],
          ]);
          there.write("codeinstances.json", JSON.stringify({ store: address }));
          expect((await there.json(["ls", "--label", "task=1841"])).runs).toMatchObject([
            { file: run, id, labels: { task: "1841" } },
          ]);
          expect(await there.says(["replay", id.slice(7, 11)])).toBe(recorded.stdout);
          const shards = await Promise.all(
            ["1/2", "2/2"].map((shard) => there.json(["test", address, "--isolate", "--shard", shard])),
          );
          expect(shards.flatMap(({ tests }) => tests)).toMatchObject([{ file: run, status: "passed" }]);
          await there.says(["pull", run, "-o", "pulled"]);
          expect(there.read("pulled")).toEqual(here.read());
          expect(readdirSync(there.path("tmp"))).toEqual([]);
        },
        SLOW,
      );

      test(
        "a large encrypted run goes up in parts, and comes down past a broken connection",
        async () => {
          const [machine, { address, prefix }] = [new Machine(runtime), newStore()];
          spawnSync(toolchain("age-keygen"), ["-o", machine.path("key")]);
          const [recipient] = /age1\w+/.exec(machine.read("key").toString());
          const { path } = await makeRun(machine.folder, "refund-order", {
            output: noise(17),
            labels: { customer: "acme-corp" },
          });
          const { runs } = await machine.json(["push", path, address, "--encrypt-to", recipient]);
          let cuts = 0;
          const relay = await startRelay(seaweed.endpoint, ({ down }) => down > 5_000_000 && cuts++ === 0);
          await machine.says(["pull", runs[0].address, "--identity", "key", "-o", "pulled"], relay);
          expect(machine.read("pulled").equals(readFileSync(path))).toBe(true);
          expect(relay.requests.filter((line) => line.includes("x-id=GetObject"))).toHaveLength(2);
          expect(await machine.says(["ls", address, "--identity", "key"])).toContain("echo refund-order");
          for (const file of machine.cached) expect(readFileSync(file, "latin1")).not.toMatch(/refund-order|acme-corp/);
          expect(readdirSync(machine.path("tmp"))).toEqual([]);
          const [Key] = await seaweed.keys(`${prefix}by-id/`);
          const { Body } = await seaweed.client.send(new GetObjectCommand({ Bucket: BUCKET, Key }));
          machine.write("stored.age", await Body.transformToByteArray());
          spawnSync(toolchain("age"), ["-d", "-i", "key", "-o", "opened", "stored.age"], { cwd: machine.folder });
          expect(machine.read("opened").equals(readFileSync(path))).toBe(true);
          expect(await machine.says(["verify", "stored.age", "--identity", "key"])).toContain("intact");
        },
        SLOW,
      );

      test(
        "a wrong key, a missing bucket and a store that is down each get one line",
        async () => {
          const [machine, { address }] = [new Machine(runtime), newStore()];
          for (const name of ["a", "b"]) await makeRun(machine.path("runs"), name);
          for (const [store, env, cause] of [
            [address, { AWS_SECRET_ACCESS_KEY: "wrong-secret" }, "the secret access key is wrong"],
            [address, { AWS_ACCESS_KEY_ID: "unknown" }, "the store doesn't know this access key id"],
            [
              address,
              { AWS_ACCESS_KEY_ID: "" },
              "no credentials were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
            ],
            ["s3://missing/team", {}, "there is no such bucket"],
            [
              address,
              { AWS_ENDPOINT_URL: `http://127.0.0.1:${await closedPort()}` },
              "the store is down, or its endpoint is wrong: it refused the connection",
            ],
          ]) {
            const stderr = `codeinstances: can't use ${store}: ${cause}\n`;
            expect(await machine.run(["push", "runs", store], { env })).toMatchObject({ code: 2, stdout: "", stderr });
          }
        },
        SLOW,
      );
    });
  }

  const [runtime] = RUNTIMES;

  test(
    "two machines push over a page of objects at once, and a day is listed without the rest or any run",
    async () => {
      const [one, other, { address, prefix }] = [new Machine(runtime), new Machine(runtime), newStore()];
      const midnight = Date.UTC(2026, 0, 1);
      for (let made = 0; made < 1030; made++) {
        const holders = made < 20 ? [one, other] : [made % 2 ? one : other];
        for (const machine of holders)
          await makeRun(machine.path("runs"), `run${made}`, { startedAt: midnight + made * 3_600_000 });
      }
      await Promise.all([one, other].map((machine) => machine.says(["push", "runs", address])));
      expect(await seaweed.keys(`${prefix}by-id/`)).toHaveLength(1030);
      const relay = await startRelay(seaweed.endpoint);
      const day = await one.json(
        ["ls", address, "--since", "2026-01-11T00:00Z", "--until", "2026-01-12T00:00Z"],
        relay,
      );
      expect(day.runs.map(({ command }) => command[1])).toEqual(
        Array.from({ length: 24 }, (_, hour) => `run${240 + hour}`),
      );
      expect(relay.requests.length).toBeLessThanOrEqual(26);
      expect((await one.json(["ls", address], relay)).runs).toHaveLength(1030);
      expect(relay.requests.filter((line) => line.includes("by-id"))).toEqual([]);
      relay.requests.length = 0;
      await one.json(["ls", address], relay);
      expect(relay.requests).toEqual(Array(2).fill(expect.stringContaining("list-type=2")));
    },
    SLOW,
  );

  test(
    "a profile gives the key and the endpoint; the cache keeps within its bound; prune deletes only with --yes",
    async () => {
      const [machine, { address, prefix }] = [new Machine(runtime), newStore()];
      const { AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = seaweed.env;
      mkdirSync(machine.path(".aws"));
      machine.write(
        ".aws/config",
        `[profile team]\nendpoint_url=${AWS_ENDPOINT_URL}\naws_access_key_id=${AWS_ACCESS_KEY_ID}\naws_secret_access_key=${AWS_SECRET_ACCESS_KEY}\n`,
      );
      const unset = { AWS_ENDPOINT_URL: undefined, AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
      const options = { env: { ...unset, AWS_PROFILE: "team", CODEINSTANCES_CACHE_MB: "3" } };
      for (const age of [1, 2, 40, 50])
        await makeRun(machine.path("runs"), `${age}`, {
          startedAt: Date.now() - age * DAY_MS,
          code: 1,
          output: noise(1),
        });
      await machine.says(["push", "runs", address], options);
      expect((await machine.json(["group", address], options)).total).toBe(4);
      expect(machine.cached.reduce((sum, file) => sum + statSync(file).size, 0)).toBeWithin(
        1024 * 1024,
        3 * 1024 * 1024,
      );
      await machine.says(["ls", address], options);
      for (const page of machine.cached.filter((file) => file.endsWith(".json"))) writeFileSync(page, "damaged");
      expect((await machine.json(["ls", address], options)).runs).toHaveLength(4);
      const misspelt = await machine.run(["prune", `${address}x`, "--older-than", "30d"], options);
      expect(misspelt.stderr).toContain(`there is no run in ${address}x`);
      machine.write("codeinstances.json", '{"yes": true}');
      const listed = await machine.says(["prune", address, "--older-than", "30d"], options);
      expect([listed.trimEnd().split("\n").length, (await seaweed.keys(prefix)).length]).toEqual([2, 8]);
      expect(await machine.says(["prune", address, "--older-than", "30d", "--yes"], options)).toBe(listed);
      expect(await seaweed.keys(prefix)).toHaveLength(4);
    },
    SLOW,
  );

  test(
    "a store that never answers changes nothing for the program, and a later push sends the run",
    async () => {
      const [machine, { address }] = [new Machine(runtime), newStore()];
      const silent = net.createServer((socket) => cleanUpLater(() => socket.on("error", () => {}).destroy()));
      await once(silent.listen(0, "127.0.0.1").unref(), "listening");
      const env = { AWS_ENDPOINT_URL: `http://127.0.0.1:${silent.address().port}` };
      const { code, stdout, stderr } = await machine.record(["sh", "-c", "echo hello; exit 3"], {
        env,
        flags: ["--push", address],
      });
      expect([code, stdout]).toEqual([3, "hello\n"]);
      expect(stderr).toEndWith(
        `run.instance wasn't pushed: the store took more than 10 s\ncodeinstances: to push later: codeinstances push run.instance '${address}'\n`,
      );
      expect((await machine.json(["push", "run.instance", address])).runs).toMatchObject([{ added: true }]);
    },
    SLOW,
  );

  test(
    "a push that is interrupted calls its upload off",
    async () => {
      const [machine, { address, prefix }] = [new Machine(runtime), newStore()];
      const { path } = await makeRun(machine.folder, "large", { output: noise(9) });
      let isSignalled = false;
      // No part gets through, so the push can't end before the signal has reached it.
      const relay = await startRelay(seaweed.endpoint, () => {
        if (!relay.requests.at(-1).includes("partNumber")) return false;
        if (!isSignalled) pushing.kill("SIGINT");
        isSignalled = true;
        return true;
      });
      const pushing = machine.start(["push", path, address], { env: { ...relay.env, AWS_MAX_ATTEMPTS: "100" } });
      expect(await pushing.finished).toMatchObject({ signal: "SIGINT", stderr: expect.stringContaining("push again") });
      await until(
        () => relay.requests.some((line) => line.includes("AbortMultipartUpload")),
        "the upload is called off",
      );
      expect(await seaweed.keys(prefix)).toEqual([]);
    },
    SLOW,
  );

  test(
    "a signal ends the wait for the store, and the exit status is still the program's",
    async () => {
      const [machine, { address }] = [new Machine(runtime), newStore()];
      const silent = net.createServer((socket) => socket.on("error", () => {}));
      await once(silent.listen(0, "127.0.0.1"), "listening");
      cleanUpLater(() => silent.close());
      const recorder = machine.start(["record", "--push", address, "--", "sh", "-c", "exit 3"], {
        env: { AWS_ENDPOINT_URL: `http://127.0.0.1:${silent.address().port}` },
      });
      await once(silent, "connection");
      recorder.kill("SIGINT");
      expect(await recorder.finished).toMatchObject({ code: 3, stderr: expect.stringContaining("to push later") });
    },
    SLOW,
  );

  test(
    "an isolated suite takes the runs that were listed, while more are pushed",
    async () => {
      const [machine, { address }] = [new Machine(runtime), newStore()];
      for (const name of ["first", "second"])
        await makeRun(machine.folder, name, { output: [Buffer.from(`${name}\n`)] });
      await machine.says(["push", "first.instance", address]);
      const [command, ...words] = [...runtime.command, "push", "second.instance", address];
      let pushed: number | undefined;
      // The first page is asked for once the catalog has been listed.
      const relay = await startRelay(seaweed.endpoint, () => {
        if (relay.requests.some((line) => line.includes("x-id=GetObject")))
          pushed ??= spawnSync(command, words, { cwd: machine.folder, env: machine.env }).status;
      });
      const { code, stdout } = await machine.run(["test", address, "--isolate"], relay);
      expect([pushed, code, stdout]).toEqual([0, 0, expect.stringContaining("1 passed, 0 failed")]);
    },
    SLOW,
  );

  test(
    "a server's requests are pushed as they end, signed, and wait while the store is down",
    async () => {
      const [machine, { address, prefix }] = [new Machine(runtime), newStore()];
      await machine.says(["keygen", "key"]);
      let [isDown, turnedAway] = [false, 0];
      const relay = await startRelay(seaweed.endpoint, () => isDown && ++turnedAway);
      const flags = ["--push", address, "--sign", "key", "--label", "service=ask"];
      const server = await startSplit(machine, (port) => [NODE, "-e", SERVER, `${port}`], { ...relay, flags });
      await server.post("/first", {});
      await until(async () => (await seaweed.keys(`${prefix}by-day`)).length === 1);
      isDown = true;
      expect((await server.post("/second", {})).status).toBe(200);
      await until(() => turnedAway >= 3);
      isDown = false;
      await until(async () => (await seaweed.keys(`${prefix}by-day`)).length === 2);
      const { stderr, runs } = await server.stop();
      expect(stderr).toContain("runs wait on disk, and are tried again");
      expect(runs.flatMap(({ own }) => own)).toEqual([]);
      expect((await machine.json(["ls", address, "--label", "service=ask"])).runs).toHaveLength(2);
      expect((await machine.json(["verify", address])).runs).toMatchObject([
        { signatures: [{}] },
        { signatures: [{}] },
      ]);
    },
    SLOW,
  );

  test(
    "a server that is killed during an upload is left with nothing like a run, and the next push shows its progress",
    async () => {
      const [machine, { address, prefix }] = [new Machine(runtime), newStore()];
      const { path } = await makeRun(machine.folder, "large", { output: noise(40) });
      let killed: Promise<void> | undefined;
      const relay = await startRelay(seaweed.endpoint, ({ up }) => {
        if (up > 12_000_000) killed ??= seaweed.kill();
      });
      const { code, stderr } = await machine.run(["push", path, address], relay);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/^codeinstances: can't use .*: the store .*\n$/)]);
      await killed;
      await seaweed.start();
      expect(await seaweed.keys(prefix)).toEqual([]);
      // Its first requests are held up, so that the push lasts long enough to show progress.
      const slowed = await startRelay(seaweed.endpoint, ({ up }) => void (up < 4000 && Bun.sleepSync(300)));
      expect(await machine.says(["push", path, address], { ...slowed, wrap: inTerminal })).toMatch(
        /uploading: [\d.]+ .B of 4\d/,
      );
      await machine.says(["pull", (await machine.json(["ls", address])).runs[0].file, "-o", "pulled"]);
      expect(machine.read("pulled").equals(readFileSync(path))).toBe(true);
    },
    SLOW,
  );
});
