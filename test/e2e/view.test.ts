import { expect, test } from "bun:test";
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { output, SAMPLE, START, write } from "../format/instances.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("view", (runtime) => {
  async function withSample() {
    const workspace = new Workspace(runtime);
    workspace.write(FILE, await write(SAMPLE));
    return workspace;
  }

  test("-o writes a private page, and keeps a file that had its name", async () => {
    const workspace = await withSample();
    workspace.write("run.html", "earlier");
    const { stdout, stderr } = succeeded(await workspace.run(["view", FILE, "-o", "run.html"]));
    expect(stdout).toBe("run.html\n");
    expect(stderr).toContain("run.1.html");
    expect(String(workspace.read("run.1.html"))).toBe("earlier");
    expect(statSync(workspace.path("run.html")).mode & 0o777).toBe(0o600);
    expect(String(workspace.read("run.html"))).toContain("default-src 'none'; script-src 'sha256-");
  });

  test("without -o, the browser is given a private temporary file", async () => {
    const workspace = await withSample();
    const BROWSER = workspace.write("browser", '#!/bin/sh\nprintf %s "$1" > opened\n');
    chmodSync(BROWSER, 0o755);
    const { stdout, stderr } = succeeded(await workspace.run(["view", FILE], { env: { BROWSER } }));
    const path = stdout.trim();
    expect(stderr).toBe("");
    expect(String(workspace.read("opened"))).toBe(pathToFileURL(path).href);
    expect([path, dirname(path)].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  test("says where the page is when no browser starts", async () => {
    const workspace = await withSample();
    for (const BROWSER of [workspace.path("missing"), "false"]) {
      const { stdout, stderr } = succeeded(await workspace.run(["view", FILE], { env: { BROWSER } }));
      expect(stderr).toContain("no browser could be started");
      expect(readFileSync(stdout.trim(), "utf8")).toStartWith("<!doctype html>");
    }
  });

  test("-o - writes the page to stdout, and -o never takes the run's own name", async () => {
    const workspace = await withSample();
    expect(succeeded(await workspace.run(["view", FILE, "-o", "-"])).stdout).toStartWith("<!doctype html>");
    const before = workspace.read();
    const { code, stderr } = await workspace.run(["view", FILE, "-o", `./${FILE}`]);
    expect([code, workspace.read()]).toEqual([2, before]);
    expect(stderr).toContain("is the run itself");
  });

  test("two runs of one name are told apart by their folders, and kept credentials get a warning", async () => {
    const workspace = await withSample();
    workspace.write(`tmp/${FILE}`, await write([{ ...START, keptSecrets: true }]));
    const { stdout, stderr } = succeeded(await workspace.run(["view", FILE, `tmp/${FILE}`, "-o", "-"]));
    expect(stdout).toContain(`"name":"tmp/${FILE}"`);
    expect(stderr).toBe(`codeinstances: warning: tmp/${FILE} keeps its credentials, and so does the page\n`);
  });

  test("only a run without a seal is called unfinished, not one without a program", async () => {
    const workspace = new Workspace(runtime);
    const sealed = await write([START, output(Buffer.from("hello"))]);
    const endings = [];
    for (const bytes of [sealed, sealed.subarray(0, -10)]) {
      const { stdout } = succeeded(await workspace.run(["view", workspace.write(FILE, bytes), "-o", "-"]));
      endings.push(/"ending":"(\w+)"/.exec(stdout)[1]);
    }
    expect(endings).toEqual(["complete", "unfinished"]);
  });

  test("a foreign file gets one line, and no page", async () => {
    const workspace = await withSample();
    workspace.write("notes.txt", "not a run at all");
    const { code, stderr } = await workspace.run(["view", FILE, "notes.txt", "-o", "run.html"]);
    expect(code).toBe(2);
    expect(stderr).toMatch(/^codeinstances: .*notes\.txt.*\n$/);
    expect(existsSync(workspace.path("run.html"))).toBe(false);
  });
});
