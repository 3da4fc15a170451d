import { expect } from "bun:test";
import { join } from "node:path";
import { valuePieces } from "../../src/model/run.ts";
import { read } from "../format/instances.ts";
import { Running } from "../support/running.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const program = (name: string) => join(import.meta.dirname, "programs/values", name);

/** Runs a Python command with its clock in June 2001, so that a replay needn't wait for the real clock to differ. */
function in2001(command: string[]) {
  return ["sh", "-c", 'PYTHONPATH="$0:$PYTHONPATH" exec "$@"', program("in-2001"), ...command];
}

describeRuntimes("Python's values", (runtime) => {
  for (const version of ["python", "python3.9"] as const) {
    testWith(version)(`${version}: every source is real while recording, and comes back in another zone`, async () => {
      const workspace = new Workspace(runtime);
      const command = [toolchain(version), program("sources.py")];
      const before = Date.now();
      const env = { TZ: "Asia/Tokyo" };
      const [values] = said(succeeded(await workspace.record(command, { env, file: "today.instance" })));
      expect(values.time * 1000).toBeWithin(before, Date.now());
      expect(Date.parse(`${values.now}+09:00`)).toBeWithin(before, Date.now());
      expect(Date.parse(`${values.utcnow}Z`)).toBeWithin(before, Date.now());

      const recorded = succeeded(await workspace.record(in2001(command), { env }));
      const [others] = said(recorded);
      // These change only once a second or once a day, so the year is what shows that the shim gave them.
      for (const moment of others.seconds) expect(String(moment)).toContain("2001");
      const replayed = succeeded(await workspace.replay(command, { env: { TZ: "America/Lima" } }));
      expect(replayed.stdout).toBe(recorded.stdout);
      expect((await workspace.report(command)).notes).toEqual([]);
      for (const name of Object.keys(values)) expect(others[name], name).not.toEqual(values[name]);
    });
  }
});

describeRuntimes(
  "Python's values",
  (runtime) => {
    const test = testWith("python");
    const script = (workspace: Workspace, text: string) => [toolchain("python"), workspace.write("agent.py", text)];

    test("thousands of tasks each get their own back, and a site that they share is described once", async () => {
      const workspace = new Workspace(runtime);
      const text = `import asyncio, time, uuid
async def task():
    return f"{uuid.uuid4()} {time.time()}"
async def main():
    print(*await asyncio.gather(*(task() for _ in range(3000))))
asyncio.run(main())
`;
      await workspace.roundTrip(script(workspace, text), []);
      const { events } = await read(workspace.read());
      const log = Buffer.concat(valuePieces(events).map((piece) => piece.read())).toString();
      expect(log.match(/"places"/g).length).toBeLessThan(20);
    });

    for (const [version, ...args] of [["python", "uvloop"], ["python3.9"]] as const) {
      testWith(version)(`${version}: threads, jobs, tasks and processes each get their own back`, async () => {
        const workspace = new Workspace(runtime);
        const { replayed } = await workspace.roundTrip([toolchain(version), program("lanes.py"), ...args], []);
        const [values] = said(replayed);
        expect(new Set(values).size).toBe(args.length > 0 ? 114 : 102);
        expect((await workspace.report()).notes).toEqual([]);
      });
    }

    test("libraries see real types and functions, and their values come back", async () => {
      const command = [toolchain("python"), program("libraries.py")];
      const workspace = new Workspace(runtime);
      const [values] = said((await workspace.roundTrip(command, [])).replayed);
      const [others] = said(await workspace.record(command, { file: "other.instance" }));
      for (const name of Object.keys(values)) expect(others[name], name).not.toEqual(values[name]);
    });

    testWith("fastuuid")("ids from native fastuuid come back, as litellm makes them", async () => {
      const workspace = new Workspace(runtime);
      const text = `import fastuuid as ids, json
made = [ids.uuid4(), ids.uuid7(), ids.uuid1(), ids.uuid_v1mc(), *ids.uuid4_bulk(2), *ids.uuid7_bulk(2), *ids.uuid4_bulk(0)]
assert all(type(one) is ids.UUID for one in made)
print(json.dumps([*map(str, made), *ids.uuid4_as_strings_bulk(2), *ids.uuid7_as_strings_bulk(2)]))`;
      const { replayed } = await workspace.roundTrip([toolchain("fastuuid"), workspace.write("agent.py", text)], []);
      expect(new Set(said(replayed)[0]).size).toBe(12);
    });

    test("the program's own seed and state win", async () => {
      const workspace = new Workspace(runtime);
      const command = script(
        workspace,
        `import random
from random import choice
state = random.getstate()
first = random.random()
random.setstate(state)
assert random.random() == first
random.seed(1)
print(random.random(), choice(range(99)))
print(random.gauss(0, 1), random.Random(2).random())
random.setstate(random.Random(3).getstate())
print(random.random())`,
      );
      const native = succeeded(await new Running(command).finished);
      expect((await workspace.roundTrip(command, [])).replayed.stdout).toBe(native.stdout);
    });

    test("key material comes back only when it is asked for", async () => {
      const workspace = new Workspace(runtime);
      const upstream = await startUpstream();
      const command = script(
        workspace,
        `import os, random, secrets, sys, urllib.request
key = secrets.token_hex(8) + os.urandom(8).hex() + str(random.SystemRandom().randrange(10**9))
urllib.request.urlopen("${upstream.origin}/" + key)`,
      );
      succeeded(await workspace.record(command));
      await workspace.roundTrip(command, [upstream], { flags: ["--keep-entropy"], file: "kept.instance" });
      const { code, stderr } = await workspace.replay();
      expect(code).toBe(1);
      expect(stderr).toContain("--keep-entropy");
    });

    test("UUIDs, seeds and a library's own draws don't count as key material", async () => {
      const workspace = new Workspace(runtime);
      const upstream = await startUpstream();
      const text = `import numpy.random, random, urllib.request, urllib3, uuid
uuid.uuid4(), random.Random(), numpy.random.default_rng(), urllib3.encode_multipart_formdata({})
urllib.request.urlopen("${upstream.origin}/first")`;
      succeeded(await workspace.record(script(workspace, text)));
      await upstream.stop();
      const { code, stderr } = await workspace.replay(script(workspace, text.replace("first", "second")));
      expect(code).toBe(1);
      expect(stderr).not.toContain("--keep-entropy");
    });

    const FETCHES = {
      urllib: "import urllib.request\ndef fetch(url): urllib.request.urlopen(url)",
      uvloop: `import aiohttp, uvloop
async def get(url):
    async with aiohttp.ClientSession() as session: await session.get(url)
def fetch(url): uvloop.run(get(url))`,
    };
    for (const [name, fetch] of Object.entries(FETCHES)) {
      test(`a hot loop's values survive kill -9 up to the last call, made with ${name}`, async () => {
        const workspace = new Workspace(runtime);
        const upstream = await startUpstream();
        const text = `${fetch}
import os, time
fetch(f"${upstream.origin}/{sum(time.time_ns() for _ in range(500))}")
print("answered", flush=True)
os.kill(os.getpid(), 9)`;
        expect((await workspace.record(script(workspace, text))).stdout).toBe("answered\n");
        await upstream.stop();
        expect((await workspace.replay()).stdout).toBe("answered\n");
      });
    }

    test("waits in the standard library take real time, and the program's durations come back", async () => {
      const workspace = new Workspace(runtime);
      const text = `import asyncio, os, queue, time
started, real = time.monotonic(), os.times().elapsed
asyncio.run(asyncio.sleep(0.2))
try: queue.Queue().get(timeout=0.2)
except queue.Empty: print(time.monotonic() - started, os.times().elapsed - real > 0.35)`;
      expect((await workspace.roundTrip(script(workspace, text), [])).replayed.stdout).toEndWith(" True\n");
    });

    test("a child with a scrubbed environment keeps the hash seed, unless it is given its own", async () => {
      const workspace = new Workspace(runtime);
      const text = `import subprocess, sys
for env in ({}, {"PYTHONHASHSEED": "7"}):
    subprocess.run([sys.executable, "-c", "print(hash('text'))"], env=env)`;
      const { replayed } = await workspace.roundTrip(script(workspace, text), []);
      const seeded = new Running([toolchain("python"), "-c", "print(hash('text'))"], { env: { PYTHONHASHSEED: "7" } });
      expect(replayed.stdout).toEndWith((await seeded.finished).stdout);
    });

    test("a cookie that has expired since the recording is still sent", async () => {
      const workspace = new Workspace(runtime);
      const cookie = "Set-Cookie: session=open; Expires=Tue, 01 Jan 2002 00:00:00 GMT";
      const upstream = await startUpstream({ secure: true, routes: { "*": (call) => call.reply("", [cookie]) } });
      const text = `import requests
session = requests.Session()
print(["Cookie" in session.get("${upstream.origin}", timeout=9).request.headers for _ in range(2)])`;
      const command = script(workspace, text);
      expect(succeeded(await workspace.record(in2001(command))).stdout).toBe("[False, True]\n");
      await upstream.stop();
      expect(succeeded(await workspace.replay(command)).stdout).toBe("[False, True]\n");
    });

    test("--no-values leaves the clock alone", async () => {
      const workspace = new Workspace(runtime);
      const command = script(workspace, "import time; print(type(time.time).__name__, time.time())");
      const recorded = succeeded(await workspace.record(command, { flags: ["--no-values"] }));
      expect(recorded.stdout).toStartWith("builtin_function_or_method");
      const { stdout } = await workspace.replay();
      expect(stdout).toStartWith("builtin_function_or_method");
      expect(stdout).not.toBe(recorded.stdout);
    });
  },
  RUNTIMES.slice(0, 1),
);
