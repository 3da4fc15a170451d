import { expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cleanEnvironment } from "../support/environment.ts";
import { BUNDLE, RUNTIMES } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { Workspace } from "../support/workspace.ts";

const PROGRAMS = join(import.meta.dirname, "programs/go-hook");

/** The first build in a new clone compiles the standard library, which takes over a minute on a busy machine. */
export const GO_TEST_TIMEOUT_MS = 300_000;

/** A workspace that is a Go module: one of the programs, importing the hook from the built package. */
export class GoProject extends Workspace {
  constructor(program: string) {
    super(RUNTIMES[0]);
    const manifest = readFileSync(join(PROGRAMS, "go.mod"), "utf8");
    this.write("go.mod", manifest.replace(/=> .*/, `=> ${JSON.stringify(join(dirname(BUNDLE), "shims/go"))}`));
    this.write("main.go", readFileSync(join(PROGRAMS, program, "main.go")));
  }

  edit(before: string, after: string) {
    const source = this.read("main.go").toString();
    expect(source).toContain(before);
    this.write("main.go", source.replace(before, after));
  }

  build() {
    const env = cleanEnvironment({ CGO_ENABLED: "0" });
    execFileSync(toolchain("go"), ["build", "-o", "agent", "."], { cwd: this.folder, env });
    return this.path("agent");
  }
}
