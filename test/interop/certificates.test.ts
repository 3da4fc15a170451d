import { expect } from "bun:test";
import { TEST_HOST } from "../support/authority.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { Workspace } from "../support/workspace.ts";

const STRICT_CLIENT = `
import ssl, sys, urllib.request
context = ssl.create_default_context()
assert context.verify_flags & ssl.VERIFY_X509_STRICT
for url in sys.argv[1:]:
    print(urllib.request.urlopen(url, context=context).read().decode())
`;

const CLIENTS = { python: ["-c", STRICT_CLIENT], curl: ["-q", "-gsSf", "-w", "\n"] };

describeRuntimes("the run's certificates", (runtime) => {
  for (const name of ["python", "curl"] as const) {
    testWith(name)(`${name} accepts them for a name, IPv4 and IPv6`, async () => {
      const [four, six] = [await startUpstream({ secure: true }), await startUpstream({ secure: true, host: "::1" })];
      const command = [toolchain(name), ...CLIENTS[name], `https://${TEST_HOST}`, four.origin, six.origin];
      const flags = ["--resolve", `${TEST_HOST}=127.0.0.1:${four.port}`];
      const { replayed } = await new Workspace(runtime).roundTrip(command, [four, six], { flags });
      expect(replayed.stdout.trim().split("\n")).toEqual([...four.requests, ...six.requests].map(({ token }) => token));
    });
  }
});
