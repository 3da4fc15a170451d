// These tests let connections escape on purpose, so they run only where there is nothing but a loopback to escape to.
// `npm run test:gate` makes such a network namespace.
import { describe } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdirSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { whyNotIsolated } from "../../src/runtime/isolation/way-out.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { ROOT, toolchain } from "../support/toolchains.ts";

const BUILT = join(ROOT, "node_modules/.cache/gate-tests");
const ZIG_CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "zig");
const built = new Map<string, string>();

/** A network that has a route, and on which nothing ever answers. */
export const FAR_AWAY = "198.51.100";
/** This machine's address on the way there. */
export const OWN_ADDRESS = "192.0.2.200";

export function describeGate(title, declare, runtimes = RUNTIMES) {
  if (whyNotIsolated()) return describe.skip(`${title} (needs npm run test:gate)`, () => {});
  spawnSync("ip", ["address", "replace", `${OWN_ADDRESS}/32`, "dev", "lo"]);
  spawnSync("ip", ["route", "replace", `${FAR_AWAY}.0/24`, "dev", "lo", "src", OWN_ADDRESS]);
  describeRuntimes(title, declare, runtimes);
}

/** For what doesn't depend on the runtime that records. */
export const ONE_RUNTIME = RUNTIMES.slice(0, 1);

export const source = (name: string) => join(import.meta.dirname, "programs", name);

function build(name: string, commandFor: (output: string) => string[]) {
  if (!built.has(name)) {
    mkdirSync(BUILT, { recursive: true });
    const draft = join(BUILT, `${name}-${process.pid}`);
    const [command, ...words] = commandFor(draft);
    const { status, stderr } = spawnSync(command, words, {
      env: cleanEnvironment({ CGO_ENABLED: "0", ZIG_GLOBAL_CACHE_DIR: ZIG_CACHE }),
    });
    if (status !== 0) throw new Error(`${name} didn't build: ${stderr}`);
    renameSync(draft, join(BUILT, name));
    built.set(name, join(BUILT, name));
  }
  return built.get(name);
}

export const cClient = () => build("get", (output) => [toolchain("cc"), source("get.c"), "-o", output]);
/** With the gate's own target, flags and cache, since zig takes a minute to build this C library anew. */
export const muslClient = () => {
  const target = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-linux-musl`;
  const flags = ["-target", target, "-O2", "-static", "-s"];
  return build("get-musl", (output) => [toolchain("zig"), "cc", ...flags, source("get.c"), "-o", output]);
};
export const goClient = () => build("get-go", (output) => [toolchain("go"), "build", "-o", output, source("get.go")]);

export function inContainer(who: "root" | "user", ...flags: string[]) {
  const container = () =>
    build(`container${flags.join("")}`, (output) => [toolchain("cc"), source("container.c"), ...flags, "-o", output]);
  return (command) => [container(), who, ...command];
}

/** `-I` skips the shim, so only the gate stands between the script and the kernel. */
export const barePython = (script: string, ...words) => [
  toolchain("python3"),
  "-I",
  "-c",
  script,
  ...words.map(String),
];

/** Waits for something that a process outside our control will do. */
export async function eventually(isSo: () => unknown) {
  while (!isSo()) await Bun.sleep(10);
}
