import { expect, test } from "bun:test";
import { join } from "node:path";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { toolchain } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";
import { Project } from "./project.ts";

const AGENT = `import { readFileSync, writeFileSync } from "node:fs";
import { execSync } from "node:child_process";
import { greeting } from "./lib/words.mjs";
const check = () => execSync(process.execPath + " calc.mjs", { encoding: "utf8" }).trim();
console.log(greeting, readFileSync("prompts/ask.txt", "utf8"), check());
writeFileSync("calc.mjs", "console.log(4)");
console.log(check());
`;

async function recorded(runtime) {
  const project = new Project(runtime, {
    "agent.mjs": AGENT,
    "lib/words.mjs": 'export const greeting = "hello";\n',
    "lib/unused.mjs": 'export const word = "old";\n',
    "prompts/ask.txt": "ask",
    "calc.mjs": "console.log(5)",
  }).commit();
  expect((await project.record([NODE, "agent.mjs"])).stdout).toBe("hello ask 5\n4\n");
  return project;
}

describeRuntimes("the agent's own code in a workspace", (runtime) => {
  test("comes from today's disk, unlike its data and the code that it worked on", async () => {
    const project = await recorded(runtime);
    project.write({ "prompts/ask.txt": "other" });
    const dataNote = expect.stringMatching(/given as recorded.*: prompts.ask.txt$/);
    expect(await project.report()).toMatchObject({ code: 0, notes: [dataNote] });
    for (const path of ["prompts", "prompts/ask.txt"]) {
      expect((await project.replay({ flags: ["--current", path] })).stdout).toBe("hello other 5\n4\n");
    }
    project.write({ "lib/words.mjs": 'export const greeting = "howdy";\n', "calc.mjs": "console.log(6)" });
    const report = await project.report();
    expect(report.divergences).toMatchObject([{ kind: "stdout", actual: "howdy ask 5" }]);
    expect(report.notes).toEqual([
      expect.stringMatching(/as it is today.*lib\/words.mjs$/),
      dataNote,
      expect.stringMatching(/the run changed it.*calc.mjs$/),
      expect.stringContaining("the replay ran node for real"),
    ]);
    succeeded(await project.replay({ flags: ["--as-recorded"] }));
    expect((await project.replay({ flags: ["--current", "typo"] })).stderr).toContain("typo, which isn't there");
  });
});

describeRuntimes(extended("the agent's own code in a workspace"), (runtime) => {
  test("includes what an edit newly imports, in another checkout too", async () => {
    const project = await recorded(runtime);
    const other = join(project.top, "other");
    project.sh("git clone -q code/project other", project.top);
    project.write({
      "../../other/lib/words.mjs": 'export { greeting } from "./fresh/index.mjs";\n',
      "../../other/lib/fresh/index.mjs": 'import { word } from "../unused.mjs";\nexport const greeting = word;\n',
      "../../other/lib/unused.mjs": 'export const word = "new";\n',
    });
    const before = project.state();
    expect((await project.replay({ cwd: other })).stdout).toBe("new ask 5\n4\n");
    succeeded(await project.replay());
    const fork = project.cli.path("fork.instance");
    succeeded(await project.run(["fork", project.file, "--at", "1", "-o", fork], { cwd: other }));
    expect(succeeded(await project.replay({ file: fork, flags: ["--as-recorded"] })).stdout).toBe("new ask 5\n4\n");
    expect(project.state()).toBe(before);
  });

  test("never passes for edited code that was loaded as recorded", async () => {
    const project = new Project(runtime, {
      "a.mjs": "if (process.env.PLUGIN) await import(process.env.PLUGIN);",
      "b.mjs": "",
    });
    await project.record([NODE, "a.mjs"]);
    project.write({ "b.mjs": "throw 1" });
    const { divergences } = await project.report({ env: { PLUGIN: "./b.mjs" } });
    expect(divergences).toMatchObject([{ kind: "file", path: "b.mjs", problem: "stale" }]);
  });

  test("in another language is the script that the command names, and other edits get a note", async () => {
    const project = new Project(runtime, { "agent.sh": "echo one; . ./more.sh\n", "more.sh": "echo two\n" });
    await project.record(["sh", "agent.sh"]);
    project.write({ "more.sh": "echo three\n" });
    expect(await project.report()).toMatchObject({ code: 0, notes: [expect.stringMatching(/--current.*: more.sh$/)] });
    project.write({ "agent.sh": "echo four; . ./more.sh\n" });
    expect((await project.replay()).stdout).toBe("four\ntwo\n");
  });

  test("is run as recorded, with a note, where it has gone", async () => {
    const project = await recorded(runtime);
    project.sh("rm lib/words.mjs");
    expect(await project.report()).toMatchObject({
      code: 0,
      notes: [expect.stringMatching(/^not found.*: lib.words.mjs$/)],
    });
  });

  test("is today's behind a link, in a module that became a package, and in a new plug-in", async () => {
    const main = "import pkgutil, helper\nfor m in pkgutil.iter_modules(['tools']): __import__('tools.' + m.name)\n";
    const project = new Project(runtime, {
      "v1.py": main,
      "v2.py": `${main}print(2)\n`,
      "helper.py": "",
      "tools/a.py": "",
    });
    project.sh("ln -s v1.py agent.py");
    await project.record([toolchain("python"), "-B", "agent.py"]);
    const printed = async () => (await project.replay()).stdout;
    project.write({ "tools/b.py": "print('b')" });
    expect(await printed()).toBe("b\n");
    project.write({ "helper/__init__.py": "print('package')" }).sh("rm helper.py tools/b.py");
    expect(await printed()).toBe("package\n");
    project.sh("ln -sf v2.py agent.py");
    expect(await printed()).toBe("package\n2\n");
  });

  test("that may not have been tested is a warning of test, and other new code fails it", async () => {
    const agent = 'import fs from "node:fs"; fs.writeFileSync("new.py", "1"); process.exitCode = 0;';
    const project = new Project(runtime, { "agent.mjs": agent, "tool.sh": "true" }).commit();
    await project.record([NODE, "agent.mjs"]);
    project.write({ "tool.sh": "false" });
    expect(succeeded(await project.run(["test", project.file])).stdout).toMatch(/given as recorded.*tool.sh/);
    project.write({ "agent.mjs": agent.replace('"1"', '"2"') });
    expect(await project.run(["test", project.file])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("new.py differs"),
    });
  });

  test("isn't taken from Python's cache of the recorded code", async () => {
    const project = new Project(runtime, {
      "agent.py": "import words\nprint(words.WORD)\n",
      "words.py": 'WORD = "one"\n',
    });
    project.sh(`touch -d 2020-01-01 words.py; ${toolchain("python")} -m compileall -q .`);
    await project.record([toolchain("python"), "agent.py"]);
    project.write({ "words.py": 'WORD = "two"\n', "another.py": "import words\nprint(words.WORD * 2)\n" });
    expect((await project.replay()).stdout).toBe("two\n");
    expect((await project.replay({}, [toolchain("python"), "another.py"])).stdout).toBe("twotwo\n");
  });
});
