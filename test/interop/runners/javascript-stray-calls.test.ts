// The servers stay up on replay here, to show which calls reach them.
import { expect, test } from "bun:test";
import { temporaryFolder } from "../../support/cleanup.ts";
import { TestProject } from "../../support/javascript-runners.ts";
import { startStrayServers } from "../../support/stray-servers.ts";
import { testWith } from "../../support/toolchains.ts";
import { startUpstream } from "../../support/upstream.ts";
import { withoutNetwork } from "../../support/wrappers.ts";
import { describeRunners } from "./each-runner.ts";

const TRIES = `const tries = (path) => fetch(url + path).then((response) => response.text()).then(() => "live", (error) => String(error.cause ?? error));`;

const pathsAt = (upstream) => [...new Set(upstream.requests.splice(0).map(({ path }) => path))].sort();
const noteOn = (upstream, file: string, outcome = "") =>
  new RegExp(`a call to 127.0.0.1:${upstream.port} from .* of ${file} ${outcome}`);

describeRunners("stray calls", (runner) => {
  const isBun = runner.kind === "bun-test";

  test("a hook's call is refused where it serves only replayed tests", async () => {
    const upstream = await startUpstream();
    const project = new TestProject(runner, { URL: upstream.origin });
    project.write(
      "child.mjs",
      `import http from "node:http";
      const server = http.createServer((_, response) => response.end("child")).listen(0, "127.0.0.1", () => console.log(\`\${server.address().port}\`));`,
    );
    project.tests(`${TRIES}
      import { spawn } from "node:child_process";
      import { once } from "node:events";
      beforeAll(async () => {
        see("before", await tries("/before"));
        const child = spawn(process.execPath, ["child.mjs"]);
        const [port] = await once(child.stdout, "data");
        see("child", await fetch("http://127.0.0.1:" + Number(port)).then((response) => response.text()).finally(() => child.kill()));
      });
      afterAll(async () => see("after", await tries("/after")));
      test("one", () => ask("one"));`);
    const recorded = await project.pass("once");
    expect(recorded.seen).toEqual({ before: "live", child: "child", after: "live" });
    expect(recorded.output).toMatch(noteOn(upstream, "a.test.mjs", "went live"));
    pathsAt(upstream);

    const { seen, output } = await project.pass("once");
    // Bun doesn't tell which tests a hook serves.
    const hook = isBun ? "live" : expect.stringContaining('to "allow" in codeinstances.json');
    expect(seen).toEqual({ before: hook, child: "child", after: hook });
    expect(pathsAt(upstream)).toEqual(isBun ? ["/after", "/before"] : []);
    expect(output).toMatch(noteOn(upstream, "a.test.mjs", isBun ? "went live" : "was refused"));

    project.write("codeinstances.json", JSON.stringify({ allow: [`127.0.0.1:${upstream.port}`] }));
    const allowed = await project.pass();
    expect(allowed.seen).toEqual(recorded.seen);
    expect(allowed.output).not.toContain("a call to");
  });

  test("a call that an unmarked test may need is named, and one that it makes is left alone", async () => {
    const upstream = await startUpstream();
    const project = new TestProject(runner, { URL: upstream.origin });
    project.tests(
      `${TRIES}
      await tries("/import");
      describe("mixed", () => {
        beforeAll(() => tries("/mixed").then(() => {}));
        test("two", () => {});
        unmarked("live", () => {});
      });`,
      { name: "b.test.mjs" },
    );
    project.tests(
      `${TRIES}
      beforeEach(() => tries("/unmarked").then(() => {}));
      describe("suite", () => { unmarked("live", () => tries("/unmarked").then(() => {})); });
      unmarked("live", () => tries("/unmarked").then(() => {}));
      test("three", () => {});`,
      { name: "c.test.mjs" },
    );
    await project.pass("record");
    pathsAt(upstream);
    const { output } = await project.pass();
    expect(pathsAt(upstream)).toEqual(["/import", "/mixed", "/unmarked"]);
    expect(output).toMatch(noteOn(upstream, "b.test.mjs", "went live"));
    expect(output).not.toMatch(noteOn(upstream, "c.test.mjs"));
  });

  test("UDP, DNS queries and Unix sockets are named while recording, and stopped on replay", async () => {
    const [servers, upstream] = [await startStrayServers(), await startUpstream()];
    const project = new TestProject(runner, { ...servers.env, PORT: `${upstream.port}` });
    project.write(
      "worker.mjs",
      `import net from "node:net";
      import { parentPort } from "node:worker_threads";
      parentPort.on("message", () => net.connect(Number(process.env.PORT), "127.0.0.1", () => parentPort.postMessage("")));`,
    );
    project.tests(`
      import dgram from "node:dgram";
      import dns from "node:dns";
      import { once } from "node:events";
      import http from "node:http";
      import { Worker } from "node:worker_threads";
      const { UDP_PORT, SOCKET, ROUND } = process.env;
      const get = (socketPath, path) => new Promise((resolve) =>
        http.get({ socketPath, path }, (response) => response.resume().on("end", () => resolve("answered"))).on("error", resolve));
      const send = (text) => new Promise((resolve) => {
        const socket = dgram.createSocket("udp4");
        socket.send(text, Number(UDP_PORT), "127.0.0.1", () => socket.close(resolve));
      });
      const worker = new Worker("./worker.mjs");
      afterAll(() => worker.terminate().then(() => {}));
      test("udp", () => send("udp"));
      test("query", async () => {
        dns.setServers(["127.0.0.1:" + UDP_PORT]);
        await dns.promises.resolveTxt("shop.test").catch(() => {});
        await new Promise((resolve) => dns.resolve4("shop.test", resolve));
      });
      test("unix", async () => { await get(SOCKET, "/unix"); });
      test("allowed", { instance: { allow: [SOCKET] } }, async () => { await get(SOCKET, "/allowed"); });
      test("own", async () => {
        const server = http.createServer((_, response) => response.end());
        await once(server.listen("own.sock"), "listening");
        see("own", await get("own.sock", "/"));
        server.close();
      });
      test("round", async () => { if (ROUND) { worker.postMessage(""); await once(worker, "message"); } });
      unmarked("live", async () => { await send("live"); await get(SOCKET, "/live"); });`);
    const recorded = await project.pass("record");
    expect(await servers.heard()).toEqual(["/allowed", "/live", "/unix", "live", "query", "udp"]);
    for (const call of [`UDP to ${servers.udp}`, `a DNS query to ${servers.udp}`, `a call to unix:${servers.path}`])
      expect(recorded.output).toContain(`${call} went live and isn't recorded`);

    const { failed, seen, output } = await project.run("replay", [], { ROUND: "1" });
    expect(await servers.heard()).toEqual(["/allowed", "/live", "live"]);
    // A thread shares its sockets with other tests, so they aren't looked at.
    expect(failed).toEqual(runner.name.includes("threads") ? ["query", "unix"] : ["query", "round", "unix"]);
    expect(seen).toEqual({ own: "answered" });
    expect(output).toContain(`refused UDP to ${servers.udp}`);
  });

  // nock doesn't run on Node 20.
  if (runner.needs.includes("current-node")) {
    test("a hook's call that nock answers isn't refused, and one that it lets through is", async () => {
      const upstream = await startUpstream();
      const project = new TestProject(runner, { URL: upstream.origin });
      project.tests(`${TRIES}
        import nock from "nock";
        describe("suite", () => {
          beforeAll(async () => {
            nock(url, { allowUnmocked: true }).get("/mocked").reply(200);
            see("tries", [await tries("/mocked"), await tries("/through")]);
          });
          test("one", () => {});
        });`);
      await project.pass("record");
      expect((await project.pass()).seen.tries).toEqual(["live", expect.stringContaining("was refused")]);
      expect(upstream.requests.map(({ path }) => path)).toEqual(["/through"]);
    });
  }

  testWith("unshare")("what can't be seen is said once, unless there is no network", async () => {
    // Another test's runner mustn't get between two of this one's workers.
    const project = new TestProject(runner, { XDG_CACHE_HOME: temporaryFolder() });
    for (const name of ["a.test.mjs", "b.test.mjs"]) project.tests('test("one", () => {});', { name });
    const oneByOne = { vitest: ["--no-file-parallelism"], "node-test": ["--test-concurrency=1"], "bun-test": [] };
    const command = [...runner.command(), ...oneByOne[runner.kind]];
    // Both ends of this link are in the namespace, so it leads nowhere.
    const withLink = ["sh", "-c", 'ip link add one type veth peer name two && exec "$@"', "sh"];
    const timesSaid = async (first: string[]) => {
      const ended = await project.start(withoutNetwork([...first, ...command]), { CODEINSTANCES_MODE: "once" });
      expect(ended.code, ended.stderr).toBe(0);
      return (ended.stdout + ended.stderr).split("go round the proxy can't be seen").length - 1;
    };
    expect([await timesSaid(withLink), await timesSaid([])]).toEqual([1, 0]);
  });
});
