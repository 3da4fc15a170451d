// Usage: test.ts SUITE [ARGUMENT...]. Runs a suite in several workers. The arguments go to `bun test`.
import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { EXTENDED_TAG, IN_OWN_NETWORK } from "../test/support/suites.ts";

/** Every test in these runs the built CLI. */
const WHOLE_PRODUCT_FOLDERS = "test/{browser,e2e,gate,interop,package,s3,soak}/**";
/** The gate's tests let connections escape, and a browser or an SDK may call home, so their suites get a network of their own. */
const WITHOUT_ISOLATED_TESTS = ["--path-ignore-patterns", "test/{browser,gate,s3}/**"];

// The patterns of `main` and `extended` are opposites, so each test is in exactly one of the two.
const SUITES: Record<string, { flags: string[]; env?: Record<string, string>; prefix?: string[] }> = {
  unit: { flags: ["--path-ignore-patterns", WHOLE_PRODUCT_FOLDERS], env: { CODEINSTANCES_TEST_UNIT_ONLY: "true" } },
  main: { flags: [...WITHOUT_ISOLATED_TESTS, "--test-name-pattern", `^(?![^]*${EXTENDED_TAG})`] },
  extended: { flags: [...WITHOUT_ISOLATED_TESTS, "--test-name-pattern", EXTENDED_TAG] },
  gate: { flags: [], prefix: IN_OWN_NETWORK },
  s3: { flags: [], prefix: IN_OWN_NETWORK },
  browser: { flags: [], prefix: IN_OWN_NETWORK },
};

// Bun has only a few slots for WebAssembly's "fast" memory, and collects all garbage when they run out. Tests that open
// thousands of instances, each with a hasher of its own, take a third of the time without them.
const WITHOUT_FAST_MEMORY = { BUN_JSC_useWasmFastMemory: "0" };

const [name = "", ...args] = process.argv.slice(2);
const suite = SUITES[name];
if (!suite) throw new Error(`The suites are ${Object.keys(SUITES).join(", ")}, not "${name}"`);

// Tests often wait for the processes that they start, so with only one worker for each core, a third of the time is idle.
const workers = availableParallelism() + 1;
// Without --no-isolate, every file would make the test authority and look for the toolchains again.
const flags = [`--parallel=${workers}`, "--no-isolate", "--timeout", "60000", ...suite.flags];
const env = { ...process.env, ...WITHOUT_FAST_MEMORY, ...suite.env };
const paths = suite.prefix && !args.some((word) => word.startsWith("test/")) ? [`test/${name}/`] : [];
const [command = "", ...words] = [...(suite.prefix ?? []), process.execPath, "test", ...flags, ...args, ...paths];
process.exit(spawnSync(command, words, { env, stdio: "inherit" }).status ?? 1);
