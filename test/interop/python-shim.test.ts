import { expect, test as plainTest } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Running } from "../support/running.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";

const test = testWith("python");
const program = (name: string) => [toolchain("python"), join(import.meta.dirname, "programs", name)];
const script = (text: string, ...args: string[]) => [toolchain("python"), "-c", text, ...args];

/** http.client knows nothing of proxy variables. */
const FETCH = `
import http.client, json, sys
connection = http.client.HTTPConnection(sys.argv[1].removeprefix("http://"))
connection.request("GET", "/")
print(json.dumps(connection.getresponse().read().decode()))
`;
const DEBIAN_PYTHON = "/usr/bin/python3";

describeRuntimes("The Python shim", (runtime) => {
  testWith("python", "unshare")("connections fail as they do without it, recorded and replayed", async () => {
    const workspace = new Workspace(runtime);
    const command = program("connection_failures.py");
    const native = succeeded(await new Running(withoutNetwork(command), { cwd: workspace.folder }).finished);
    const { recorded } = await workspace.roundTrip(command, [], { wrap: withoutNetwork });
    // With no name server in reach, glibc calls the failure temporary.
    const expected = native.stdout
      .replaceAll("Errno -3", "Errno -2")
      .replaceAll("Temporary failure in name resolution", "Name or service not known");
    expect(recorded.stdout).toBe(expected);
    expect(said(recorded)[0]).toStartWith("ConnectionRefusedError");
  });

  testWith("python", "unshare")("a slow dial times out, and doesn't hold up an event loop", async () => {
    const recorded = await new Workspace(runtime).record(program("slow_dial.py"), { wrap: withoutNetwork });
    expect(said(succeeded(recorded))).toEqual([true, true, "EAGAIN", "timed out"]);
  });

  test("an IPv6 socket is recorded, and knows its peer", async () => {
    const upstream = await startUpstream({ host: "::1" });
    const command = script(`${FETCH}print(json.dumps(connection.sock.getpeername()))`, upstream.origin);
    const { replayed } = await new Workspace(runtime).roundTrip(command, [upstream]);
    expect(said(replayed)).toEqual([upstream.requests[0].token, ["::1", upstream.port, 0, 0]]);
  });

  test("a process reaches its own servers directly", async () => {
    const { replayed } = await new Workspace(runtime).roundTrip(program("own_servers.py"), []);
    expect(said(replayed)).toEqual([true, true, true, true]);
  });

  testWith("python", "curl")("children with a scrubbed environment are recorded", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ secure: true });
    await workspace.roundTrip([...program("scrubbed_children.py"), upstream.origin, toolchain("curl")], [upstream]);
    const { calls } = await workspace.show();
    expect(calls.map(({ request }) => new URL(request.url).pathname.slice(1)).join(" ")).toBe(
      "subprocess copied bytes curl posix_spawn asyncio asyncio-shell uvloop uvloop-shell system multiprocessing exec",
    );
  });

  test("Python libraries see no proxy, and native ones do", async () => {
    const command = script(`
import ctypes, json, urllib.request
print(json.dumps([urllib.request.getproxies_environment(), ctypes.CDLL(None).getenv(b"https_proxy") != 0]))`);
    expect(said(succeeded(await new Workspace(runtime).record(command)))).toEqual([[{}, true]]);
  });

  test("the user's sitecustomize and PYTHONPATH still apply", async () => {
    const workspace = new Workspace(runtime);
    mkdirSync(workspace.path("own"));
    workspace.write("own/sitecustomize.py", "import socket\nOWNER = 'user'\nprint('\"started\"')\n");
    workspace.write("own/greeting.py", "TEXT = 'hello'\n");
    const upstream = await startUpstream();
    const text = `${FETCH}import greeting, sitecustomize; print(json.dumps([sitecustomize.OWNER, greeting.TEXT]))`;
    const recorded = await workspace.record(script(text, upstream.origin), { env: { PYTHONPATH: "own" } });
    expect(said(succeeded(recorded))).toEqual(["started", upstream.requests[0].token, ["user", "hello"]]);
    expect((await workspace.show()).calls).toHaveLength(1);
  });

  plainTest.if(existsSync(DEBIAN_PYTHON) && existsSync("/etc/debian_version"))("so does Debian's", async () => {
    const command = [DEBIAN_PYTHON, "-c", "import sitecustomize; print(sitecustomize.__file__)"];
    expect(succeeded(await new Workspace(runtime).record(command)).stdout).toStartWith("/usr/lib/python3");
  });

  test("it imports nothing heavy at the start", async () => {
    const command = script(
      "import sys; print(sorted({'json', 'socket', 'ssl', 'subprocess', 'typing'} & set(sys.modules)))",
    );
    // A `.pth` file in the interpreter may import some of these by itself.
    const bare = succeeded(await new Running(command).finished);
    expect(succeeded(await new Workspace(runtime).record(command)).stdout).toBe(bare.stdout);
  });

  test("a failure of its own becomes a warning", async () => {
    const workspace = new Workspace(runtime);
    workspace.write("uvloop.py", "NAME = 'not the event loop'\n");
    const { stdout, stderr } = succeeded(await workspace.record(script("import uvloop; print(uvloop.NAME)")));
    expect(stdout).toBe("not the event loop\n");
    expect(stderr).toContain("Python's uvloop module couldn't be hooked");
    expect(stderr).not.toContain("Traceback");
  });

  test("a recording inside a recording gets its call once", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const inner = [...runtime.command, "record", "-o", "inner.instance", "--", ...script(FETCH, upstream.origin)];
    const outer = script("import subprocess, sys; subprocess.run(sys.argv[1:], check=True)", ...inner);
    expect(said(succeeded(await workspace.record(outer)))).toEqual(upstream.requests.map(({ token }) => token));
    expect((await workspace.show("inner.instance")).calls).toHaveLength(1);
  });

  test("debugpy reaches its client during a replay, and the program under it stays offline", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const agent = [workspace.write("agent.py", FETCH), upstream.origin];
    succeeded(await workspace.record([toolchain("python"), ...agent]));
    await upstream.stop();
    const debugpy = [toolchain("python"), "-Xfrozen_modules=off", "-m", "debugpy"];
    const replayed = await workspace.replay([...debugpy, "--listen", `127.0.0.1:${await closedPort()}`, ...agent]);
    expect(said(succeeded(replayed))).toEqual([upstream.requests[0].token]);

    // debugpy waits for its client to speak, so --connect would hang: call the function that it connects with.
    const client = await startUpstream();
    const connect = `import debugpy.server.api; from _pydevd_bundle.pydevd_comm import start_client
start_client("127.0.0.1", ${client.port}).sendall(b"GET /debugger HTTP/1.1\\r\\n\\r\\n")`;
    succeeded(await workspace.replay(script(`${connect}\n${FETCH}`, upstream.origin)));
    expect(client.requests.map(({ path }) => path)).toEqual(["/debugger"]);
  });

  test("aiohttp keeps to getaddrinfo when aiodns is installed", async () => {
    const workspace = new Workspace(runtime);
    workspace.write("aiodns.py", "class DNSResolver:\n    getaddrinfo = None\n");
    const command = script("import aiohttp.connector as c; print(c.DefaultResolver.__name__)");
    expect(succeeded(await workspace.record(command, { flags: ["--no-shims"] })).stdout).toBe("AsyncResolver\n");
    expect(succeeded(await workspace.record(command, { file: "shimmed.instance" })).stdout).toBe("ThreadedResolver\n");
  });

  test("gevent gets the proxy variables back, with a warning", async () => {
    const workspace = new Workspace(runtime);
    mkdirSync(workspace.path("gevent"));
    for (const name of ["__init__", "monkey"]) workspace.write(`gevent/${name}.py`, "");
    const command = script("import gevent.monkey, os; print('https_proxy' in os.environ)");
    const { stdout, stderr } = succeeded(await workspace.record(command));
    expect(stdout).toBe("True\n");
    expect(stderr).toContain("Python loaded gevent");
  });

  test("roots that the program names in SSL_CERT_FILE take the place of the default ones", async () => {
    const command = script(`
import os, ssl
os.environ["SSL_CERT_FILE"] = "upstream.pem"
print(len(ssl.create_default_context().get_ca_certs()))`);
    expect(succeeded(await new Workspace(runtime).run(["record", "--", ...command])).stdout).toBe("1\n");
  });

  test("python -I gets a warning", async () => {
    const { stderr } = succeeded(await new Workspace(runtime).record([toolchain("python"), "-I", "-c", "pass"]));
    expect(stderr).toContain("the python shim never checked in");
  });

  test("--no-shims leaves Python alone", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const command = script(`${FETCH}print(json.dumps("codeinstances_shim" in sys.modules))`, upstream.origin);
    const recorded = succeeded(await workspace.record(command, { flags: ["--no-shims", "--no-gate"] }));
    expect(said(recorded)).toEqual([upstream.requests[0].token, false]);
    expect(recorded.stderr).not.toContain("never checked in");
    expect((await workspace.show()).calls).toEqual([]);
  });
});
