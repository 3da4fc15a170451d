// Usage: run.ts [--python PATH] [--cli PATH] [--way shims|gate] [MODULE...]
// Runs CPython's own tests bare and under `record`, and exits 1 if a test's result differs for no known reason.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { fetchDebianPython } from "./debian-python.ts";
import { KNOWN_DIFFERENCES } from "./known-differences.ts";
import { type Python, type Results, runModule } from "./run-module.ts";

const ROOT = join(import.meta.dirname, "../..");
const KEPT = join(ROOT, ".toolchains/cpython");
const MODULES = ["time", "datetime", "random", "uuid", "socket", "ssl", "subprocess", "asyncio"];
const WAYS: Record<string, string> = { shims: "--no-gate", gate: "--gate" };
/** Some tests race, so one that differs is run again both ways, and counts only if it differs every time. */
const SECOND_CHANCES = 2;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    python: { type: "string" },
    cli: { type: "string", default: join(ROOT, "dist/cli.js") },
    way: { type: "string", multiple: true, default: Object.keys(WAYS) },
  },
});
const unknownWay = options.way.find((way) => !WAYS[way]);
if (unknownWay) throw new Error(`--way takes ${Object.keys(WAYS).join(" or ")}, not "${unknownWay}"`);

const path = options.python ?? fetchDebianPython(join(KEPT, "debian"));
const ask = (code: string) => execFileSync(path, ["-c", code], { encoding: "utf8" }).trim();
const python: Python = { path, tests: ask("import test; print(test.__path__[0])") };
const version = ask("import sys; print(sys.version)");
console.log(`Python ${version}`);

/** `asyncio` is a package, whose modules each get a process. */
function modulesOf(name: string) {
  const module = `test_${name}`;
  const file = join(python.tests, ...module.split("."));
  if (existsSync(`${file}.py`)) return [module];
  if (!existsSync(file)) throw new Error(`There is no ${module} in ${python.tests}`);
  const members = readdirSync(file).filter((member) => /^test_.*\.py$/.test(member));
  return members.sort().map((member) => `${module}.${member.slice(0, -".py".length)}`);
}

/** They don't depend on our code, so they are kept for the next time. */
async function bareResults(module: string): Promise<Results> {
  const folder = join(KEPT, `bare-${Bun.hash(version).toString(16)}`);
  const file = join(folder, `${module}.json`);
  if (!existsSync(file)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, JSON.stringify(await runModule(python, [], module)));
  }
  return JSON.parse(readFileSync(file, "utf8"));
}

const reasonFor = (id: string) => KNOWN_DIFFERENCES.find(({ tests }) => tests.test(id))?.reason;

async function compare(module: string, way: string) {
  const record = ["node", resolve(options.cli), "record", WAYS[way], "-o", "../run.instance", "--"];
  const bare = await bareResults(module);
  const recorded = await runModule(python, record, module);
  const ids = [...new Set([...Object.keys(bare), ...Object.keys(recorded)])];
  const differing = () => ids.filter((id) => bare[id]?.outcome !== recorded[id]?.outcome);
  const unexplained = () => differing().filter((id) => !reasonFor(id));
  const atFirst = unexplained();
  for (let chance = 0; chance < SECOND_CHANCES && unexplained().length > 0; chance++) {
    const only = unexplained();
    Object.assign(bare, await runModule(python, [], module, only));
    Object.assign(recorded, await runModule(python, record, module, only));
  }
  const passed = ids.filter((id) => bare[id]?.outcome === "passed").length;
  console.log(`${module}, ${way}: ${ids.length} tests, ${passed} pass bare, ${differing().length} differ`);
  for (const id of atFirst.filter((id) => !differing().includes(id))) console.log(`  differed only at first: ${id}`);
  for (const id of differing()) {
    const [before, after] = [bare[id], recorded[id]];
    const detail =
      reasonFor(id) ?? (after?.detail || before?.detail || "").trim().split("\n").slice(-12).join("\n      ");
    const outcomes = `${before?.outcome ?? "not run"} bare, ${after?.outcome ?? "not run"} recorded`;
    console.log(`  ${reasonFor(id) ? "known" : "DIFFERS"}: ${id}: ${outcomes}\n      ${detail}`);
  }
  return { tests: ids.length, passed, differ: differing().length, unexplained: unexplained().length };
}

const totals = options.way.map((way) => ({ way, tests: 0, passed: 0, differ: 0, unexplained: 0 }));
for (const module of (positionals.length > 0 ? positionals : MODULES).flatMap(modulesOf)) {
  for (const total of totals) {
    for (const [name, count] of Object.entries(await compare(module, total.way))) total[name] += count;
  }
}
for (const { way, tests, passed, differ, unexplained } of totals) {
  console.log(`${way}: ${tests} tests, ${passed} pass bare, ${differ} differ, ${unexplained} for no known reason`);
}
process.exit(totals.some(({ unexplained }) => unexplained > 0) ? 1 : 0);
