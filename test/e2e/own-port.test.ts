import { expect } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

/** In a network of its own, where a listener that asks for any port gets this one, if it is odd as such ports are. */
function handingOut(port: number) {
  const narrow = `ip link set lo up && echo ${port - 1} ${port + 2} > /proc/sys/net/ipv4/ip_local_port_range`;
  return (command) => ["unshare", "-rn", "sh", "-c", `${narrow} && exec "$@"`, "sh", ...command];
}

describeRuntimes("the proxy's own port", (runtime) => {
  testWith("unshare")("isn't the one that a recorded server on this machine was given", async () => {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream()];
    const program = workspace.program(async ({ say }, url) => say(await (await fetch(url)).text()), upstream.origin);
    const recorded = succeeded(await workspace.record(program));
    await upstream.stop();
    const replayed = await workspace.replay([], { flags: ["--no-gate"], wrap: handingOut(upstream.port) });
    expect(succeeded(replayed).stdout).toBe(recorded.stdout);
  });
});
