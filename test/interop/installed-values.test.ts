import { expect } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { ENGINES, ONE_CLI } from "./javascript-servers.ts";

/** `LOG` is where an edit adds reads, and `DURATION` is read only where the package counts as the user's own. */
const PYTHON = {
  "agent/__init__.py": "import uuid\nRUN = uuid.uuid4()\n",
  "agent/__main__.py": "from agent.cli import main\nmain()\n",
  "agent/cli.py": `import asyncio, random, subprocess, sys, time, uuid
from agent import RUN
async def step():
    return str(uuid.uuid4())
async def steps():
    return await asyncio.gather(step(), step())
def stamp():
    return time.time()
def main():
    #LOG
    made = [RUN, stamp(), uuid.uuid4(), random.random(), asyncio.run(steps()), DURATION]
    print(made, subprocess.check_output([sys.executable, "-c", "import agent.cli as c; print(c.stamp())"]))
`,
};
const JAVASCRIPT = {
  "package.json": '{ "name": "@acme/agent", "type": "module" }',
  "cli.js": 'import { main } from "./lib/main.js";\nawait main();\n',
  "lib/main.js": `async function step() {
  await null;
  return crypto.randomUUID();
}
export async function main() {
  //LOG
  const made = [Date.now(), crypto.randomUUID(), Math.random(), DURATION];
  console.log(JSON.stringify([made, await Promise.all([step(), step()])]));
}
`,
};
const EDITED = /was recorded as a part of an installed library and has been edited/;

function lay(workspace: Workspace, folder: string, files: Record<string, string>, edit = (text: string) => text) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(workspace.path(`${folder}/${name}`)), { recursive: true });
    workspace.write(`${folder}/${name}`, edit(text));
  }
}

describeRuntimes(
  "values of a program that is installed in one run and checked out in the other",
  (runtime) => {
    const [installed, checkout] = ["venv/lib/site-packages", "checkout/src"];
    const from = (folder: string, env = {}) => ({ env: { PYTHONPATH: folder, ...env } });

    function pythonAgent(duration: string) {
      const workspace = new Workspace(runtime);
      const source = (text: string) => text.replace("DURATION", duration);
      for (const folder of [installed, checkout]) lay(workspace, folder, PYTHON, source);
      lay(workspace, "edited", PYTHON, (text) => source(text).replace("#LOG", "uuid.uuid4(), stamp()"));
      lay(workspace, "venv/bin", { agent: "import sys\nfrom agent.cli import main\nsys.exit(main())\n" });
      workspace.write("run.py", "from agent.cli import main\nmain()\n");
      return workspace;
    }

    for (const version of ["python", "python3.9"] as const) {
      testWith(version)(`${version}: the package that the command starts is the user's own`, async () => {
        const workspace = pythonAgent("time.perf_counter()");
        const [module, script] = [
          [toolchain(version), "-m", "agent"],
          [toolchain(version), "venv/bin/agent"],
        ];
        succeeded(await workspace.record(module, from(installed)));
        expect(await workspace.report(module, from(checkout))).toMatchObject({ code: 0, notes: [] });
        succeeded(await workspace.replay(module, from("edited")));
        succeeded(await workspace.record(script, { ...from(installed), file: "script.instance" }));
        succeeded(await workspace.replay(module, { ...from(checkout), file: "script.instance" }));
      });
    }

    testWith("python")("python: a package behind a script is keyed as it was when recorded", async () => {
      const command = [toolchain("python"), "run.py"];
      const library = pythonAgent("0");
      succeeded(await library.record(command, from(installed)));
      expect(await library.report(command, from(checkout))).toMatchObject({ code: 0, notes: [] });
      expect((await library.report(command, from("edited"))).notes).toContainEqual(expect.stringMatching(EDITED));

      const own = pythonAgent("time.perf_counter()");
      succeeded(await own.record(command, from(checkout)));
      expect(await own.report(command, from(installed))).toMatchObject({ code: 0, notes: [] });
      const file = "named.instance";
      succeeded(await own.record(command, { ...from(installed, { CODEINSTANCES_OWN_PACKAGES: "agent" }), file }));
      succeeded(await own.replay(command, { ...from("edited"), file }));
    });

    testWith("python")("python: so is the application that a server is told to run", async () => {
      const workspace = pythonAgent("time.perf_counter()");
      lay(workspace, "servers/site-packages", {
        "uvicorn.py": "import importlib, sys\nimportlib.import_module(sys.argv[1].split(':')[0]).main()",
      });
      const command = [toolchain("python"), "-m", "uvicorn", "agent.cli:app"];
      succeeded(await workspace.record(command, from(`servers/site-packages:${installed}`)));
      succeeded(await workspace.replay(command, from("servers/site-packages:edited")));
    });

    for (const { name, label, command, needs } of ENGINES) {
      const inModules = "production/node_modules/@acme/agent";

      function javascriptAgent(duration: string) {
        const workspace = new Workspace(runtime);
        const source = (text: string) => text.replace("DURATION", duration);
        for (const folder of [inModules, "checkout"]) lay(workspace, folder, JAVASCRIPT, source);
        lay(workspace, "edited", JAVASCRIPT, (text) => source(text).replace("//LOG", "crypto.randomUUID();"));
        const behindScript = (folder: string) => [
          ...command(),
          workspace.write("run.mjs", `import { main } from "./${folder}/lib/main.js";\nawait main();\n`),
        ];
        return { workspace, behindScript };
      }

      testWith(...needs)(`${label}: the package that the command starts is the user's own`, async () => {
        const { workspace } = javascriptAgent("performance.now()");
        symlinkSync(workspace.path(`${inModules}/cli.js`), workspace.path("cli.js"));
        // Deno doesn't follow a link to its script.
        succeeded(await workspace.record([...command(), name === "Deno" ? `${inModules}/cli.js` : "cli.js"]));
        expect(await workspace.report([...command(), "checkout/cli.js"])).toMatchObject({ code: 0, notes: [] });
        succeeded(await workspace.replay([...command(), "edited/cli.js"]));
      });

      testWith(...needs)(`${label}: a package behind a script is keyed as it was when recorded`, async () => {
        const { workspace, behindScript } = javascriptAgent("0");
        succeeded(await workspace.record(behindScript(inModules)));
        expect(await workspace.report(behindScript("checkout"))).toMatchObject({ code: 0, notes: [] });
        expect((await workspace.report(behindScript("edited"))).notes).toContainEqual(expect.stringMatching(EDITED));

        const own = javascriptAgent("performance.now()");
        succeeded(await own.workspace.record(own.behindScript("checkout")));
        expect(await own.workspace.report(own.behindScript(inModules))).toMatchObject({ code: 0, notes: [] });
      });
    }
  },
  ONE_CLI,
);
