import { expect } from "bun:test";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { startModel } from "../support/model-api.ts";
import { DENO, describeRuntimes } from "../support/runtimes.ts";
import { ROOT, testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { ENGINES, ONE_CLI, program } from "./javascript-servers.ts";

const SAY = "const say = (...values) => console.log(JSON.stringify(values));\n";
const LOG = "console.error(new Date(), Date.now(), Math.random(), crypto.randomUUID());";

/** The shim leaves `process.uptime` alone, so it tells how long some lines really took on this machine. */
const START_STOPWATCH = "const began = process.uptime();\n";
const REALLY_PASSED_MS = "(process.uptime() - began) * 1000";
const ROUNDING_MS = 2;

/** Where a program says `/*LOG*\/`, the edited one reads values of its own. */
const withLogging = (source: string) => source.replaceAll("/*LOG*/", LOG);

describeRuntimes(
  "JavaScript's clock and random values",
  (runtime) => {
    for (const { name, label, command, needs } of ENGINES) {
      const test = (title, body) => testWith(...needs)(`${label}: ${title}`, body);

      /** Records `source`. `replay` runs another text from another folder. */
      async function recordSource(source: string, { file = "main.mjs", flags = [] as string[] } = {}) {
        const workspace = new Workspace(runtime);
        const recorded = await workspace.record([...command(), workspace.write(file, SAY + source)], { flags });
        mkdirSync(workspace.path("elsewhere"));
        const edited = (text: string) => [...command(), workspace.write(`elsewhere/${file}`, SAY + text)];
        return {
          recorded,
          replay: async (text = source) => said(await workspace.replay(edited(text))),
          notes: async (text = source) => (await workspace.report(edited(text))).notes.join("\n"),
        };
      }

      test("every sort is real while recording, and comes back", async () => {
        const before = Date.now();
        const { recorded, replayed } = await new Workspace(runtime).roundTrip(
          [...command(), program("values.mjs")],
          [],
        );
        const [{ values, behaves }] = said(recorded);
        expect(values.now).toBeWithin(before, Date.now());
        expect(new Set([...values.uuids, ...values.random]).size).toBe(7);
        expect(Object.keys(behaves).filter((check) => !behaves[check])).toEqual([]);
        expect(recorded.stderr + replayed.stderr).not.toMatch(/could not|values\.mjs:/);
      });

      test("they survive logging, moved code, a pause and another folder", async () => {
        const typed = name !== "Node";
        const stamp = `function stamp()${typed ? ": unknown[]" : ""} {
          /*LOG*/
          const made = [Date.now(), Math.random(), crypto.randomUUID()];
          return made;
        }\n`;
        const main =
          "/*LOG*/\nsay(stamp());\nawait new Promise((go) => setTimeout(go, 5));\n/*LOG*/\nsay(2, stamp());\n";
        const { recorded, replay, notes } = await recordSource(stamp + main, { file: typed ? "main.mts" : "main.mjs" });
        const types = typed ? "interface Added {\n  member: number;\n}\n" : "";
        const pause = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);\n";
        const edited = withLogging(`${types}${pause}console.error(stamp());\n${main}${stamp}`);
        expect(await replay(edited)).toEqual(said(recorded));
        expect(await notes(edited)).toContain(LOG);
      });

      test("they survive logging in a one-line bundle", async () => {
        const source = `const pad="${"x".repeat(300)}";function a(){/*LOG*/return[Date.now(),Math.random()]}/*LOG*/say(a());/*LOG*/say(crypto.randomUUID());`;
        const { recorded, replay } = await recordSource(source.replaceAll("/*LOG*/", ""));
        expect(await replay(withLogging(source))).toEqual(said(recorded));
      });

      test("an edited line gets its value with a note, and a new line beside it doesn't", async () => {
        const { recorded, replay, notes } = await recordSource("const ticket = crypto.randomUUID();\nsay(ticket);");
        const edit = "const ticket = String(crypto.randomUUID());";
        const edited = `const trace = [1, crypto.randomUUID()];\n${edit}\nsay(ticket);\nsay(trace[1]);`;
        const [ticket, trace] = await replay(edited);
        expect([ticket]).toEqual(said(recorded));
        expect(trace).not.toEqual(ticket);
        expect(await notes(edited)).toContain(edit);
      });

      test("concurrent functions, workers and children keep their own in any order", async () => {
        const source = (delays: string) => `
          import { fork } from "node:child_process";
          import { once } from "node:events";
          import { fileURLToPath } from "node:url";
          import { isMainThread, parentPort, Worker } from "node:worker_threads";
          const delays = ${delays};
          const self = fileURLToPath(import.meta.url);
          if (!isMainThread) parentPort.postMessage(crypto.randomUUID());
          else if (process.send) process.send(crypto.randomUUID(), () => process.exit());
          else say(await Promise.all(delays.map(async (delay) => {
            await new Promise((go) => setTimeout(go, delay));
            const own = [Math.random(), crypto.randomUUID()];
            const child = await once(fork(self), "message");
            const worker = ${name === "Deno"} ? [] : await once(new Worker(self), "message");
            return [own, child[0], worker[0]];
          })));`;
        const { recorded, replay } = await recordSource(source("[1, 40, 80]"));
        expect(await replay(source("[80, 40, 1]"))).toEqual(said(succeeded(recorded)));
      });

      test("a job keeps its own whichever worker takes it, and the report says that this went by order", async () => {
        const workspace = new Workspace(runtime);
        const [recorded] = said(succeeded(await workspace.record([...command(), program("worker-loops.mjs")])));
        expect(Object.values(recorded).map(({ length }) => length)).toEqual([16, 16, 12, 12, 48, 48]);
        // With --json, the program prints to stderr.
        const { notes, stderr } = await workspace.report();
        expect(JSON.parse(/^\{.*/m.exec(stderr)[0])).toEqual(recorded);
        expect(new Set(notes.map((note) => note.includes("is in a worker loop")))).toEqual(new Set([true]));
      });

      test("a library that reads more often changes nothing, and its timeouts are real", async () => {
        const workspace = new Workspace(runtime);
        mkdirSync(workspace.path("node_modules/chatty"), { recursive: true });
        workspace.write(
          "node_modules/chatty/index.mjs",
          `export function work() {
            for (let n = 0; n < Number(process.env.READS ?? 1); n++) Date.now(), Math.random();
            console.error("elapsed", performance.now());
          }`,
        );
        const main = `import { work } from "./node_modules/chatty/index.mjs";\n${SAY}work();\nsay(Date.now(), Math.random());`;
        const recorded = await workspace.record([...command(), workspace.write("main.mjs", main)]);
        const replayed = await workspace.replay([], { env: { READS: "1000" } });
        expect(said(replayed)).toEqual(said(recorded));
        expect(replayed.stderr).not.toContain(/elapsed .*/.exec(recorded.stderr)[0]);
      });

      test("an unrecorded clock goes on from the recorded time, and polling ends", async () => {
        const first = "const start = Date.now();\nsay(start);\n";
        const { recorded, replay } = await recordSource(first);
        const poll = "const seen = [];\ndo seen.push(+new Date()); while (seen.at(-1) < start + 30);\n";
        const rising = "seen.every((time, n) => time >= (seen[n - 1] ?? start))";
        const [start, [advanced, reallyPassed, rises]] = await replay(
          `${START_STOPWATCH}${first}${poll}say(seen.at(-1) - start, ${REALLY_PASSED_MS}, ${rising});`,
        );
        expect([start]).toEqual(said(recorded));
        // Today's clock would be further ahead, by all the time between the recording and the replay.
        expect(advanced).toBeWithin(30, reallyPassed + ROUNDING_MS);
        expect(rises).toBe(true);
      });

      test("an unrecorded duration clock stays near the recorded one", async () => {
        const first = "const start = process.hrtime.bigint();\n";
        const { replay } = await recordSource(first);
        const early = "const early = process.hrtime.bigint();\n";
        const [[gap, reallyPassed]] = await replay(
          `${START_STOPWATCH}${early}${first}say(Number(early - start) / 1e6, ${REALLY_PASSED_MS});`,
        );
        expect(Math.abs(gap)).toBeLessThan(reallyPassed + ROUNDING_MS);
      });

      test("processes that a shell starts at once keep their own", async () => {
        const workspace = new Workspace(runtime);
        const main = workspace.write("main.mjs", "console.log(process.argv[2], crypto.randomUUID());");
        const shell = (order) => ["sh", "-c", `for n in ${order}; do "$@" $n & done | sort`, "sh", ...command(), main];
        const recorded = succeeded(await workspace.record(shell("1 2 3 4 5 6")));
        expect(recorded.stdout.match(/^\d [\da-f-]{36}$/gm)).toHaveLength(6);
        expect((await workspace.replay(shell("6 5 4 3 2 1"))).stdout).toBe(recorded.stdout);
      });

      test("hot loops and the reads after them come back, also with logging added", async () => {
        const source = `let sum = 0;
          for (let n = 0; n < 3000; n++) {
            sum += Math.random() * (Date.now() % 1000);
            if (n === 1000) {
              /*LOG*/
            }
            sum -= Math.random();
          }
          /*LOG*/
          say(sum, Math.random(), Date.now());
          process.exit();`;
        const { recorded, replay } = await recordSource(source);
        expect(await replay()).toEqual(said(recorded));
        expect(await replay(withLogging(source))).toEqual(said(recorded));
      });

      test("they survive kill -9 up to the last call", async () => {
        const upstream = await startUpstream();
        const { recorded, replay } = await recordSource(`
          for (let n = 0; n < 1000; n++) Math.random();
          const id = Math.random();
          say(id, await (await fetch("${upstream.origin}/" + id)).text());
          process.kill(process.pid, "SIGKILL");`);
        await upstream.stop();
        expect(await replay()).toEqual(said(recorded));
      });

      test("key material comes back only with --keep-entropy", async () => {
        const source = `import { getRandomValues, randomBytes, randomInt } from "node:crypto";
          import { promisify } from "node:util";
          say(randomBytes(8).toString("hex"));
          say(randomInt(2 ** 40));
          say(...crypto.getRandomValues(new Uint32Array(2)));
          say(...getRandomValues(new Uint8Array(8)));
          say((await promisify(randomBytes)(8)).toString("hex"));`;
        const kept = await recordSource(source, { flags: ["--keep-entropy"] });
        const { recorded, replay } = await recordSource(source);
        for (const line of await replay()) expect(said(recorded)).not.toContainEqual(line);
        expect(await kept.replay()).toEqual(said(kept.recorded));
      });

      test("the program's own key material is noted, and a WebSocket's isn't", async () => {
        const agent = [...command(), program("entropy.mjs")];
        expect(said(await new Workspace(runtime).record(agent))).toEqual([[false, true]]);
      });

      test("an ai SDK agent with the time and a UUID in its prompt replays, also with logging added", async () => {
        const workspace = new Workspace(runtime);
        symlinkSync(join(ROOT, "node_modules"), workspace.path("node_modules"));
        workspace.write("package.json", "{}");
        const source = readFileSync(program("dated-agent.mjs"), "utf8");
        const model = await startModel();
        const agent = [...command(), workspace.write("agent.mjs", source), model.origin];
        const recorded = succeeded(await workspace.record(agent));
        await model.stop();
        for (const text of [source, source.replace(/^ *const /gm, `${LOG}\n$&`)]) {
          workspace.write("agent.mjs", text);
          for (let round = 0; round < (name === "Node" ? 3 : 1); round++) {
            expect(succeeded(await workspace.replay()).stdout).toBe(recorded.stdout);
          }
        }
      });
    }

    testWith()("Deno's import map may give the name of a hooked module to another", async () => {
      const workspace = new Workspace(runtime);
      workspace.write("deno.json", '{ "imports": { "fs": "./own.ts" } }');
      workspace.write("own.ts", "export const own = 1;");
      const main = `import { own } from "fs";\nimport { randomUUID } from "crypto";\n${SAY}say(own, randomUUID());`;
      const { replayed } = await workspace.roundTrip([DENO, "run", "-A", workspace.write("main.ts", main)], []);
      expect(said(replayed)).toEqual([[1, expect.any(String)]]);
    });

    testWith()("Deno keeps them if it may write to the temporary folder, and runs without", async () => {
      const workspace = new Workspace(runtime);
      const main = workspace.write("main.ts", `${SAY}say(Math.random());`);
      const narrow = [DENO, "run", "--allow-env", "--allow-read"];
      await workspace.roundTrip([...narrow, `--allow-write=${workspace.path("tmp")}`, main], []);
      const recorded = await workspace.record([...narrow, main], { file: "unkept.instance" });
      expect(said(succeeded(recorded))).toEqual([[expect.any(Number)]]);
    });
  },
  ONE_CLI,
);
