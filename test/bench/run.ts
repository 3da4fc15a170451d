// `npm run bench` runs every benchmark, and `npm run bench -- calls streams` only those. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { whyNotIsolated } from "../../src/runtime/isolation/way-out.ts";
import { cleanUp } from "../support/cleanup.ts";
import { IN_OWN_NETWORK } from "../support/suites.ts";

const BENCHMARKS = [
  "agent",
  "calls",
  "start-up",
  "streams",
  "turns",
  "big-body",
  "growth",
  "scale",
  "shims",
  "values",
  "commands",
  "mcp",
  "pytest",
  "javascript-tests",
  "gate",
  "postgres",
  "redis",
  "servers",
  "workspace",
  "folder",
  "store",
  "viewer",
];
const wanted = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
const unknown = wanted.find((name) => !BENCHMARKS.includes(name));
if (unknown) throw new Error(`there is no benchmark "${unknown}"; there are ${BENCHMARKS.join(", ")}`);

process.env.CODEINSTANCES_TEST_RUNTIMES ||= "node,bun,deno,executable";
console.log(`${cpus().length} × ${cpus()[0].model}`);
try {
  for (const name of wanted) {
    // A browser is started only where it can't call home.
    const [unshare, ...words] = [...IN_OWN_NETWORK, process.execPath, import.meta.filename, name];
    if (name === "viewer" && whyNotIsolated()) execFileSync(unshare, words, { stdio: "inherit" });
    else await import(`./${name}.ts`);
  }
} finally {
  await cleanUp();
}
