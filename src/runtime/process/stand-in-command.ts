import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import type { Runtime } from "../../model/runtime.ts";
import { isExecutable, STAND_IN_WORD } from "../executable/executable.ts";
import { identityOf } from "./identity.ts";

/** Keeps each runtime from reading the settings of the project in whose folder the command starts. */
const FLAGS = {
  node: [],
  bun: ["--no-env-file", "--no-install", `--config=${process.platform === "win32" ? "NUL" : "/dev/null"}`],
  deno: ["run", "-A", "--quiet", "--no-config", "--no-lock", "--node-modules-dir=none"],
} as const;

/** What a runtime may need in order to start at all, and where the stand-in finds the system's tools. */
const NEEDED = /^(?:PATH|HOME|TMPDIR|DENO_DIR|(?:DY)?LD_LIBRARY_PATH|SystemRoot)$/i;

/** The stand-in runs on our own runtime. `folder` holds its bundle, or in a checkout its source. */
export function standInCommand(folder: string): ReturnType<Runtime["standIn"]> {
  const engine = process.versions.bun ? "bun" : process.versions.deno ? "deno" : "node";
  const bundle = join(folder, "main.cjs");
  const words = isExecutable
    ? [STAND_IN_WORD]
    : [...FLAGS[engine], existsSync(bundle) ? bundle : join(folder, "main.ts")];
  const needed = Object.entries(process.env).flatMap(([name, value]) =>
    value && NEEDED.test(name) ? [[name, value]] : [],
  );
  return {
    command: [process.execPath, ...words],
    env: { ...Object.fromEntries(needed), DENO_NO_UPDATE_CHECK: "1" },
    recorderInput: identityOf(0),
  };
}
