// `npm run bench` runs every benchmark, and `npm run bench -- calls streams` only those. See docs/performance.md.
import { cpus } from "node:os";
import { cleanUp } from "../support/cleanup.ts";

const BENCHMARKS = [
  "calls",
  "start-up",
  "streams",
  "turns",
  "big-body",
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
  "viewer",
];
const wanted = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
const unknown = wanted.find((name) => !BENCHMARKS.includes(name));
if (unknown) throw new Error(`there is no benchmark "${unknown}"; there are ${BENCHMARKS.join(", ")}`);

console.log(`${cpus().length} × ${cpus()[0].model}`);
try {
  for (const name of wanted) await import(`./${name}.ts`);
} finally {
  await cleanUp();
}
