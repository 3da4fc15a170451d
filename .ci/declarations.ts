// Writes the library's types into dist/types: mod.d.ts and the declarations that it reaches.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const OUTDIR = "dist/types";
const IMPORT = /(?<=from "|import\("|import ")(\.[^"]*)\.ts(?=")/g;
/** `Disposable` is in no default library yet. */
const PREAMBLE = '/// <reference lib="esnext.disposable" />\n';

function ship(emitted: string): void {
  const modules = new Set(["mod"]);
  for (const module of modules) {
    const text = readFileSync(join(emitted, `${module}.d.ts`), "utf8");
    for (const [, target] of text.matchAll(IMPORT)) modules.add(join(dirname(module), target));
    const path = join(OUTDIR, `${module}.d.ts`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, (module === "mod" ? PREAMBLE : "") + text.replace(IMPORT, "$1.js"));
  }
}

const emitted = mkdtempSync(join(tmpdir(), "codeinstances-types-"));
try {
  const flags = ["--project", ".ci/tsconfig.declarations.json", "--outDir", emitted];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], { stdio: "inherit" });
  rmSync(OUTDIR, { recursive: true, force: true });
  ship(emitted);
} finally {
  rmSync(emitted, { recursive: true, force: true });
}
