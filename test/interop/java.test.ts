import { afterAll, expect } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { startFourOrigins } from "./four-origins.ts";

afterAll(cleanUp);

const CUT_CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIDdzCCAl+gAwIB\n-----END CERTIFICATE-----\n";

testWith("java", "unshare")("HttpURLConnection and HttpClient replay, with the user's own options", async () => {
  const workspace = new Workspace(RUNTIMES[0]);
  const { urls, upstreams, flags, tokens } = await startFourOrigins();
  const env = {
    // Given a password, Java also verifies the trust store's checksum.
    JAVA_TOOL_OPTIONS: "-Down=kept -Djavax.net.ssl.trustStorePassword=changeit",
    TMPDIR: workspace.path(`it's "odd"`),
    SSL_CERT_FILE: workspace.write("cut.pem", workspace.read("upstream.pem") + CUT_CERTIFICATE),
  };
  mkdirSync(env.TMPDIR);
  const command = [toolchain("java"), join(import.meta.dirname, "programs/Clients.java"), ...urls];
  const { stdout } = succeeded(await workspace.record(command, { flags, env }));
  expect(stdout.trim().split("\n")).toEqual(["kept", ...tokens()]);
  expect(tokens()).toHaveLength(8);
  for (const upstream of upstreams) await upstream.stop();
  for (const flags of [[], ["--isolate"]])
    expect(succeeded(await workspace.replay([], { env, flags })).stdout).toBe(stdout);
});
