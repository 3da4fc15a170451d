import { afterAll, expect } from "bun:test";
import { countsByLane, entriesOf } from "../soak/support/journal.ts";
import { eventually, expectNoLeftovers } from "../soak/support/leftovers.ts";
import { draw, sized, tell } from "../soak/support/settings.ts";
import { testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { Workspace } from "../support/workspace.ts";
import { barePython, describeGate } from "./support.ts";

const LANES = 6;
const checked = { kills: 0, calls: 0 };

/** Each call is on a new connection that only the gate can catch. A lane stops at its first failure, or once `stop` exists. */
const LOAD = `
import http.client, json, os, sys, threading
port, journal, counts = int(sys.argv[1]), os.open(sys.argv[2], os.O_WRONLY | os.O_APPEND), json.loads(sys.argv[3])
def work(lane):
    for step in range(counts[lane] if counts else 10**6):
        try:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", f"/{lane}/{step}")
            response = connection.getresponse()
            answer = response.read().decode()
        except (OSError, http.client.HTTPException):
            return
        if response.status != 200 or (not counts and os.path.exists("stop")):
            return
        os.write(journal, (json.dumps({"lane": lane, "step": step, "answer": answer}) + "\\n").encode())
threads = [threading.Thread(target=work, args=(lane,)) for lane in range(${LANES})]
for thread in threads: thread.start()
for thread in threads: thread.join()
`;

afterAll(() => tell(`${checked.kills} kills under the gate; ${checked.calls} finished calls replayed`));

describeGate("kill -9 of the recorder under the gate", (runtime) => {
  for (let round = 1; round <= sized(1, 10); round++) {
    testWith("python3")(`loses no finished call, and the replay reaches no server, round ${round}`, async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const load = (journal, counts = []) =>
        barePython(LOAD, upstream.port, workspace.write(journal, ""), JSON.stringify(counts));
      const recording = workspace.startRecording(load("recorded"));
      const moment = 1 + draw(sized(40, 600), "gated calls", runtime.name, round);
      await eventually(
        () => entriesOf(workspace, "recorded").length,
        (count) => count >= moment,
      );
      // The program keeps its network after the kill, and what it gets then is in no file. So it notes nothing from here on.
      workspace.write("stop", "");
      recording.kill("SIGKILL");
      await recording.finished;
      await expectNoLeftovers(workspace);
      await upstream.stop();

      const finished = entriesOf(workspace, "recorded");
      expect(finished.length).toBeGreaterThanOrEqual(moment);
      const decoy = await startUpstream({ port: upstream.port });
      const { stderr } = await workspace.replay(load("replayed", countsByLane(finished, LANES)));
      expect(entriesOf(workspace, "replayed"), stderr).toEqual(finished);
      expect(decoy.connections).toHaveLength(0);
      checked.kills++;
      checked.calls += finished.length;
    });
  }
});
