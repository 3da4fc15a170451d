import { expect } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { describeGate, eventually, goClient } from "./support.ts";

const URLOPEN = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read().decode())";
/** It has loaded its shim while the recorder was there. */
const WAITING_PYTHON = `import os, time
open("ready", "w").close()
while not os.path.exists("go"): time.sleep(0.01)
${URLOPEN}`;

/** A program that leaves a job behind. The job makes its calls once the file `go` is there, and then writes `done`. */
function withJob(http, https, end = "") {
  const job = `"$3" -c "$4" "$1/shim" & until [ -e go ]; do sleep 0.01; done; wait
curl -sS "$1/plain"; curl -sS "$2/tls"; "$5" "$1/direct"; touch done`;
  const script = `setsid sh -c "$0" sh "$@" >job.log 2>&1 & until [ -e ready ]; do sleep 0.01; done; echo started; ${end}`;
  return ["sh", "-c", script, job, http.origin, https.origin, toolchain("python3"), WAITING_PYTHON, goClient()];
}

async function letJobRun(workspace) {
  workspace.write("go", "");
  await eventually(() => existsSync(workspace.path("done")));
  await eventually(() => readdirSync(workspace.path("tmp")).length === 0);
}

async function killOnceStarted(running) {
  await running.printed("started");
  running.kill("SIGKILL");
}

const pathsAt = (...upstreams) => upstreams.flatMap(({ requests }) => requests.map(({ path }) => path));

describeGate("a job that outlives", (runtime) => {
  const testJob = testWith("go", "python3", "curl", "setsid");
  const setUp = async () => [new Workspace(runtime), await startUpstream(), await startUpstream({ secure: true })];

  for (const ending of ["ended", "been killed"]) {
    const isKilled = ending === "been killed";
    const end = isKilled ? "until [ -e go ]; do sleep 0.01; done" : "";

    testJob(`a recording that has ${ending} keeps its network, and the run's folder goes after it`, async () => {
      const [workspace, http, https] = await setUp();
      const running = workspace.startRecording(withJob(http, https, end));
      await (isKilled ? killOnceStarted(running) : running.finished.then(succeeded));
      const [folder] = readdirSync(workspace.path("tmp"));
      await eventually(() => readdirSync(workspace.path(`tmp/${folder}`)).every((name) => /(?:\.pem|rc)$/.test(name)));
      await letJobRun(workspace);
      expect(pathsAt(http, https), String(workspace.read("job.log"))).toEqual(["/shim", "/plain", "/direct", "/tls"]);
      expect(http.requests.map(({ head }) => head).join()).not.toMatch(/proxy-/i);
    });

    testJob(`a replay that has ${ending} stays offline`, async () => {
      const [workspace, http, https] = await setUp();
      succeeded(await workspace.record(["echo", "started"]));
      const running = workspace.start(["replay", "run.instance", "--", ...withJob(http, https, end)]);
      await (isKilled ? killOnceStarted(running) : running.finished.then(succeeded));
      await letJobRun(workspace);
      expect(http.connections.length + https.connections.length).toBe(0);
      expect(String(workspace.read("job.log"))).toMatch(/dial tcp .*(?:unreachable|no buffer space)/);
    });
  }
});
