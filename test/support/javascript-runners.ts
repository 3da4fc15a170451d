// A project that has installed the package, and runs its tests with Vitest, node:test or Bun.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { testAuthority } from "./authority.ts";
import { temporaryFolder } from "./cleanup.ts";
import type { Variables } from "./environment.ts";
import { Running } from "./running.ts";
import { BUN, BUNDLE, NODE } from "./runtimes.ts";
import { ROOT, type ToolchainName, toolchain } from "./toolchains.ts";

export interface Runner {
  readonly name: string;
  readonly kind: "vitest" | "node-test" | "bun-test";
  readonly needs: readonly ToolchainName[];
  /** It also writes `results.xml`. */
  command(): string[];
}

const vitest = (node: () => string, pool: string) => () => [
  ...[node(), "node_modules/vitest/vitest.mjs", "run", `--pool=${pool}`],
  ...["--reporter=default", "--reporter=junit", "--outputFile=results.xml"],
];
const nodeTest = (node: () => string) => () => [
  ...[node(), "--test", "--test-reporter=spec", "--test-reporter-destination=stdout"],
  ...["--test-reporter=junit", "--test-reporter-destination=results.xml"],
];
const currentNode = () => toolchain("current-node");

export const RUNNERS: readonly Runner[] = [
  { name: "Vitest", kind: "vitest", needs: [], command: vitest(() => NODE, "forks") },
  { name: "node:test", kind: "node-test", needs: [], command: nodeTest(() => NODE) },
  {
    name: "bun test",
    kind: "bun-test",
    needs: [],
    command: () => [BUN, "test", "--reporter=junit", "--reporter-outfile=results.xml"],
  },
];
export const OTHER_RUNNERS: readonly Runner[] = [
  {
    name: "Vitest in threads on the current Node",
    kind: "vitest",
    needs: ["current-node"],
    command: vitest(currentNode, "threads"),
  },
  { name: "node:test on the current Node", kind: "node-test", needs: ["current-node"], command: nodeTest(currentNode) },
];

const OWN_IMPORTS = {
  vitest: 'import { test as unmarked, describe, beforeAll, afterAll, beforeEach, afterEach, vi } from "vitest";',
  "node-test":
    'import { test as unmarked, describe, before as beforeAll, after as afterAll, beforeEach, afterEach } from "node:test";',
  "bun-test": 'import { test as unmarked, describe, beforeAll, afterAll, beforeEach, afterEach, vi } from "bun:test";',
};

/** Every test file has these. What a test passes to `see` comes back in the result. */
const HELPERS = `
import assert from "node:assert/strict";
import fs from "node:fs";
const { URL: url } = process.env;
const see = (name, value) => fs.appendFileSync("seen.jsonl", JSON.stringify([name, value]) + "\\n");
const ask = (body) => fetch(url, { method: "POST", body }).then((response) => response.text());
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
`;

export class TestProject {
  readonly folder = temporaryFolder();

  constructor(
    readonly runner: Runner,
    readonly env: Variables = {},
  ) {
    const modules = this.path("node_modules");
    // A copy, since Vitest compiles a linked package as if it were the project's own code.
    cpSync(dirname(BUNDLE), join(modules, "codeinstances/dist"), { recursive: true });
    cpSync(join(ROOT, "package.json"), join(modules, "codeinstances/package.json"));
    for (const name of ["vitest", "openai", "pg", "postgres", "ioredis", "ws", "nock", "@types"])
      symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
    for (const name of ["home", "tmp"]) mkdirSync(this.path(name));
    this.write("package.json", '{ "name": "shop", "type": "module" }');
    this.write("upstream.pem", testAuthority.certificate);
  }

  path(name: string) {
    return join(this.folder, name);
  }

  write(name: string, text: string) {
    writeFileSync(this.path(name), text);
  }

  /** `first` comes before the plugin's import. */
  tests(text: string, { name = "a.test.mjs", first = "" } = {}) {
    const { kind } = this.runner;
    this.write(
      name,
      [first, `import { test } from "codeinstances/${kind}";`, OWN_IMPORTS[kind], HELPERS, text].join("\n"),
    );
  }

  instances(name = "a.test.mjs") {
    const folder = this.path(`${name}.instances`);
    return existsSync(folder) ? readdirSync(folder).sort() : [];
  }

  start(command: readonly string[], env: Variables = {}) {
    const own = { HOME: this.path("home"), TMPDIR: this.path("tmp"), NODE_EXTRA_CA_CERTS: this.path("upstream.pem") };
    return new Running(command, { cwd: this.folder, env: { ...own, NO_COLOR: "1", ...this.env, ...env } }).finished;
  }

  async run(mode?: string, args: readonly string[] = [], env: Variables = {}) {
    for (const name of ["seen.jsonl", "results.xml"]) rmSync(this.path(name), { force: true });
    const { code, stdout, stderr } = await this.start([...this.runner.command(), ...args], {
      CODEINSTANCES_MODE: mode,
      ...env,
    });
    const read = (name: string) => (existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : "");
    const failures = read("results.xml")
      .split("<testcase")
      .filter((testCase) => testCase.includes("<failure"));
    const lines = read("seen.jsonl").split("\n").filter(Boolean);
    return {
      code,
      output: stdout + stderr,
      /** The tests' own titles. */
      failed: failures.map((testCase) => / name="([^"]*)"/.exec(testCase)[1].split(" &gt; ").at(-1)).sort(),
      seen: Object.fromEntries(lines.map((line) => JSON.parse(line))),
    };
  }

  /** A run in which every test has to pass. */
  async pass(...args: Parameters<TestProject["run"]>) {
    const result = await this.run(...args);
    if (result.code !== 0) throw new Error(`It ended with ${result.code}:\n${result.output}`);
    return result;
  }
}
