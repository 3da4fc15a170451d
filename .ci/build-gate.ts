// Compiles the gate. As a script: build-gate.ts FILE [FLAG...] builds it for this machine with `cc`, and fails if it can't.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";

const SOURCE = "src/shims/gate";
const ZIG_TARGETS = { x64: "x86_64-linux-musl", arm64: "aarch64-linux-musl" };
const WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wno-sign-conversion"];
const FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-pthread", ...WARNINGS, ...(process.env.CI ? ["-Werror"] : [])];
const RELEASE = ["-O2", "-static", "-s"];

/** Returns what the compiler said if it failed. */
function compile([compiler = "", ...words]: string[], output: string, flags: string[]): string | undefined {
  const sources = readdirSync(SOURCE).flatMap((name) => (name.endsWith(".c") ? [`${SOURCE}/${name}`] : []));
  const { status, stderr, error } = spawnSync(compiler, [...words, ...FLAGS, ...flags, ...sources, "-o", output], {
    encoding: "utf8",
  });
  return status === 0 ? undefined : (error?.message ?? stderr);
}

/** Everything else works without the gate, so a failure stops only CI. */
export function buildGate(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const zig = existsSync(".toolchains/c/bin/zig") ? ".toolchains/c/bin/zig" : Bun.which("zig");
  let failures: (string | undefined)[];
  if (zig) {
    failures = Object.entries(ZIG_TARGETS).map(([name, target]) =>
      compile([zig, "cc", "-target", target], `${folder}/linux-${name}`, RELEASE),
    );
  } else if (process.platform === "linux" && Bun.which("cc")) {
    failures = [compile(["cc"], `${folder}/linux-${process.arch}`, RELEASE)];
  } else failures = ["it needs zig, or cc on Linux"];
  const failure = failures.find((text) => text !== undefined);
  if (failure === undefined) return;
  console.error(`Built without the gate, so connections that go round the proxy won't be seen: ${failure}`);
  if (process.env.CI && process.platform === "linux" && (zig || Bun.which("cc"))) process.exit(1);
}

if (import.meta.main) {
  const [output = "", ...flags] = process.argv.slice(2);
  const failure = compile(["cc"], output, flags);
  if (failure !== undefined) throw new Error(failure);
}
