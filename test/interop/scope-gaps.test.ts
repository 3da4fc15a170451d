import { afterAll, expect } from "bun:test";
import { once } from "node:events";
import { connect } from "node:http2";
import { dirname, join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { BUN, DENO, NODE, RUNTIMES } from "../support/runtimes.ts";
import { startSplit } from "../support/split.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";
import { Workspace } from "../support/workspace.ts";

const PROGRAMS = join(import.meta.dirname, "programs");
afterAll(cleanUp);

async function warningsAfterOneRequest(command, env = {}) {
  const server = await startSplit(new Workspace(RUNTIMES[0]), command, { env });
  const session = connect(server.origin);
  const request = session.request({ ":method": "POST", te: "trailers" }).end().resume();
  await once(request, "trailers");
  session.destroy();
  return (await server.stop()).stderr;
}

testWith()("a file or trailers that Node sends over HTTP/2 are named as not kept", async () => {
  const said = await warningsAfterOneRequest((port) => [
    NODE,
    join(PROGRAMS, "javascript/scopes/unkept.mjs"),
    `${port}`,
  ]);
  expect(said).toContain("could not keep or compare a body that respondWithFile sends");
  expect(said).toContain("could not keep or compare a response's HTTP/2 trailers");
});

testWith("servers")("so are ASGI's trailers, and what Python loses for want of a descriptor", async () => {
  const hypercorn = join(dirname(toolchain("servers")), "hypercorn");
  const said = await warningsAfterOneRequest((port) => [hypercorn, "unkept_app:app", "-b", `127.0.0.1:${port}`], {
    PYTHONPATH: join(PROGRAMS, "servers"),
  });
  expect(said).toContain("a response's ASGI trailers can't be kept or compared");
  expect(said).toContain("may hold each other's calls: Too many open files");
});

for (const [name, engine, write] of [
  ["Node's fs.write", [NODE], 'new Promise((done) => fs.write(1, "unkept", done))'],
  ["Deno's fs.write", [DENO, "run", "-A"], 'new Promise((done) => fs.write(1, "unkept", done))'],
  ["Bun.write", [BUN], 'Bun.write(Bun.stdout, "unkept")'],
]) {
  testWith()(`a job that prints with ${name} is named as not compared, and one that logs is not`, async () => {
    const workspace = new Workspace(RUNTIMES[0]);
    const said = [];
    for (const print of [write, 'console.log("kept")']) {
      const source = `import fs from "node:fs";\nawait globalThis[Symbol.for("codeinstances.job")]("job-1", () => ${print});`;
      const { stderr } = await workspace.record([...engine, workspace.write("worker.mjs", source)], {
        file: "runs",
        flags: ["--split"],
      });
      said.push([stderr.includes("kept 1 of 1"), stderr.includes("could not keep or compare all of a job's stdout")]);
    }
    expect(said).toEqual([
      [true, true],
      [true, false],
    ]);
  });
}

testWith("python3.9")("a job's child inherits what os.putenv and os.unsetenv have changed", async () => {
  const workspace = new Workspace(RUNTIMES[0]);
  const source = `
import os, subprocess, codeinstances
os.putenv("COLOUR", "green")
os.unsetenv("SHAPE")
with codeinstances.run("job-1"):
    subprocess.run(["sh", "-c", 'echo "$COLOUR \${SHAPE-none}"'])
    # Python still looks for programs in the PATH of os.environ.
    os.putenv("PATH", "/nowhere")
    subprocess.run(["sh", "-c", 'echo "$PATH"'])`;
  const { stdout } = await workspace.record([toolchain("python3.9"), workspace.write("worker.py", source)], {
    file: "runs",
    flags: ["--split"],
    env: { SHAPE: "round", PYTHONPATH: join(ROOT, "src/shims/python_package") },
  });
  expect(stdout).toBe("green none\n/nowhere\n");
});
