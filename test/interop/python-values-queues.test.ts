import { expect } from "bun:test";
import { join } from "node:path";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const QUEUES = join(import.meta.dirname, "programs/values/queues.py");

/** The sleep comes from key material, which isn't kept, so the workers get other jobs in every run. */
const drainer = (origin: string) => `import os, queue, threading, time, urllib.request, uuid
jobs = queue.Queue()
for number in range(24):
    jobs.put(number)
def work():
    while True:
        try:
            job = jobs.get_nowait()
        except queue.Empty:
            return
        time.sleep(os.urandom(1)[0] / 20_000)
        urllib.request.urlopen(f"${origin}/{job}/{uuid.uuid4()}").read()
for _ in range(4):
    threading.Thread(target=work).start()`;

describeRuntimes(
  "Python's values in queues",
  (runtime) => {
    for (const version of ["python", "python3.9"] as const) {
      testWith(version)(`${version}: each job gets its own back, whichever worker takes it`, async () => {
        const workspace = new Workspace(runtime);
        const [recorded] = said(succeeded(await workspace.record([toolchain(version), QUEUES])));
        expect(Object.values(recorded).filter((results) => results.length < 12)).toEqual([]);
        // With --json, the program prints to stderr.
        const { notes, stderr } = await workspace.report();
        expect([JSON.parse(/^\{.*/m.exec(stderr)[0]), notes]).toEqual([recorded, []]);
      });
    }

    testWith("python")("four threads' requests match after an edit, and so do those of a fork", async () => {
      const workspace = new Workspace(runtime);
      const upstream = await startUpstream();
      const source = drainer(upstream.origin);
      succeeded(await workspace.record([toolchain("python"), workspace.write("agent.py", source)]));
      succeeded(await workspace.run(["fork", "run.instance", "--at", "divergence", "-o", "fork.instance"]));
      await upstream.stop();
      succeeded(await workspace.replay([], { file: "fork.instance" }));
      workspace.write("agent.py", source.replace("range(4)", "range(7)").replace("put(number)", "put(int(number))"));
      const { code, notes } = await workspace.report();
      expect([code, notes]).toEqual([0, [expect.stringMatching(/agent.py:4 was matched only approximately/)]]);
    });

    testWith("python")("a queue holds nothing of ours, and lets go of its items", async () => {
      const workspace = new Workspace(runtime);
      const text = `import multiprocessing, queue, time, weakref
class Item: pass
def drain(jobs):
    for _ in range(1):
        item = jobs.get()
        time.time()
    return weakref.ref(item)
jobs = queue.Queue()
members = set(vars(jobs))
jobs.put(Item())
print(type(jobs.queue[0]).__name__, drain(jobs)(), set(vars(jobs)) - members)
gone, jobs = weakref.ref(jobs), multiprocessing.get_context("fork").Queue(1)
jobs.put(obj=[1])
try: jobs.put_nowait(2)
except queue.Full: print(gone(), jobs.get())`;
      const { stdout, stderr } = await workspace.record([toolchain("python"), workspace.write("agent.py", text)]);
      expect(stdout, stderr).toBe("Item None set()\nNone [1]\n");
    });
  },
  RUNTIMES.slice(0, 1),
);
