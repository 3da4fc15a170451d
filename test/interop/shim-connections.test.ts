import { expect, test } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const POLL_PYTHON = `
import http.server, sys, threading, urllib.request
for attempt in range(int(sys.argv[2]) + 1):
    if attempt == int(sys.argv[2]):
        server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.SimpleHTTPRequestHandler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        print(urllib.request.urlopen(f"http://localhost:{sys.argv[1]}/").status)
    except OSError:
        pass
`;
const POLL_NODE = `
const [port, tries] = process.argv.slice(1).map(Number);
const tryServer = () => fetch("http://localhost:" + port).then(({ status }) => console.log(status), () => {});
(async () => {
  for (let count = 0; count < tries; count++) await tryServer();
  require("node:http").createServer((_, response) => response.end()).listen(port, () => tryServer().then(() => process.exit()));
})();
`;

describeRuntimes("Connections under a shim", (runtime) => {
  async function pollsOwnServer(command: string[]) {
    const workspace = new Workspace(runtime);
    const withTries = async (tries: number) => [...command, String(await closedPort()), String(tries)];
    for (const [recorded, replayed] of [
      [3, 1],
      [0, 2],
    ]) {
      expect(succeeded(await workspace.record(await withTries(recorded))).stdout).toBe("200\n");
      expect(succeeded(await workspace.replay(await withTries(replayed))).stdout).toBe("200\n");
    }
  }

  testWith("python")("Python may poll its own server, on any port and however often", () =>
    pollsOwnServer([toolchain("python"), "-c", POLL_PYTHON]),
  );

  test("Node may poll its own server, on any port and however often", () => pollsOwnServer(["node", "-e", POLL_NODE]));

  test("TLS can be laid over a socket that is still connecting", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ secure: true });
    const script = `
      const socket = require("node:net").connect(${upstream.port}, "127.0.0.1").on("close", () => console.log("closed"));
      const layer = require("node:tls").connect({ socket, servername: "localhost" });
      layer.write("GET / HTTP/1.1\\r\\nHost: localhost\\r\\nConnection: close\\r\\n\\r\\n");
      layer.on("data", (bytes) => process.stdout.write(bytes));`;
    const { replayed } = await workspace.roundTrip(["node", "-e", script], [upstream]);
    expect(replayed.stdout).toContain(upstream.requests[0].token);
    expect(replayed.stdout).toEndWith("closed\n");
  });
});
