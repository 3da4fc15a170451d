// Faults of the kinds that `npm run test:cpython` looks for. Each program must print the same with and without us.
import { expect } from "bun:test";
import { join } from "node:path";
import { Running } from "../support/running.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";

const program = (name: string) => join(import.meta.dirname, "programs/unnoticed", name);

async function bareAndRecorded(workspace: Workspace, command: string[]) {
  const bare = succeeded(await new Running(withoutNetwork(command), { cwd: workspace.folder }).finished);
  const { recorded } = await workspace.roundTrip(command, [], { wrap: withoutNetwork });
  expect((await workspace.show()).calls).toEqual([]);
  return [bare.stdout, recorded.stdout];
}

describeRuntimes(
  "A Python program can't tell",
  (runtime) => {
    for (const python of ["python", "python3.9"] as const) {
      testWith(python, "unshare")(`by inspecting, pickling or mocking what is hooked, on ${python}`, async () => {
        const command = [toolchain(python), program("standard_library.py"), "upstream.pem"];
        const [bare, recorded] = await bareAndRecorded(new Workspace(runtime), command);
        expect(recorded).toBe(bare);
        expect(recorded).toContain("today under a mock (True, True)");
        expect(recorded).toContain("a forbidden connection PermissionError");
      });
    }

    testWith("python", "unshare")("with time-machine, freezegun or cloudpickle, and its values come back", async () => {
      const outputs = await bareAndRecorded(new Workspace(runtime), [toolchain("python"), program("libraries.py")]);
      const [bare, recorded] = outputs.map((output) => output.trimEnd().split("\n").slice(0, -1));
      expect(recorded).toEqual(bare);
      expect(recorded[0]).toStartWith("((0.0, 0.0, 0, (1970, 1, 1, 0, 0, 0)");
    });

    testWith("python")("by mocking the file system, under which its calls and values are still kept", async () => {
      const upstream = await startUpstream();
      const script = `
import sys, time, urllib.request
from unittest import mock
with mock.patch("os.path.isdir", return_value=False), mock.patch("os.open", side_effect=OSError):
    print(time.time(), urllib.request.urlopen(sys.argv[1]).read())`;
      const command = [toolchain("python"), "-c", script, upstream.origin];
      const { replayed } = await new Workspace(runtime).roundTrip(command, [upstream], { flags: ["--no-gate"] });
      expect(replayed.stdout).toContain(upstream.requests[0].token);
    });

    for (const python of ["python", "python3.9"] as const) {
      testWith(python)(`by mocking the functions that os.path is built on, on ${python}`, async () => {
        const upstream = await startUpstream();
        const script = `
import subprocess, sys, urllib.request
from unittest import mock
with mock.patch("os.stat", side_effect=FileNotFoundError), mock.patch("os.getcwd", return_value="/nowhere"):
    print(urllib.request.urlopen(sys.argv[1]).read(), subprocess.check_output(["date", "+%N"]))`;
        const workspace = new Workspace(runtime);
        const command = [toolchain(python), "-c", script, upstream.origin];
        const recorded = succeeded(await workspace.record(command, { flags: ["--no-gate", "--tool", "date"] }));
        expect((await workspace.show()).calls).toHaveLength(2);
        expect(succeeded(await workspace.replay()).stdout).toBe(recorded.stdout);
      });
    }
  },
  RUNTIMES.slice(0, 1),
);
