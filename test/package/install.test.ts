import { afterAll, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { lazily } from "../support/lazily.ts";
import { Running } from "../support/running.ts";
import { BUN, DENO, NODE } from "../support/runtimes.ts";
import { describeWith, ROOT } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { expectWholeProduct, pythonAgent } from "./agent.ts";
import { freshClone, INSTALL_MS, projectAfter, repository, runIn, tarball, USER_PATH } from "./installing.ts";

// With --no-install, a broken install can't fall back on a package of the same name in a registry.
const NPX = { name: "npx", command: ["npx", "--no-install", "codeinstances"] };
const BUNX = { name: "bunx", command: ["bunx", "--no-install", "codeinstances"] };
const NPM_ENV = { PATH: USER_PATH, npm_config_update_notifier: "false" };

const EMBEDDER = `import process from "node:process";
import { record, replay } from "codeinstances";
const [mode, ...command] = process.argv.slice(2);
if (mode === "record") await record({ command, output: "run.instance", upstreamCa: ["upstream.pem"] });
else console.log((await replay("run.instance")).matched);
`;

const CONSUMER = `import { CodeInstancesError, openInstance, replay, startReplayProxy } from "codeinstances";
export async function check(): Promise<boolean> {
  using instance = await openInstance("run.instance");
  await using proxy = await startReplayProxy("run.instance");
  for (const call of instance) await proxy.fetch(call.request.url);
  // @ts-expect-error The types aren't \`any\`.
  await replay(1);
  // @ts-expect-error Only the CLI may pass this.
  await replay("run.instance", { terminal: undefined });
  return (await replay("run.instance")).matched || new CodeInstancesError("usage", "").code === "usage";
}
`;

const tool = (name: string) => join(ROOT, "node_modules/.bin", name);
const npmProject = lazily(async () => projectAfter(["npm", "install", await tarball()]));
const installed = async (path = "") => join(await npmProject(), "node_modules/codeinstances", path);
const slowTest = (title: string, body: () => Promise<unknown>) => test(title, body, INSTALL_MS);

describeWith("git", "python3")("the package", () => {
  afterAll(cleanUp);

  slowTest("npx runs it from the tarball", async () => {
    const run = await expectWholeProduct(new Workspace(NPX, await npmProject()), NPM_ENV);
    expect(JSON.stringify(run)).toMatch(/\bnode \d/);
  });

  slowTest("npx runs it from a git URL", async () => {
    const folder = await projectAfter(["npm", "install", `git+${pathToFileURL(await repository())}`]);
    await expectWholeProduct(new Workspace(NPX, folder), NPM_ENV);
    expect(existsSync(join(folder, "node_modules/codeinstances/dist/types/mod.d.ts"))).toBe(true);
  });

  for (const hasNode of [true, false]) {
    slowTest(`bunx runs it from the tarball, ${hasNode ? "with" : "without"} Node on the PATH`, async () => {
      const bin = temporaryFolder();
      for (const name of ["bun", "bunx"]) symlinkSync(BUN, join(bin, name));
      const env = { PATH: hasNode ? `${bin}:${USER_PATH}` : bin };
      const folder = await projectAfter([BUN, "add", await tarball()], env);
      const run = await expectWholeProduct(new Workspace(BUNX, folder), env);
      expect(JSON.stringify(run)).toMatch(hasNode ? /\bnode \d/ : /\bbun \d/);
    });
  }

  slowTest("Deno runs it in a fresh clone, and leaves the clone unchanged", async () => {
    const clone = await freshClone();
    const cli = join(clone, "cli.ts");
    const refused = await new Running([DENO, "run", "--allow-read", "--allow-env", cli, "version"]).finished;
    expect(refused.stderr).toMatch(/^codeinstances: installing the dependencies.* add --allow-run to deno run\n$/);
    await runIn(temporaryFolder(), [DENO, "run", "-A", cli, "version"]);
    await expectWholeProduct(new Workspace({ name: "deno", command: [DENO, "run", "-A", cli] }));
    expect(existsSync(join(clone, "node_modules/typescript"))).toBe(false);
    expect((await runIn(clone, ["git", "status", "--short"])).stdout).toBe("");
  });

  for (const [name, ...command] of [
    ["Node", NODE],
    ["Bun", BUN, "--no-install"],
    ["Deno", DENO, "run", "-A"],
  ]) {
    slowTest(`${name} imports it from the tarball`, async () => {
      const embedder = join(await npmProject(), "embedder.mjs");
      writeFileSync(embedder, EMBEDDER);
      const workspace = new Workspace({ name, command: [...command, embedder] }, join(await npmProject(), name));
      const agent = await pythonAgent(workspace);
      succeeded(await workspace.run(["record", ...agent.command]));
      await agent.upstream.stop();
      expect(agent.upstream.requests).toHaveLength(1);
      expect(succeeded(await workspace.run(["replay"])).stdout).toBe("true\n");
    });
  }

  for (const module of ["nodenext", "preserve"]) {
    slowTest(`strict TypeScript with no @types/node compiles against it, with module ${module}`, async () => {
      const folder = await npmProject();
      writeFileSync(join(folder, "consumer.ts"), CONSUMER);
      const compilerOptions = { strict: true, skipLibCheck: false, types: [], target: "es2022", module, noEmit: true };
      writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["consumer.ts"] }));
      expect(existsSync(join(folder, "node_modules/@types/node"))).toBe(false);
      await runIn(folder, [tool("tsc")]);
    });
  }

  slowTest("publint and arethetypeswrong find nothing", async () => {
    await runIn(ROOT, [tool("publint"), "run", "--strict", await tarball()]);
    await runIn(ROOT, [tool("attw"), "--profile", "esm-only", "--no-definitely-typed", await tarball()]);
  });

  slowTest("it holds only what is needed, and has no install script", async () => {
    const paths = readdirSync(await installed(), { recursive: true });
    const needed =
      /^(?:LICENSE|README\.md|package\.json|dist)$|^(?:docs|examples)\b|^dist\/(?:(?:cli|mod)\.js|THIRD|chunks|gate(?:$|\/linux-\w+$)|model(?:$|\/(?:dollars|duration)\.js$)|shims|stand-in|types|viewer)/;
    expect(
      paths.filter(
        (path) => !needed.test(path) || /__pycache__|^dist\/(?:shims|viewer)\/.*types\.d\.ts|\.map$/.test(path),
      ),
    ).toEqual([]);
    const { scripts } = JSON.parse(readFileSync(await installed("package.json"), "utf8"));
    expect(Object.keys(scripts).filter((name) => /^(?:pre|post)?install$/.test(name))).toEqual([]);
  });

  slowTest("it installs no other package, and every link in its manual works", async () => {
    const packages = readdirSync(join(await npmProject(), "node_modules")).filter((name) => !name.startsWith("."));
    expect(packages).toEqual(["codeinstances"]);
    const root = await installed();
    const links = readdirSync(root, { recursive: true })
      .filter((page) => page.endsWith(".md"))
      .flatMap((page) => {
        const prose = readFileSync(join(root, page), "utf8").replace(/^```.*?^```|`[^`]*`/gms, "");
        return (prose.match(/(?<=\]\()(?!https?:)[^)\s#]+/g) ?? []).map((link) => join(dirname(page), link));
      });
    expect(links).toContain("docs/viewer.png");
    expect(links.filter((path) => !existsSync(join(root, path)))).toEqual([]);
  });

  slowTest("its notices name exactly the packages that it bundles", async () => {
    const dist = await installed("dist");
    const code = ["cli.js", "mod.js", ...readdirSync(join(dist, "chunks")).map((name) => `chunks/${name}`)]
      .map((name) => readFileSync(join(dist, name), "utf8"))
      .join("\n");
    // Both bundlers head each module with its path.
    const bundled = new Set(code.match(/(?<=^\/\/(?:#region)? \S*node_modules\/)(?:@[^/]+\/)?[^/]+/gm));
    const notices = readFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), "utf8");
    expect(new Set(notices.match(/(?<=^={80}\n)\S+(?= \d)/gm))).toEqual(bundled);
    expect(bundled).toContain("msgpackr");
    expect(notices).toContain("Permission is hereby granted");
  });

  test("the lock file names no registry", () => {
    const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
    expect(Object.keys(packages).filter((path) => packages[path].resolved)).toEqual([]);
  });
});
