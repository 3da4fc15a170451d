import { afterAll, describe } from "bun:test";
import { join, resolve } from "node:path";
import { cleanUp } from "./cleanup.ts";
import { EXTENDED_TAG, extended, UNIT_ONLY } from "./suites.ts";
import { ROOT } from "./toolchains.ts";

export interface Runtime {
  readonly name: string;
  /** Starts the CLI. */
  readonly command: readonly string[];
}

export const BUNDLE = resolve(ROOT, process.env.CODEINSTANCES_TEST_DIST ?? "dist", "cli.js");
// The binary itself: node_modules/.bin/deno is a wrapper that doesn't pass signals on.
export const DENO = join(ROOT, "node_modules/deno/deno");
export const BUN = process.execPath;
export const NODE = Bun.which("node") ?? "node";

const COMMANDS: Record<string, string[]> = {
  node: [NODE, BUNDLE],
  bun: [BUN, BUNDLE],
  deno: [DENO, "run", "-A", join(ROOT, "cli.ts")],
  // Only when it is asked for, after `npm run package`.
  executable: [join(ROOT, "build/codeinstances")],
};

/** All three, unless CODEINSTANCES_TEST_RUNTIMES lists fewer. */
export const RUNTIMES: Runtime[] = (process.env.CODEINSTANCES_TEST_RUNTIMES || "node,bun,deno")
  .split(",")
  .map((name) => {
    if (!COMMANDS[name])
      throw new Error(`CODEINSTANCES_TEST_RUNTIMES takes ${Object.keys(COMMANDS).join(", ")}, not "${name}"`);
    return { name, command: COMMANDS[name] };
  });

/** The title of a suite on one runtime. `npm test` runs it on the first runtime, and `test:extended` on the others. */
export function titleOn({ name }: Runtime, title = "") {
  const whole = `${title} on ${name}`.trimStart();
  return name === RUNTIMES[0].name || title.includes(EXTENDED_TAG) ? whole : extended(whole);
}

/** Declares a suite once for each runtime, and cleans up after it. */
export function describeRuntimes(title: string, declare: (runtime: Runtime) => void, runtimes = RUNTIMES) {
  if (UNIT_ONLY) return;
  for (const runtime of runtimes) {
    describe(titleOn(runtime, title), () => {
      afterAll(cleanUp);
      declare(runtime);
    });
  }
}
