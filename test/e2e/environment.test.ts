import { expect, test } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("the environment", (runtime) => {
  test("only variables named with --env are set again, and a key's name gets a warning", async () => {
    const workspace = new Workspace(runtime);
    const command = ["sh", "-c", 'echo "$MODE|$SERVICE_API_KEY|$UNSET|$OTHER"'];
    const flags = ["--env", "MODE", "-env", "SERVICE_API_KEY", "--env", "UNSET"];
    const recorded = await workspace.record(command, {
      flags,
      env: { MODE: "007", SERVICE_API_KEY: "k", OTHER: "then" },
    });
    expect(recorded.stdout).toBe("007|k||then\n");
    expect(recorded.stderr).toContain("SERVICE_API_KEY");
    const replayed = await workspace.replay([], { env: { MODE: "changed", UNSET: "set", OTHER: "now" } });
    expect(replayed.stdout).toBe("007|k||now\n");
  });

  test("a kept URL gets the same warning if it holds a password", async () => {
    const env = { DATABASE_URL: "postgresql://shop:s3cr3t-pw@db.test/shop", MODEL_URL: "https://model.test/v1" };
    const flags = ["--env", "DATABASE_URL", "--env", "MODEL_URL"];
    const { stderr } = succeeded(await new Workspace(runtime).record(["true"], { flags, env }));
    expect(stderr.match(/--env \w+ looks like/g)).toEqual(["--env DATABASE_URL looks like"]);
  });

  test("replay refuses a stored variable that leads round the proxy", async () => {
    const workspace = new Workspace(runtime);
    succeeded(await workspace.record(["true"], { flags: ["--env", "NO_PROXY"], env: { NO_PROXY: "127.0.0.1" } }));
    const replayed = await workspace.replay(["sh", "-c", 'echo "$NO_PROXY"']);
    expect(replayed.stdout).not.toContain("127.0.0.1");
    expect(replayed.stderr).toContain("NO_PROXY");
  });

  test("a stored variable that loads code is set for the stored command, and refused for the user's own", async () => {
    const workspace = new Workspace(runtime);
    const command = ["sh", "-c", 'case "$NODE_OPTIONS" in *--no-deprecation*) echo loaded;; esac'];
    const options = { flags: ["--env", "NODE_OPTIONS"], env: { NODE_OPTIONS: "--no-deprecation" } };
    expect((await workspace.roundTrip(command, [], options)).replayed.stdout).toBe("loaded\n");
    const own = await workspace.replay([...command, "mine"]);
    expect(own.stdout).toBe("");
    expect(own.stderr).toMatch(/codeinstances.*NODE_OPTIONS/);
  });

  test("a .env file in the folder doesn't reach the program", async () => {
    const workspace = new Workspace(runtime);
    workspace.write(".env", "FROM_FILE=leaked\n");
    expect(succeeded(await workspace.record(["sh", "-c", 'echo "[$FROM_FILE]"'])).stdout).toBe("[]\n");
  });
});
