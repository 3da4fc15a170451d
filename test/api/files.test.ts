import { expect, test } from "bun:test";
import { cpSync, existsSync } from "node:fs";
import { embed } from "../support/embedding.ts";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { twoRuns } from "./two-runs.ts";

const [GOOD, BAD] = ["runs/good.instance", "runs/bad.instance"];

describeRuntimes("the library's jobs on files", (runtime) => {
  const recorded = lazily(() => twoRuns(runtime));
  async function setUp() {
    const workspace = new Workspace(runtime);
    cpSync((await recorded()).path("runs"), workspace.path("runs"), { recursive: true });
    workspace.write("junk.instance", "These are not the bytes of a recording.\n");
    return workspace;
  }

  test("lists and groups runs, and goes on past a file that it can't read", async () => {
    const found = await embed(await setUp(), async ({ list, group, findInstances }) => {
      const [told, progress] = [[], []];
      const all = await list(undefined, {
        onError: ({ file }) => told.push(file),
        onProgress: ({ done, total }) => progress.push(`${done}/${total}`),
      });
      const names = async (options) => (await list("runs", options)).runs.map(({ file }) => file);
      const between = all.runs[1].startedAt;
      return {
        all: { ...all, errors: all.errors.map(({ file, error }) => [file, error.code]) },
        told,
        progress,
        chosen: [
          await names({ failed: true }),
          await names({ sort: "name", limit: 1 }),
          await names({ reverse: true }),
          await names({ until: between }),
          await names({ since: between.getTime() }),
          await names({ command: "absent" }),
        ],
        grouped: await group(["runs"]),
        files: (await findInstances(["runs/good.instance", "runs"])).files,
      };
    });
    expect(found.all).toMatchObject({
      runs: [
        { file: GOOD, outcome: "exit 0", failed: false, calls: 1, ending: { code: 0, signal: null } },
        { file: BAD, outcome: "exit 1", failed: true, calls: 1 },
      ],
      total: 2,
      errors: [["junk.instance", "foreign"]],
    });
    expect([found.told, found.progress]).toEqual([["junk.instance"], ["0/3", "1/3", "2/3", "3/3"]]);
    expect(found.chosen).toEqual([[BAD], [BAD], [BAD, GOOD], [GOOD], [BAD], []]);
    expect(found.grouped).toMatchObject({
      groups: [{ runs: [BAD], error: "RangeError: the order is lost" }],
      total: 2,
    });
    expect(found.files).toEqual([GOOD, BAD]);
  });

  test("grep yields each run that matches, and never passes over a file in silence", async () => {
    const found = await embed(await setUp(), async ({ grep }) => {
      async function search(...args) {
        const seen = [];
        try {
          for await (const { file, matches } of grep(...args)) seen.push([file, ...matches.map(({ match }) => match)]);
        } catch (error) {
          seen.push(error.code);
        }
        return seen;
      }
      return [
        await search(/CUS_\w+/, "runs", { ignoreCase: true, maxCount: 1 }),
        await search('"state":"p', "runs", { fixedStrings: true }),
        await search("^served", ["junk.instance", "runs/good.instance"]),
        await search("^served", ["junk.instance", "runs/good.instance"], { onError() {} }),
        await search("(", "runs"),
      ];
    });
    expect(found).toEqual([
      [
        [BAD, "cus_Acme"],
        [GOOD, "cus_Acme"],
      ],
      [[GOOD, '"state":"p']],
      [[GOOD, "served"], "foreign"],
      [[GOOD, "served"]],
      ["usage"],
    ]);
  });

  test("show, report, view and export give what their commands print", async () => {
    const workspace = await setUp();
    const found = await embed(workspace, async ({ show, showJson, report, view, exportRun, version }) => {
      const file = "runs/bad.instance";
      return {
        texts: [
          await show(file),
          await show(file, { call: 1 }),
          await report(file),
          (await view(file, { other: "runs/good.instance", output: "page.html" })).html,
          (await exportRun(file, { format: "otlp" })).text,
          `codeinstances ${version().release} (${version().runtime})\n`,
        ],
        json: await showJson(file),
      };
    });
    const printed = async (line) => succeeded(await workspace.run(line.split(" "))).stdout;
    const lines = [
      `show ${BAD}`,
      `show ${BAD} --call 1`,
      `report ${BAD}`,
      `view ${BAD} ${GOOD} -o -`,
      `export ${BAD} --format otlp`,
      "version",
    ];
    expect(found.texts).toEqual(await Promise.all(lines.map(printed)));
    expect(found.texts[2]).toContain("RangeError: the order is lost");
    expect(found.json).toEqual(await workspace.show(BAD));
    expect(String(workspace.read("page.html"))).toBe(found.texts[3]);
  });

  test("redacts, exports and imports a run, and overwrites nothing", async () => {
    const found = await embed(await setUp(), async ({ redact, exportRun, importHar, openInstance }) => {
      const results = [
        await redact("runs/good.instance", { output: "clean.instance", match: [/cus_\w+/] }),
        await exportRun("clean.instance", { output: "clean.har" }),
        await importHar("clean.har", { output: "back.instance", redact: ["paid"] }),
      ];
      const [{ response }] = await openInstance("back.instance");
      const again = [
        redact("runs/good.instance", { output: "clean.instance" }),
        exportRun("clean.instance", { output: "clean.har" }),
        importHar("clean.har", { output: "back.instance" }),
      ].map((promise) => promise.catch(({ message }) => message));
      return { results, again: await Promise.all(again), body: await response.body.json() };
    });
    expect(found.results).toMatchObject([{ replaced: 2 }, { calls: 1 }, { calls: 1, replaced: 1 }]);
    expect(found.body).toEqual({
      state: expect.stringMatching(/^REDACTED/),
      customer: expect.stringMatching(/^REDACTED/),
    });
    expect(found.again).toEqual([
      "clean.instance already exists, and redact never overwrites",
      "clean.har already exists, and export never overwrites",
      "back.instance already exists, and import never overwrites",
    ]);
  });

  test("makes a key, and signs with it once", async () => {
    const found = await embed(await setUp(), async ({ keygen, sign, verify }) => {
      const key = await keygen("key", { name: "ci@example.com" });
      (await import("node:fs")).writeFileSync("allowed", key.allowedSigner);
      const status = async () =>
        (await verify("runs/bad.instance", { trust: "allowed", signer: "ci@example.com" })).status;
      const [first, before] = [await sign("runs/good.instance", { key: "key" }), await status()];
      const second = await sign(["runs", "junk.instance"], { key: "key" });
      return { key, first, second, statuses: [before, await status()] };
    });
    expect(found.first).toMatchObject({
      fingerprint: found.key.fingerprint,
      runs: [{ file: GOOD, added: true }],
      errors: [],
    });
    expect(found.second).toMatchObject({
      runs: [
        { file: BAD, added: true },
        { file: GOOD, added: false },
      ],
      errors: [{ file: "junk.instance" }],
    });
    expect(found.statuses).toEqual(["untrusted", "intact"]);
  });

  test("a mistake is named as the caller wrote it, and an abort stops a job", async () => {
    const workspace = await setUp();
    const messages = await embed(workspace, async (library) => {
      const { list, group, show, view, redact, exportRun, keygen, sign, verify, report } = library;
      const [file, controller] = ["runs/good.instance", new AbortController()];
      await keygen("key");
      const attempts = [
        () => list([]),
        () => sign(undefined, { key: "key" }),
        () => list("absent"),
        () => list("runs", { sort: "size" }),
        () => show(file, { call: 2 }),
        () => view(file, { output: file }),
        () => redact(file, { output: "copy", match: ["("] }),
        () => exportRun(file, { output: "copy" }),
        () => verify(file, { signer: "me" }),
        () => group("runs", { signal: controller.signal, onProgress: () => controller.abort(new Error("enough")) }),
        () => report(file, { signal: controller.signal }),
      ];
      const messages = [];
      for (const attempt of attempts) messages.push(await attempt().catch(({ message }) => message));
      return messages;
    });
    expect(messages).toEqual([
      "paths must be a path, a file: URL, or an array of at least one",
      "paths must be a path, a file: URL, or an array of at least one",
      "can't read absent: no such file or folder",
      'sort must be "when" or "name" or "duration" or "calls" or "tokens" or "cost" or "odd"',
      "there is no call 2: the run has 1 call",
      `output ${GOOD} is the run itself: give the page another name`,
      expect.stringMatching(/^match takes a regular expression: /),
      "export needs format har or format otlp",
      "signer needs a trust file: give the option trust",
      "enough",
      "enough",
    ]);
    expect(existsSync(workspace.path("copy"))).toBe(false);
  });
});
