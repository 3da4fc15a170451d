// What works without the gate must work in the same way under it.
import { expect } from "bun:test";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { TEST_HOST, testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { barePython, describeGate, inContainer, ONE_RUNTIME, OWN_ADDRESS } from "./support.ts";

const testPython = testWith("python3", "cc");
const GET = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read().decode())";

const FILL_BUFFERS = `import ast, socket, sys
client = socket.socket(getattr(socket, sys.argv[1])); client.connect(ast.literal_eval(sys.argv[2])); client.settimeout(0.3)
sent = 0
try:
    while True: sent += client.send(bytes(65536))
except socket.timeout: print(sent, "full")`;

const OWN_UNIX_SERVERS = `
import os, socket
def serve(bound, rename=None):
    global server
    server = socket.socket(socket.AF_UNIX); server.bind(bound); server.listen()
    if rename: os.rename(bound, rename)
def reach(path):
    client = socket.socket(socket.AF_UNIX); client.connect(path); client.send(b"\\0!")
    print(server.accept()[0].recv(2))
    if path[0] != "\\0": os.remove(path)
here, held = os.getcwd(), f"/proc/self/fd/{os.open('.', os.O_PATH)}"
serve(here + "/plain"); reach(here + "/plain")
serve("relative"); reach("relative")
serve(here + "/draft", "final"); reach("final")
serve(here + "/long"); reach(held + "/long")
serve(held + "/longer"); reach(here + "/longer")
serve("\\0a\\0b"); reach("\\0a\\0b")
`;

async function startServer(where: object, serve: (socket: net.Socket) => void) {
  const server = net.createServer((socket) => serve(socket.on("error", () => {})));
  await once(server.listen(where), "listening");
  cleanUpLater(() => server.close());
  return server.address().port;
}

describeGate("under the gate", (runtime) => {
  for (const kind of ["TCP", "Unix"]) {
    testPython(`a slow server on ${kind} gets all that a program wrote before it ended`, async () => {
      const workspace = new Workspace(runtime);
      const path = workspace.path("slow.sock");
      let server: net.Socket;
      const where = kind === "TCP" ? { host: "127.0.0.1", port: 0 } : { path };
      const port = await startServer(where, (socket) => (server = socket));
      const [family, address] = port ? ["AF_INET", `("127.0.0.1", ${port})`] : ["AF_UNIX", JSON.stringify(path)];
      const running = workspace.startRecording(barePython(FILL_BUFFERS, family, address));
      await running.printed("full");
      // Longer than the recorder and the gate wait for any other connection.
      await Bun.sleep(2500);
      let received = 0;
      await once(
        server.on("data", (bytes) => (received += bytes.length)),
        "close",
      );
      expect(succeeded(await running.finished).stdout).toBe(`${received} full\n`);
    });
  }
});

describeGate(
  "under the gate",
  (runtime) => {
    testPython("a connection that outlives the recording is named as it ends", async () => {
      const workspace = new Workspace(runtime);
      const port = await startServer({ host: "127.0.0.1", port: 0 }, (socket) => socket.write("+OK"));
      const script = `import os, socket
client = socket.create_connection(("127.0.0.1", ${port})); client.recv(3)
if os.fork() == 0: os.close(1); os.close(2); client.recv(1)`;
      const { stderr } = succeeded(await workspace.record(barePython(script)));
      expect(stderr).toContain(`to 127.0.0.1:${port} was still in use, and ends with the run`);
    });

    testPython("the run's own Unix servers pass, however their names are spelled", async () => {
      const { recorded } = await new Workspace(runtime).roundTrip(barePython(OWN_UNIX_SERVERS), []);
      expect(recorded.stdout).toBe("b'\\x00!'\n".repeat(6));
      expect(recorded.stderr).not.toContain("not recorded");
    });

    testWith("python3", "unshare")("a sandbox reaches its own Unix servers, which we can't see", async () => {
      const script = OWN_UNIX_SERVERS.replace(/^serve\(.*(?:draft|long).*\n/gm, "");
      const sandbox = [
        "unshare",
        "-rmn",
        "sh",
        "-c",
        'mkdir -p in; mount -t tmpfs none in && cd in && exec "$@"',
        "sh",
      ];
      const { recorded } = await new Workspace(runtime).roundTrip([...sandbox, ...barePython(script)], []);
      expect(recorded.stdout).toBe("b'\\x00!'\n".repeat(3));
      expect(recorded.stderr).not.toContain("not recorded");
    });

    testPython("the run's own server is known by a name for this machine, and after it stops listening", async () => {
      const script = `import socket
server = socket.create_server(("", 0)); address = ("${TEST_HOST}", server.getsockname()[1])
client = socket.socket(); client.setblocking(False); client.connect_ex(address)
accepted = server.accept()[0]; server.close()
print(client.connect_ex(address)); client.send(b"\\0!"); print(accepted.recv(2))`;
      const flags = ["--resolve", `${TEST_HOST}=${OWN_ADDRESS}`];
      const { recorded } = await new Workspace(runtime).roundTrip(barePython(script), [], { flags });
      expect(recorded.stdout).toBe("0\nb'\\x00!'\n");
    });

    for (const wrap of [undefined, inContainer("root")]) {
      testPython(
        `a program's end of a connection has this machine's address${wrap ? ", in a container" : ""}`,
        async () => {
          const port = await startServer({ host: OWN_ADDRESS, port: 0 }, () => {});
          const script = `import socket; print(socket.create_connection(("${OWN_ADDRESS}", ${port})).getsockname()[0])`;
          const { stdout } = succeeded(await new Workspace(runtime).record(barePython(script), { wrap }));
          expect(stdout).toBe(`${OWN_ADDRESS}\n`);
        },
      );
    }

    testWith("php")(
      "a program that reads a certificate while it has a connection in use sees it as it is",
      async () => {
        const [workspace, http, https] = [
          new Workspace(runtime),
          await startUpstream(),
          await startUpstream({ secure: true }),
        ];
        const script = `$socket = fsockopen("127.0.0.1", ${http.port}); fwrite($socket, "GET / HTTP/1.1\\r\\nHost: a\\r\\n\\r\\n");
fgets($socket); readfile("upstream.pem");
$call = curl_init("${https.origin}"); curl_setopt($call, CURLOPT_RETURNTRANSFER, true); curl_exec($call) or exit(1);
readfile("upstream.pem");`;
        const { stdout } = succeeded(await workspace.record([toolchain("php"), "-r", script]));
        expect(stdout).toBe(testAuthority.certificate.repeat(2));
      },
    );

    testPython(
      "a process without our variables keeps its TLS, which is named and isn't let out of a replay",
      async () => {
        const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ secure: true })];
        const command = ["env", "-i", "SSL_CERT_FILE=upstream.pem", ...barePython(GET, upstream.origin)];
        const { stdout, stderr } = succeeded(await workspace.record(command));
        expect(stdout).toBe(`${upstream.requests[0].token}\n`);
        expect(stderr).toContain("so its TLS can't be recorded or replayed");
        expect(stderr).toContain(`not recorded: 127.0.0.1:${upstream.port}`);
        expect((await workspace.report()).kinds).toContain("refused-connection");
        expect(upstream.requests).toHaveLength(1);
      },
    );

    testPython("a user's program that makes itself undumpable replays", async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const command = barePython(`import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)\n${GET}`, upstream.origin);
      const { recorded } = await workspace.roundTrip(command, [upstream], { wrap: inContainer("user") });
      expect(recorded.stdout).toBe(`${upstream.requests[0].token}\n`);
    });

    // Root in a user namespace has no second user to become.
    if (spawnSync("setpriv", ["--reuid", "65534", "true"]).status !== 0) return;
    const withoutPtrace = (command) => ["setpriv", "--bounding-set", "-sys_ptrace,-sys_admin", ...command];

    testWith("curl")("root in a container follows its programs from one user to another and back", async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const script = `for round in 1 2; do
setpriv --reuid 65534 --regid 65534 --clear-groups curl -qsS --noproxy '*' "$0/other"; curl -sS --noproxy '*' "$0/root"
done`;
      const command = ["sh", "-c", script, upstream.origin];
      const { recorded } = await workspace.roundTrip(command, [upstream], { wrap: withoutPtrace });
      expect(recorded.stdout).toBe(upstream.requests.map(({ token }) => token).join(""));
      expect((await workspace.show()).calls).toHaveLength(4);
    });

    testPython("a replay says what to do about a process that the gate can't look into", async () => {
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
      const script = `import os, socket; os.setuid(65534); socket.socket().connect(("127.0.0.1", ${upstream.port}))`;
      succeeded(await workspace.record(barePython(script), { wrap: withoutPtrace }));
      const { notes } = await workspace.report([], { wrap: withoutPtrace });
      expect(notes).toContainEqual(expect.stringContaining("refuses all its connections; try --no-gate"));
      expect(upstream.connections).toHaveLength(1);
    });
  },
  ONE_RUNTIME,
);
