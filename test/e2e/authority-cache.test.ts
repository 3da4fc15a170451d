import { expect, test } from "bun:test";
import { chmodSync, existsSync, statSync } from "node:fs";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

const ENTRY = "cache/codeinstances/replay-authority-1.json";

describeRuntimes("the authority of offline runs", (runtime) => {
  test("is reused only from a private, whole cache, and never by a run that can go live", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ secure: true })];
    const env = { XDG_CACHE_HOME: workspace.path("cache") };
    const program = ["sh", "-c", `curl -sS ${upstream.origin} && head -n 4 "$SSL_CERT_FILE" >trusted`];
    succeeded(await workspace.record(program, { env }));
    await upstream.stop();
    expect(existsSync(workspace.path(ENTRY))).toBe(false);
    const trusted = async (...flags) => {
      succeeded(await workspace.replay([], { env, flags }));
      return workspace.read("trusted").toString();
    };

    const first = await trusted();
    expect(await trusted()).toBe(first);
    expect(statSync(workspace.path(ENTRY)).mode & 0o777).toBe(0o600);
    expect(await trusted("--allow", "127.0.0.1:9")).not.toBe(first);
    chmodSync(workspace.path("cache/codeinstances"), 0o755);
    expect(await trusted()).not.toBe(first);
    chmodSync(workspace.path("cache/codeinstances"), 0o700);
    workspace.write(ENTRY, workspace.read(ENTRY).toString().replace("MII", "MIJ"));
    expect(await trusted()).not.toBe(first);
  });
});
