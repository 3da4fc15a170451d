import { expect, test } from "bun:test";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { BUNDLE, describeRuntimes, NODE } from "../support/runtimes.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

const FOLDER = "cache/codeinstances";

class CacheWorkspace extends Workspace {
  override start(args, options = {}) {
    return super.start(args, { ...options, env: { XDG_CACHE_HOME: this.path("cache"), ...options.env } });
  }

  /** The command's cache, if it has one. */
  cacheOf(command: string) {
    const names = existsSync(this.path(FOLDER)) ? readdirSync(this.path(FOLDER)) : [];
    const name = names.find((one) => one.startsWith(`compiled-${command}-`));
    return name && `${FOLDER}/${name}`;
  }

  /** Each write puts a new file in the old one's place. */
  versionOf(command: string) {
    const { ino, mtimeNs } = statSync(this.path(this.cacheOf(command)), { bigint: true });
    return `${ino} ${mtimeNs}`;
  }
}

const onNode = { name: "node", command: [NODE, BUNDLE] };

describeRuntimes(
  "the CLI's compiled code",
  (runtime) => {
    test("is kept once, also by a run that lasts until V8 has other flags", async () => {
      const workspace = new CacheWorkspace(runtime);
      // Long enough for the recorder to load all that a later run may load ahead.
      const recorded = succeeded(await workspace.record(["sh", "-c", "sleep 4; ls"]));
      expect(recorded.stdout).not.toContain("cache");
      const first = workspace.versionOf("record");
      expect(statSync(workspace.path(workspace.cacheOf("record"))).mode & 0o777).toBe(0o600);
      succeeded(await workspace.record(["sh", "-c", "sleep 1"]));
      succeeded(await workspace.record(["true"]));
      expect(workspace.versionOf("record")).toBe(first);
    });

    test("is made again when it is damaged, cut short or empty", async () => {
      const workspace = new CacheWorkspace(runtime);
      const { stdout } = succeeded(await workspace.run(["version"]));
      const whole = workspace.read(workspace.cacheOf("version"));
      const damaged = whole.map((byte, at) => (at > 2000 && at % 97 === 0 ? ~byte : byte));
      for (const content of [damaged, whole.subarray(0, whole.length >> 1), ""]) {
        workspace.write(workspace.cacheOf("version"), content);
        const before = workspace.versionOf("version");
        expect(await workspace.run(["version"])).toMatchObject({ code: 0, stdout, stderr: "" });
        expect(workspace.versionOf("version")).not.toBe(before);
      }
    });

    test("never stands in for code that has changed, even by one letter", async () => {
      const copy = new Workspace(runtime);
      cpSync(dirname(BUNDLE), copy.path("dist"), { recursive: true });
      const workspace = new CacheWorkspace({ name: "node", command: [NODE, copy.path("dist/cli.js")] });
      expect(succeeded(await workspace.run(["help"])).stdout).toContain("Usage");
      for (const name of readdirSync(copy.path("dist/chunks")).filter((one) => one.endsWith(".cjs"))) {
        const source = copy.read(`dist/chunks/${name}`).toString();
        copy.write(`dist/chunks/${name}`, source.replaceAll('"Usage', '"Usagi').replaceAll("`Usage", "`Usagi"));
      }
      expect(workspace.cacheOf("help")).toBeDefined();
      expect(succeeded(await workspace.run(["help"])).stdout).toContain("Usagi");
    });

    test("isn't kept where others could replace it, when it is switched off, or for a refused command", async () => {
      const workspace = new CacheWorkspace(runtime);
      succeeded(await workspace.run(["version"], { env: { NODE_DISABLE_COMPILE_CACHE: "1" } }));
      expect((await workspace.run(["shwo", FILE])).code).toBe(2);
      expect(existsSync(workspace.path("cache"))).toBe(false);
      mkdirSync(workspace.path("cache"));
      chmodSync(workspace.path("cache"), 0o777);
      succeeded(await workspace.run(["version"]));
      expect(readdirSync(workspace.path("cache"))).toEqual([]);
      chmodSync(workspace.path("cache"), 0o700);
      mkdirSync(workspace.path(FOLDER));
      chmodSync(workspace.path(FOLDER), 0o755);
      succeeded(await workspace.run(["version"]));
      expect(workspace.cacheOf("version")).toBeUndefined();
    });
  },
  [onNode],
);
