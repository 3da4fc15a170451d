import { afterAll, expect, setDefaultTimeout } from "bun:test";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { lazily } from "../support/lazily.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { startFourOrigins } from "./four-origins.ts";
import { GO_TEST_TIMEOUT_MS } from "./go-hook-project.ts";

setDefaultTimeout(GO_TEST_TIMEOUT_MS);
afterAll(cleanUp);

const staticClient = lazily(async () => {
  const [binary, source] = [join(temporaryFolder(), "client"), join(import.meta.dirname, "programs/client.go")];
  execFileSync(toolchain("go"), ["build", "-o", binary, source], { env: cleanEnvironment({ CGO_ENABLED: "0" }) });
  return binary;
});

testWith("go")("Go's default client replays for another host", async () => {
  const { named, upstreams, flags, tokens } = await startFourOrigins();
  const command = [await staticClient(), "default", ...named];
  const { replayed } = await new Workspace(RUNTIMES[0]).roundTrip(command, upstreams, { flags });
  expect(replayed.stdout.trim().split("\n")).toEqual(tokens());
});

testWith("go", "unshare")(
  "without the gate, Go's loopback calls aren't recorded, and only --isolate stops them on replay",
  async () => {
    const [workspace, upstream] = [new Workspace(RUNTIMES[0]), await startUpstream()];
    succeeded(await workspace.record([await staticClient(), "default", upstream.origin], { flags: ["--no-gate"] }));
    expect((await workspace.show()).calls).toEqual([]);
    expect((await workspace.replay([], { flags: ["--no-gate"] })).stdout).toBe(`${upstream.requests[1].token}\n`);
    expect((await workspace.replay([], { flags: ["--no-gate", "--isolate"] })).stderr).toContain("connection refused");
    expect(upstream.connections).toHaveLength(2);
  },
);

testWith("go", "unshare")("without the gate, Go's bare Transport dials another host itself", async () => {
  const workspace = new Workspace(RUNTIMES[0]);
  const { stderr } = await workspace.record([await staticClient(), "bare", "http://192.0.2.1"], {
    wrap: withoutNetwork,
    flags: ["--no-gate"],
  });
  expect(stderr).toContain("dial tcp 192.0.2.1:80: connect: network is unreachable");
  expect((await workspace.show()).calls).toEqual([]);
});
