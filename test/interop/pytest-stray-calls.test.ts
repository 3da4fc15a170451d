// The servers stay up on replay here, to show which calls reach them.
import { expect } from "bun:test";
import { once } from "node:events";
import net from "node:net";
import { cleanUpLater } from "../support/cleanup.ts";
import { PytestProject } from "../support/pytest.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { startStrayServers } from "../support/stray-servers.ts";
import { testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";

const test = testWith("pytest");
const RECORD = "--instance-mode=record";

describeRuntimes(
  "pytest's stray calls",
  (runtime) => {
    test("calls at import and exit, and over UDP and Unix sockets, are refused or named", async () => {
      const [servers, upstream] = [await startStrayServers(), await startUpstream()];
      const database = net.createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
      cleanUpLater(() => void database.close());
      await once(database, "listening");
      const { port } = database.address() as net.AddressInfo;
      const env = { ...servers.env, ORIGIN: upstream.origin, DATABASE_PORT: `${port}` };
      const project = new PytestProject(runtime, ["strays.py"], env);
      const paths = () => upstream.requests.splice(0).map(({ path }) => path);
      const call = (when: string) => new RegExp(`a call to 127.0.0.1:${upstream.port} from strays.py:\\d+ ${when}`);

      const recorded = await project.passing(["strays.py", RECORD]);
      expect(paths()).toEqual(["/import", "/bare", "/exit"]);
      expect(await servers.heard()).toEqual(["/allowed", "/early", "/unix", "send", "sendmsg", "sendto"]);
      for (const when of ["at import went live", "at exit went live"]) expect(recorded.output).toMatch(call(when));
      expect(recorded.output).toContain(`test_udp: UDP to ${servers.udp} went live and isn't recorded`);

      for (const workers of ["0", "1"]) {
        const { output, seen } = await project.pytest(["strays.py", "-n", workers]);
        expect(paths()).toEqual(["/import"]);
        expect(await servers.heard()).toEqual(["/allowed"]);
        expect(output.match(/(?<=^FAILED \S+::)\w+/gm)).toEqual(["test_unix", "test_early", "test_bare"]);
        expect(seen).toEqual(recorded.seen);
        for (const when of ["at import went live", "at exit was refused"]) expect(output).toMatch(call(when));
        expect(output).toContain(`a call to 127.0.0.1:${port} from strays.py`);
        expect(output).toContain(`test_udp: refused UDP to ${servers.udp}`);
      }

      project.write("codeinstances.json", JSON.stringify({ allow: ["127.0.0.1", servers.path] }));
      expect((await project.passing(["strays.py"])).output).not.toContain("a call to");
      expect(paths()).toEqual(["/import", "/bare", "/exit"]);
    });

    test("what a replayed test leaves in a shared event loop stays offline, and an unmarked test there doesn't", async () => {
      const upstream = await startUpstream();
      const project = new PytestProject(runtime, ["left_over.py"], { ORIGIN: upstream.origin });
      await project.passing(["left_over.py", RECORD]);
      expect(upstream.requests.splice(0)).toHaveLength(12);
      const { seen } = await project.passing(["left_over.py"]);
      expect(upstream.requests.map(({ path }) => path)).toEqual(["/live-before", "/live-task", "/live-thread"]);
      expect(seen.test_live).toBe(`${Array(9).fill("True").join(" ")}\n`);
    });
  },
  RUNTIMES.slice(0, 1),
);
