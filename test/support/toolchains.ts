import { describe, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { cleanEnvironment } from "./environment.ts";
import { refuseInUnitTests, UNIT_ONLY } from "./suites.ts";

export const ROOT = join(import.meta.dirname, "../..");

interface Toolchain {
  /** Its folder in .toolchains, where .ci/toolchains installs it. */
  readonly folder?: string;
  readonly command: string;
  /** Arguments with which a suitable copy exits 0. */
  readonly check?: readonly string[];
  /** Only the copy in .toolchains will do, since the tests depend on its version. */
  readonly isPinned?: boolean;
}

const hasPackages =
  "import sys, importlib.util as u; assert sys.version_info >= (3, 13) and all(map(u.find_spec, sys.argv[1:]))";
const packages = [
  "openai anthropic langchain_openai requests httpx aiohttp urllib3 websockets boto3 uvloop OpenSSL pydantic pandas numpy",
  "psycopg psycopg_pool psycopg2 asyncpg sqlalchemy redis mcp",
].join(" ");

const TOOLCHAINS = {
  /** 3.13 or later, with the SDKs. */
  python: { folder: "python", command: "python3", check: ["-c", hasPackages, ...packages.split(" ")] },
  /** A Python with FastAPI, Flask, Django and their servers. */
  servers: { folder: "servers", command: "python3", isPinned: true },
  "python3.9": { folder: "oldest-python", command: "python3.9", check: ["-V"] },
  /** A Python that has it, with xdist, pytest-asyncio and some clients. */
  pytest: {
    folder: "pytest",
    command: "python3",
    check: ["-c", "import pytest, xdist, pytest_asyncio"],
    isPinned: true,
  },
  ruff: { folder: "python", command: "ruff" },
  mypy: { folder: "python", command: "mypy" },
  go: { folder: "go", command: "go" },
  "current-node": {
    folder: "current-node",
    command: "node",
    check: ["-e", "assert(parseInt(process.versions.node) >= 26)"],
  },
  java: { command: "java", check: ["--describe-module", "jdk.compiler"] },
  /** Any Python 3, with no packages. */
  python3: { folder: "python", command: "python3", check: ["-V"] },
  cc: { command: "cc" },
  zig: { folder: "c", command: "zig" },
  ruby: { folder: "clients", command: "ruby" },
  php: { folder: "clients", command: "php", check: ["-r", 'exit(extension_loaded("curl") ? 0 : 1);'] },
  postgres: { folder: "clients", command: "postgres" },
  psql: { folder: "clients", command: "psql" },
  redis: { folder: "redis", command: "redis-server" },
  "redis-cli": { folder: "redis", command: "redis-cli" },
  weed: { folder: "store", command: "weed" },
  age: { folder: "store", command: "age" },
  "age-keygen": { folder: "store", command: "age-keygen" },
  /** A Python that has it. */
  psycopg: { folder: "clients", command: "python3", check: ["-c", "import psycopg"] },
  /** A Python that has it. */
  fastuuid: { folder: "fastuuid", command: "python3", check: ["-c", "import fastuuid"] },
  codex: { folder: "agents", command: "codex", isPinned: true },
  claude: { folder: "agents", command: "claude", isPinned: true },
  gemini: { folder: "agents", command: "gemini", isPinned: true },
  faketime: { command: "faketime" },
  bash: { command: "bash" },
  /** util-linux's, which can wait. */
  setsid: { command: "setsid", check: ["-w", "true"] },
  chromium: { command: "chromium" },
  firefox: { command: "firefox-esr" },
  curl: { command: "curl" },
  npm: { command: "npm" },
  wget: { command: "wget" },
  git: { command: "git" },
  prlimit: { command: "prlimit" },
  "ssh-keygen": { command: "ssh-keygen" },
  /** util-linux's: the BSD one takes other arguments. */
  script: { command: "script", check: ["--version"] },
  unshare: { command: "unshare", check: ["-rn", "ip", "link", "set", "lo", "up"] },
} satisfies Record<string, Toolchain>;

export type ToolchainName = keyof typeof TOOLCHAINS;

const found = new Map<ToolchainName, string | undefined>();

/**
 * Under pyenv and asdf, `python3` is a shell script that needs the user's PATH to start the interpreter. Some tests run
 * with another PATH, so they are given the interpreter itself.
 */
function interpreterBehind(python: string) {
  const args = ["-c", "import sys; print(sys.executable)"];
  return spawnSync(python, args, { env: cleanEnvironment(), encoding: "utf8" }).stdout.trim() || python;
}

function findToolchain(name: ToolchainName) {
  if (!found.has(name)) {
    const { folder, command, check, isPinned }: Toolchain = TOOLCHAINS[name];
    const works = (path: string) => !check || spawnSync(path, check, { env: cleanEnvironment() }).status === 0;
    const candidates = [folder && join(ROOT, ".toolchains", folder, "bin", command), !isPinned && Bun.which(command)];
    const path = candidates.find((path) => path && existsSync(path) && works(path)) || undefined;
    found.set(name, path && command.startsWith("python") ? interpreterBehind(path) : path);
  }
  return found.get(name);
}

/** The path of a toolchain's command. */
export function toolchain(name: ToolchainName) {
  refuseInUnitTests(name);
  const path = findToolchain(name);
  if (!path) throw new Error(`${name} is missing: run .ci/toolchains`);
  return path;
}

/** `testWith("curl")(title, body)` is a test that skips, naming what is missing, or fails for it when CI=true. */
export function testWith(...names: ToolchainName[]) {
  return (title: string, body: () => unknown, timeout?: number) => {
    if (UNIT_ONLY) return;
    const missing = names.filter((name) => !findToolchain(name));
    if (missing.length === 0) test(title, async () => void (await body()), timeout);
    else if (process.env.CI === "true") test(title, () => void missing.forEach(toolchain));
    else test.skip(`${title} (needs ${missing.join(", ")})`, () => {});
  };
}

/** A single test that runs the built CLI, in a file of unit tests. */
export const testWithBuild = testWith();

/** Like `testWith`, for a whole suite. */
export function describeWith(...names: ToolchainName[]) {
  return (title: string, declare: () => void) =>
    !UNIT_ONLY && names.every(findToolchain) ? describe(title, declare) : testWith(...names)(title, () => {});
}
