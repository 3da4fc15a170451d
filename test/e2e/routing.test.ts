import { expect, test } from "bun:test";
import { once } from "node:events";
import net from "node:net";
import { TEST_HOST, testAuthority } from "../support/authority.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { type Incoming, startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

async function getEach({ call, say }, urls: string[]) {
  for (const url of urls)
    say(
      await call(url).then(
        ({ body }) => body,
        ({ code }) => code,
      ),
    );
}

/** A company proxy. It tunnels to one loopback port, and answers plain requests itself. */
function startParentProxy(tunnelPort: number) {
  async function route(request: Incoming) {
    if (!request.head.startsWith("CONNECT")) return request.reply();
    const server = net.connect(tunnelPort, "127.0.0.1").on("error", () => request.wire.close());
    await once(server, "connect");
    request.wire.socket.pipe(server).pipe(request.wire.socket);
    await request.send("HTTP/1.1 200 OK\r\n\r\n");
    await request.wire.take(Infinity);
  }
  return startUpstream({ routes: { "*": route } });
}

describeRuntimes("the way to the server", (runtime) => {
  test("reaches names, IPv4 and IPv6, with --resolve, though NO_PROXY covers them", async () => {
    const workspace = new Workspace(runtime);
    const [four, six] = [await startUpstream({ secure: true }), await startUpstream({ secure: true, host: "::1" })];
    const urls = [four.origin, six.origin, `https://${TEST_HOST}`, `https://${TEST_HOST}:8443`].map(
      (origin) => `${origin}/`,
    );
    const flags = [
      "--resolve",
      `${TEST_HOST}=127.0.0.1:${four.port}`,
      "--resolve",
      `${TEST_HOST}:8443=[::1]:${six.port}`,
    ];
    const command = [
      "sh",
      "-c",
      'test -z "$NO_PROXY$no_proxy" && exec "$@"',
      "sh",
      ...workspace.program(getEach, urls),
    ];
    const { replayed } = await workspace.roundTrip(command, [four, six], {
      flags,
      env: { NO_PROXY: "*", no_proxy: "*" },
    });
    expect(said(replayed)).toEqual(
      [four.requests[0], six.requests[0], four.requests[1], six.requests[1]].map(({ token }) => token),
    );
    expect(four.requests[1].head).toContain(`Host: ${TEST_HOST}\r\n`);
    expect((await workspace.show()).calls.map(({ request }) => request.url)).toEqual(urls);
  });

  test("refuses a trusted certificate that is for another name", async () => {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ secure: true });
    const flags = ["--resolve", `other.example.test=127.0.0.1:${upstream.port}`];
    const recorded = await workspace.record(workspace.program(getEach, ["https://other.example.test"]), { flags });
    expect(said(recorded)).toEqual([expect.stringMatching(/CERT|VERIFY/)]);
    expect(upstream.requests).toEqual([]);
  });

  for (const variable of ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"]) {
    test(`trusts the user's own ${variable}`, async () => {
      const workspace = new Workspace(runtime);
      const upstream = await startUpstream({ secure: true });
      const env = { [variable]: workspace.write("company.pem", testAuthority.certificate.replaceAll("\n", "\r\n")) };
      succeeded(
        await workspace.run(["record", "-o", FILE, "--", ...workspace.program(getEach, [upstream.origin])], { env }),
      );
      expect((await workspace.show()).calls).toMatchObject([{ response: { body: upstream.requests[0]?.token } }]);
    });
  }

  test("goes through an inherited proxy with its credentials, except for its NO_PROXY", async () => {
    const workspace = new Workspace(runtime);
    const [far, near] = [await startUpstream({ secure: true }), await startUpstream({ secure: true, host: "::1" })];
    const parent = await startParentProxy(far.port);
    const url = `http://ada:p%40ss@127.0.0.1:${parent.port}`;
    const program = workspace.program(getEach, [far.origin, `http://127.0.0.1:${far.port}/plain`, near.origin]);
    const env = { HTTPS_PROXY: url, http_proxy: url, NO_PROXY: "::1" };
    const { replayed } = await workspace.roundTrip(program, [far, near, parent], { env });
    expect(parent.requests.map(({ path }) => path)).toEqual([
      `127.0.0.1:${far.port}`,
      `http://127.0.0.1:${far.port}/plain`,
    ]);
    for (const { head } of parent.requests)
      expect(head).toContain(`Proxy-Authorization: Basic ${btoa("ada:p@ss")}\r\n`);
    expect(said(replayed)).toEqual([far.requests[0].token, parent.requests[1].token, near.requests[0].token]);
    expect(far.requests[0].head).not.toMatch(/proxy-/i);
  });

  testWith("python")("a program sees the proxy that it inherited, and may name one of its own", async () => {
    const workspace = new Workspace(runtime);
    const far = await startUpstream({ secure: true });
    const [inherited, chosen] = [await startParentProxy(far.port), await startParentProxy(far.port)];
    const source = `import os, sys, requests
for proxy in os.environ["HTTPS_PROXY"], sys.argv[2]:
    print(requests.get(sys.argv[1], proxies={"https": proxy}).text)`;
    const command = [toolchain("python"), "-c", source, far.origin, chosen.origin.replace("//", "//ada:pw@")];
    const env = { HTTPS_PROXY: inherited.origin };
    const { replayed } = await workspace.roundTrip(command, [far, inherited, chosen], { env });
    expect(replayed.stdout).toBe(far.requests.map(({ token }) => `${token}\n`).join(""));
    expect([inherited.requests.length, chosen.requests.length]).toEqual([1, 1]);
    expect(chosen.requests[0].head).toContain(btoa("ada:pw"));
  });
});
