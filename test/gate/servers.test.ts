import { expect } from "bun:test";
import { once } from "node:events";
import net from "node:net";
import { testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { startPostgres } from "../support/postgres.ts";
import { NODE } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { describeGate, ONE_RUNTIME } from "./support.ts";

const INSERT = `import psycopg, sys
with psycopg.connect(sys.argv[1]) as connection: connection.execute("insert into orders values (1)")`;

describeGate(
  "with the gate on",
  (runtime) => {
    testWith(
      "postgres",
      "psycopg",
      "unshare",
    )("psycopg commits only while recording, on TCP and on a Unix socket", async () => {
      const workspace = new Workspace(runtime);
      const { port, socketFolder, sql } = await startPostgres({ auth: "trust" });
      sql("create table orders (id int)");
      for (const [index, host] of ["127.0.0.1", socketFolder].entries()) {
        const command = [toolchain("psycopg"), "-c", INSERT, `host=${host} port=${port} user=agent dbname=postgres`];
        expect(succeeded(await workspace.record(command)).stderr).not.toContain("not recorded");
        expect((await workspace.report()).kinds).toEqual([]);
        succeeded(await workspace.run(["fork", "run.instance", "--at", "1", "--offline"]));
        expect(sql("select count(*) from orders")).toBe(`${index + 1}`);
      }
    });

    const OWN_ROOTS = [
      ["curl", (url) => ["curl", "-sS", "--cacert", "roots", url]],
      [
        "php",
        (url) => [
          toolchain("php"),
          "-r",
          '$call = curl_init($argv[1]); curl_setopt($call, CURLOPT_CAINFO, "roots"); curl_exec($call) or exit(1);',
          url,
        ],
      ],
    ];
    for (const [name, command] of OWN_ROOTS) {
      testWith(name)(`${name} with its own file of roots is recorded`, async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ secure: true })];
        workspace.write("roots", testAuthority.certificate);
        const { recorded } = await workspace.roundTrip(command(upstream.origin), [upstream]);
        expect(recorded.stdout).toBe(upstream.requests[0].token);
      });
    }

    testWith()("a program that only reads a file of roots sees it as it is", async () => {
      const workspace = new Workspace(runtime);
      const { stdout } = succeeded(await workspace.record(["sh", "-c", "cp upstream.pem copy.pem; cat <copy.pem"]));
      expect(stdout).toBe(testAuthority.certificate);
    });

    testWith()("a debugger can attach to a replayed program", async () => {
      const [workspace, port] = [new Workspace(runtime), await closedPort()];
      succeeded(await workspace.record(["true"]));
      const program = [NODE, `--inspect=127.0.0.1:${port}`, "-e", 'console.log("up"); setInterval(() => {}, 1000)'];
      await workspace.start(["replay", "run.instance", "--", ...program]).printed("up");
      expect(await (await fetch(`http://127.0.0.1:${port}/json/version`)).json()).toHaveProperty("Browser");
    });

    testWith("python")("a replayed Python program can connect to its debugger", async () => {
      const workspace = new Workspace(runtime);
      const editor = net.createServer();
      await once(editor.listen(0, "127.0.0.1"), "listening");
      cleanUpLater(() => editor.close());
      succeeded(await workspace.record(["true"]));
      const debugpy = [toolchain("python"), "-m", "debugpy", "--connect", `127.0.0.1:${editor.address().port}`];
      workspace.start(["replay", "run.instance", "--", ...debugpy, "--wait-for-client", workspace.write("a.py", "")]);
      const [socket] = await once(editor, "connection");
      cleanUpLater(() => socket.destroy());
      const request = JSON.stringify({ seq: 1, type: "request", command: "pydevdSystemInfo", arguments: {} });
      socket.write(`Content-Length: ${request.length}\r\n\r\n${request}`);
      expect(String((await once(socket, "data"))[0])).toStartWith("Content-Length");
    });
  },
  ONE_RUNTIME,
);
