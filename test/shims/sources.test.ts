import { afterAll, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { RECORD_OPTIONS } from "../../src/api/record.ts";
import { runWith } from "../../src/api/run-with.ts";
import { recordRun } from "../../src/run/record.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { BUN, DENO, NODE } from "../support/runtimes.ts";
import { describeWith, toolchain } from "../support/toolchains.ts";

afterAll(cleanUp);

function project(files: Record<string, string>) {
  const folder = realpathSync(temporaryFolder());
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Records a command, and gives the sources that were reported and what it printed. */
async function loadedBy(cwd: string, command: string[], { values = false, asks = true } = {}) {
  const sources: string[] = [];
  const printed = { stdout: "", stderr: "" };
  const home = temporaryFolder();
  const env = { ...cleanEnvironment(), HOME: home, NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  await runWith(
    RECORD_OPTIONS,
    { command, cwd, env, values, gate: false, output: join(home, "run.instance") },
    (runtime, settings) =>
      recordRun(runtime, {
        ...settings,
        onSource: asks ? (path) => void sources.push(relative(cwd, path)) : undefined,
        onOutput(stream, bytes) {
          printed[stream] += Buffer.from(bytes);
        },
      }),
  );
  return { sources: sources.sort(), ...printed };
}

const PYTHON_FILES = {
  "main.py": `
import ast, importlib.util, json, os, py_compile, runpy, subprocess, sys
sys.path += ["venv/site-packages", "bundle.zip"]
import cached, installed, linked, package.inner, zipped
runpy.run_path("by_runpy.py")
spec = importlib.util.spec_from_file_location("plugin", "by path é.py")
spec.loader.exec_module(importlib.util.module_from_spec(spec))
exec(compile("1", "made-up.py", "exec"))
ast.parse(open("data.py").read(), "data.py")
py_compile.compile("data.py")
try:
    import broken
except SyntaxError:
    pass
subprocess.run([sys.executable, "-m", "tool"], env={})
subprocess.run([sys.executable, "broken_script.py"])
import last
`,
  "cached.py": "",
  "package/__init__.py": "",
  "package/inner.py": "",
  "by_runpy.py": "",
  "by path é.py": "",
  "data.py": "",
  "broken.py": "def (",
  "broken_script.py": "def (",
  "tool/__main__.py": "",
  "zipped/zipped.py": "",
  "checkout/linked.py": "",
  "venv/site-packages/installed.py": "",
  "last.py": "import os; os.kill(os.getpid(), 9)",
};

for (const name of ["python3", "python3.9"] as const) {
  describeWith(name)(`the sources of ${name}`, () => {
    test.each([false, true])("are all that it runs, even if it is killed (values: %p)", async (values) => {
      const [folder, python] = [project(PYTHON_FILES), toolchain(name)];
      symlinkSync("../../checkout/linked.py", join(folder, "venv/site-packages/linked.py"));
      spawnSync(python, ["-m", "py_compile", "cached.py"], { cwd: folder });
      spawnSync(python, ["-m", "zipfile", "-c", "bundle.zip", "zipped/zipped.py"], { cwd: folder });
      const { sources, stderr } = await loadedBy(folder, [python, "main.py"], { values });
      const unloaded = ["data.py", "zipped/zipped.py", "venv/site-packages/installed.py"];
      const loaded = Object.keys(PYTHON_FILES).filter((file) => !unloaded.includes(file));
      expect(sources, stderr).toEqual([...loaded, "bundle.zip"].sort());
    });

    test("are seen without a trace in a traceback or a mock", async () => {
      const folder = project({
        "main.py": `from unittest import mock
with mock.patch("os.open") as opened, mock.patch("os.stat") as stat:
    import quiet
print(opened.call_count, stat.call_count)
import failing`,
        "quiet.py": "",
        "failing.py": "1 / 0",
      });
      const command = [toolchain(name), "main.py"];
      const unasked = await loadedBy(folder, command, { asks: false });
      expect(unasked.stderr).toContain("ZeroDivisionError");
      expect(await loadedBy(folder, command)).toEqual({ ...unasked, sources: ["failing.py", "main.py", "quiet.py"] });
    });
  });
}

const JAVASCRIPT_FILES = {
  "package.json": "{}",
  "main.mjs": `
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import "./static é.mjs";
import "./common.cjs";
import "./link.mjs";
import "./node_modules/installed/index.mjs";
import imported from "./imported.json" with { type: "json" };
readFileSync(new URL("data.mjs", import.meta.url));
await import(["./dynamic", "mjs?query"].join("."));
await import(["./broken", "mjs"].join(".")).catch(() => {});
await once(new Worker(new URL("worker.mjs", import.meta.url)), "message");
spawnSync(process.execPath, [...(globalThis.Deno ? ["run", "-A"] : []), "child.cjs"], { env: { HOME: process.env.HOME } });
await import(["./last", "mjs"].join("."));
`,
  "static é.mjs": "",
  "common.cjs": `require("./required"); require("./required.json");`,
  "required.js": "",
  "required.json": "1",
  "imported.json": "1",
  "checkout/linked.mjs": "",
  "node_modules/installed/index.mjs": "",
  "data.mjs": "",
  "dynamic.mjs": "",
  "broken.mjs": "export {(",
  "worker.mjs": `import { parentPort } from "node:worker_threads"; import "./in-worker.mjs"; parentPort.postMessage(1);`,
  "in-worker.mjs": "",
  "child.cjs": "",
  "last.mjs": `process.kill(process.pid, "SIGKILL");`,
};

const JAVASCRIPT_RUNTIMES: Record<string, () => string[]> = {
  node: () => [NODE],
  "current Node": () => [toolchain("current-node")],
  bun: () => [BUN],
  deno: () => [DENO, "run", "-A"],
};

for (const [name, start] of Object.entries(JAVASCRIPT_RUNTIMES)) {
  describeWith(...(name === "current Node" ? ["current-node" as const] : []))(`the sources of ${name}`, () => {
    test.each([false, true])("are all that it runs, even if it is killed (values: %p)", async (values) => {
      const folder = project(JAVASCRIPT_FILES);
      symlinkSync("checkout/linked.mjs", join(folder, "link.mjs"));
      const { sources, stderr } = await loadedBy(folder, [...start(), "main.mjs"], { values });
      const unloaded = ["package.json", "data.mjs", "node_modules/installed/index.mjs"];
      expect(sources, stderr).toEqual(
        Object.keys(JAVASCRIPT_FILES)
          .filter((file) => !unloaded.includes(file))
          .sort(),
      );
    });

    test("include a static import with a syntax error", async () => {
      const folder = project({ "main.mjs": `import "./broken.mjs";`, "broken.mjs": "export {(" });
      expect((await loadedBy(folder, [...start(), "main.mjs"])).sources).toEqual(["broken.mjs", "main.mjs"]);
    });

    test("are seen without a trace in a stack", async () => {
      // Deno has only its resolve hook, which is on the stack when a name can't be resolved.
      const shown = name === "deno" ? "message" : "stack";
      const folder = project({
        "main.mjs": `import { readFileSync } from "node:fs";
Error.stackTraceLimit = 50;
try { readFileSync(new URL("missing", import.meta.url)); } catch (error) { console.log(error.stack); }
console.log(new URL("file:///a"), "auth" in new URL("file:///a"));
await import("./middle.cjs").catch((error) => console.log(error.stack));`,
        "middle.cjs": `try { require("./mis" + "sing"); } catch (error) { console.log(error.${shown}); } require("./failing.cjs");`,
        "failing.cjs": `throw new Error("failed");`,
      });
      const command = [...start(), "main.mjs"];
      const unasked = await loadedBy(folder, command, { asks: false });
      expect(unasked.stdout).toContain("Error: failed");
      expect(await loadedBy(folder, command)).toEqual({
        ...unasked,
        sources: ["failing.cjs", "main.mjs", "middle.cjs"],
      });
    });

    if (name === "node" || name === "current Node") {
      test("include a file that a hook of the program's reads in the loader's place", async () => {
        const folder = project({
          "register.mjs": `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`,
          "hooks.mjs": `export const load = (url, context, next) =>
  url.endsWith(".ts") ? { format: "module", source: "", shortCircuit: true } : next(url, context);`,
          "main.mjs": `import "./typed.ts";`,
          "typed.ts": "",
        });
        const { sources } = await loadedBy(folder, [...start(), "--import", "./register.mjs", "main.mjs"]);
        expect(sources).toEqual(["hooks.mjs", "main.mjs", "register.mjs", "typed.ts"]);
      });
    }

    if (name !== "node") {
      test("include TypeScript", async () => {
        const folder = project({ "main.ts": `import "./typed.ts";`, "typed.ts": "export const one: number = 1;" });
        expect((await loadedBy(folder, [...start(), "main.ts"])).sources).toEqual(["main.ts", "typed.ts"]);
      });
    }
  });
}
