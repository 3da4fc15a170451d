import { afterAll, beforeAll, expect, test } from "bun:test";
import { openInstance, show, showJson } from "../../mod.ts";
import { SAMPLE, write } from "../format/instances.ts";
import { type Changes, changedRun, UNTOUCHED } from "../inspect/changed-runs.ts";
import { cleanUp } from "../support/cleanup.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { describeWith, testWith } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { inTerminal } from "../support/wrappers.ts";
import { openPage, startBrowser } from "../viewer/browser.ts";

const HOSTILE = "\x1b[2J<img src=x onerror=alert(1)>\u202e```\n";
const FIRST: Changes = {
  "src/sum.js": ["one\ntwo\n", "one\nthree\n"],
  "<b>\x1b[1m.md": [null, HOSTILE],
  "logo.png": [Uint8Array.of(0, 1), Uint8Array.of(0, 1, 2)],
  id_ed25519: [null, { omitted: "private" }],
  gone: ["old\n", null],
};
const SECOND: Changes = {
  ...FIRST,
  "src/sum.js": ["one\ntwo\n", "one\nfour\n"],
  "run.sh": ["ls\n", { content: "ls\n", mode: "100755" }],
};

async function withRuns(workspace: Workspace) {
  const runs = {
    first: changedRun(FIRST),
    elsewhere: changedRun(FIRST, { path: "/other" }),
    second: changedRun(SECOND),
    unchanged: changedRun({}),
    unknown: changedRun(),
    plain: SAMPLE,
  };
  for (const [name, events] of Object.entries(runs)) workspace.write(`${name}.instance`, await write(events));
  return workspace;
}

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

describeWith("chromium")("the viewer's page of changed files", () => {
  let browser: Awaited<ReturnType<typeof startBrowser>>;
  let workspace: Workspace;
  beforeAll(async () => {
    [browser, workspace] = [await startBrowser(), await withRuns(new Workspace(RUNTIMES[0]))];
  });
  afterAll(async () => {
    await browser.close();
    await cleanUp();
  });

  async function viewing(files: string[], fragment: string, check) {
    succeeded(await workspace.run(["view", ...files, "-o", "page.html"]));
    const { page, requests, errors } = await openPage(browser, workspace.path("page.html"), fragment);
    await check(page);
    await page.close();
    expect({ requests, errors }).toEqual({ requests: [], errors: [] });
  }

  test("shows each file's hunks as text, and searches them", () =>
    viewing(["first.instance"], "", async (page) => {
      await page.locator("a.tab", { hasText: "files" }).click();
      expect(await page.locator(".files .verdict").innerText()).toBe("Changed 5 files (+2 −2) in /app");
      expect(await page.locator(".hunks .added").allInnerTexts()).toEqual([
        "+\\u001b[2J<img src=x onerror=alert(1)>\\u202e```",
        "+three",
      ]);
      expect(await page.locator(".files :is(img, b)").count()).toBe(0);
      expect(await page.locator(".files").innerText()).toMatch(
        /not kept, since it is a private.*binary, 2 to 3 bytes/s,
      );
      await page.getByLabel("Search").fill("THREE");
      expect(await page.locator(".file code").allInnerTexts()).toEqual(["src/sum.js"]);
    }));

  test("compares what two runs left", () =>
    viewing(["first.instance", "second.instance"], "", async (page) => {
      expect(await page.locator(".verdict").first().innerText()).toContain("The calls are the same · 2 files differ");
      expect(await page.locator(".hunks :is(.added, .removed)").allInnerTexts()).toEqual(["-three", "+four"]);
      await page.locator("a.tab", { hasText: "files B" }).click();
      expect(await page.locator(".files .verdict").innerText()).toContain("Changed 6 files");
    }));

  test("says what it leaves out or doesn't know, and has no such tab without a workspace", async () => {
    workspace.write("long.instance", await write(changedRun({ long: [null, "line\n".repeat(6000)] })));
    await viewing(["long.instance"], "#view=files", async (page) =>
      expect(await page.locator(".remark").innerText()).toBe("This page leaves out 1,001 more lines."),
    );
    await viewing(["plain.instance", "unknown.instance"], "#view=files&run=b", async (page) => {
      expect(await page.locator(".files").innerText()).toContain("What the run changed is unknown");
      expect(await page.locator("a.tab", { hasText: "files" }).count()).toBe(1);
    });
  });
});
