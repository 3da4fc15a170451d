import { beforeAll, expect, test } from "bun:test";
import { openInstance, show, showJson } from "../../mod.ts";
import { write } from "../format/instances.ts";
import { HOSTILE, withRuns } from "../inspect/changed-folder.ts";
import { changedRun, UNTOUCHED } from "../inspect/changed-runs.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { inTerminal } from "../support/wrappers.ts";

describeRuntimes("a run's changed files", (runtime) => {
  let workspace: Workspace;
  beforeAll(async () => {
    workspace = await withRuns(new Workspace(runtime));
  });
  const printed = async (...args: string[]) => succeeded(await workspace.run(args));

  test("are one line of show, and a list without contents in its JSON", async () => {
    expect((await printed("show", "first.instance")).stdout).toMatch(/^changed +5 files \(\+2 −2\)$/m);
    expect(await show(workspace.path("unchanged.instance"))).toMatch(/^changed +no files$/m);
    expect(await show(workspace.path("unknown.instance"))).toMatch(/^changed +unknown/m);
    expect(await show(workspace.path("plain.instance"))).not.toContain("changed");
    const { files } = await workspace.show("first.instance");
    expect(files.folder).toBe("/app");
    expect(files.changes.at(-1)).toEqual({
      path: "src/sum.js",
      status: "modified",
      tracked: true,
      lines: { added: 1, removed: 1 },
      before: { mode: "100644", size: 8 },
      after: { mode: "100644", size: 10 },
    });
    expect((await showJson(workspace.path("unknown.instance"))).files).toEqual({ folder: "/app", changes: null });
  });

  test("are piped exactly, with what wasn't kept named on stderr, and the library gives the same", async () => {
    const { stdout, stderr } = await printed("show", "--files", "first.instance");
    expect(stdout).toContain(`+${HOSTILE}`);
    expect(stdout).toContain("GIT binary patch\nliteral 3\n");
    expect(stdout).not.toContain("id_ed25519");
    const omission = "id_ed25519 changed, but isn't in the patch, since it is a private key or a login";
    expect(stderr).toBe(`codeinstances: warning: ${omission}\n`);
    const warnings: string[] = [];
    const onWarning = (message: string) => void warnings.push(message);
    expect(await show(workspace.path("first.instance"), { files: true, onWarning })).toBe(stdout);
    expect(warnings).toEqual([omission]);
  });

  testWith("script")("stay text on a terminal", async () => {
    const options = { wrap: inTerminal, env: { NO_COLOR: "1" } };
    const { stdout } = succeeded(await workspace.run(["show", "--files", "first.instance"], options));
    expect(stdout).toContain("+++ b/<b>\\u001b[1m.md");
    expect(stdout).toContain("+\\u001b[2J<img src=x onerror=alert(1)>\\u202e");
    expect(stdout).toContain("Binary files differ");
    expect(stdout).not.toContain("\x1b");
  });

  test("are data with --json, and in the library", async () => {
    const json = JSON.parse((await printed("show", "--files", "--json", "first.instance")).stdout);
    expect(json.changes.map(({ after }) => after?.content)).toEqual([
      HOSTILE,
      undefined,
      undefined,
      { base64: "AAEC" },
      "one\nthree\n",
    ]);
    expect(await showJson(workspace.path("first.instance"), { files: true })).toEqual(json);
    using instance = await openInstance(workspace.path("first.instance"));
    const [, gone, key, , sum] = instance.files.changes;
    expect([gone.after, key.after]).toEqual([undefined, { mode: "100644", content: undefined, omitted: "private" }]);
    expect([sum.path, await sum.before.content.text()]).toEqual(["src/sum.js", "one\ntwo\n"]);
  });

  test("are never an empty patch unless nothing changed", async () => {
    const asked = (...args: string[]) => workspace.run(["show", "--files", ...args]);
    const told = (code: number, text: string) => ({ code, stdout: "", stderr: expect.stringContaining(text) });
    expect(await asked("unchanged.instance")).toMatchObject(told(0, "changed no files"));
    expect(await asked("plain.instance")).toMatchObject(told(2, "recorded without a workspace"));
    expect(await asked("unknown.instance")).toMatchObject(told(2, "changed is unknown"));
    expect(await asked("first.instance", "--call", "1")).toMatchObject(told(2, "--files or --call, not both"));
  });

  test("make two runs differ, wherever their workspaces were", async () => {
    const { code, stdout } = await workspace.run(["diff", "first.instance", "second.instance"]);
    expect(code).toBe(1);
    expect(stdout).toContain(`the file run.sh differs: unchanged in A, modified in B; a file became an executable
the file src/sum.js differs: modified in A, modified in B
  @@ -1,2 +1,2 @@
   one
  -three
  +four
`);
    expect((await printed("diff", "--ignore-output", "first.instance", "second.instance")).stdout).toContain("+four");
    expect(JSON.parse((await printed("diff", "--json", "first.instance", "elsewhere.instance")).stdout)).toMatchObject({
      same: true,
      files: [],
      notes: ["id_ed25519 changed in both, but wasn't kept, so it can't be compared"],
    });
    const { files } = JSON.parse(
      (await workspace.run(["diff", "--json", "first.instance", "unchanged.instance"])).stdout,
    );
    expect(files[1]).toMatchObject({
      path: "gone",
      a: "deleted",
      b: null,
      lines: ["@@ -0,0 +1 @@", "+old"],
      more_lines: 0,
    });
    expect((await workspace.run(["diff", "plain.instance", "unknown.instance"])).stdout).toContain(
      "files weren't compared: A has no workspace, and what B changed is unknown",
    );
  });

  test("are in a report, inside a fence that they can't close", async () => {
    const { stdout } = await printed("report", "first.instance");
    expect(stdout).toMatch(/### Changed files\n\n````diff\ndiff --git .*\n-two\n\+three\n````\n/s);
    expect(stdout).toContain("codeinstances show --files first.instance");
    expect(stdout).not.toContain("\x1b");
    workspace.write("long.instance", await write(changedRun({ long: [null, "line\n".repeat(500)] })));
    expect((await printed("report", "long.instance")).stdout).toContain("+line\n… show --files has the rest\n");
  });

  test("trouble no other reader, and none of them lets out the snapshot", async () => {
    await printed("keygen", "key");
    await printed("sign", "--key", "key", "second.instance");
    for (const words of [
      "ls .",
      "group .",
      "verify second.instance",
      "show --json second.instance",
      "view second.instance -o -",
    ])
      expect((await printed(...words.split(" "))).stdout).not.toContain(UNTOUCHED);
    expect(await workspace.run(["grep", UNTOUCHED, "."])).toMatchObject({ code: 1, stdout: "" });
    for (const format of ["har", "otlp"]) {
      const { stdout, stderr } = await printed("export", "--format", format, "second.instance");
      expect(stdout).not.toContain(UNTOUCHED);
      expect(stderr).toContain("the workspace and the changed files of second.instance are left out");
    }
  });
});
