import { afterAll, afterEach, beforeAll, expect, test } from "bun:test";
import { encodeUtf8 } from "../../src/model/bytes.ts";
import { headFor } from "../../src/protocols/redis/head.ts";
import { encodeCommand } from "../../src/wire/redis/values.ts";
import { exchange, output, request, SAMPLE, START, write } from "../format/instances.ts";
import { cleanUp } from "../support/cleanup.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { describeWith } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { openPage, startBrowser } from "../viewer/browser.ts";
import { longRun } from "../viewer/long-run.ts";
import { recordRefunds } from "../viewer/refund-run.ts";

describeWith("chromium")("the viewer's page", () => {
  let browser: Awaited<ReturnType<typeof startBrowser>>;
  let workspace: Workspace;
  let opened: Awaited<ReturnType<typeof openPage>>;

  beforeAll(async () => {
    [browser, workspace] = [await startBrowser(), new Workspace(RUNTIMES[0])];
    await recordRefunds(workspace);
  });
  afterEach(async () => {
    await opened.page.close();
    expect({ requests: opened.requests, errors: opened.errors }).toEqual({ requests: [], errors: [] });
  });
  afterAll(async () => {
    await browser.close();
    await cleanUp();
  });

  async function view(files: string[], fragment = "") {
    succeeded(await workspace.run(["view", ...files, "-o", "page.html"]));
    opened = await openPage(browser, workspace.path("page.html"), fragment);
    return opened.page;
  }
  const viewEvents = async (events, fragment = "") =>
    view([workspace.write("made.instance", await write(events))], fragment);
  const chosen = (page) => page.locator('.row[aria-current="true"] .seq').innerText();
  const shows = (page, text: string) => page.locator(".stage").getByText(text).first().waitFor();

  test("lists a database's routine calls only for a search, and has room for its statuses", async () => {
    const call = (seq: number, command: string, reply: string) => [
      {
        kind: "open",
        time: seq,
        call: seq,
        ...headFor("cache:6379", { command: command.split(" ")[0], database: "0", resp: "2" }),
      },
      ...Object.entries({ request: encodeCommand(command.split(" ")), response: reply }).flatMap(([side, text]) => [
        { kind: "data", time: seq, call: seq, side, bytes: encodeUtf8(text) },
        { kind: "end", time: seq, call: seq, side },
      ]),
    ];
    const page = await viewEvents([START, ...call(1, "PING", "+PONG\r\n"), ...call(2, "INCR n", ":2\r\n")]);
    expect(await page.locator("a.row .status").allInnerTexts()).toEqual(["(integer) 2"]);
    expect(await page.locator("a.row .status").evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);
    expect(await page.locator(".waterfall h2").innerText()).toMatch(/1, and 1 routine/i);
    await page.locator("input").fill("pong");
    await page.locator("a.row", { hasText: "PING" }).waitFor();
  });

  test("tells each turn once, with totals, a chart, and odd spots that link to their calls", async () => {
    const page = await view(["bad.instance"]);
    expect(await page.locator("a.row").count()).toBe(15);
    expect(await page.locator(".pane").getByText("cracked lid").count()).toBe(1);
    expect(await page.locator(".masthead").innerText()).toMatch(/≈ \$0\.\d+\s+estimated cost/);
    await page.locator(".spot", { hasText: "issue_refund" }).locator("a").first().click();
    await page.locator('.step.selected[data-call="11"]').waitFor();
    await page.locator(".chart svg").click({ position: { x: 100, y: 30 } });
    expect(await chosen(page)).toBe("3");
  });

  test("words a duration as the CLI does, and has room for it", async () => {
    const [asked, ...rest] = exchange(1, encodeUtf8("a"), encodeUtf8("b"));
    const page = await viewEvents([
      START,
      { ...asked, time: 0 },
      ...rest.map((event) => ({ ...event, time: 690_000 })),
    ]);
    expect(succeeded(await workspace.run(["show", "made.instance"])).stdout).toContain("took 11 min 30 s");
    const took = page.locator("a.row .took");
    expect(await took.innerText()).toBe("11 min 30 s");
    expect(await took.evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);
  });

  test("shows a command's output in the conversation, and has room for its ending", async () => {
    const source = 'require("child_process").spawnSync("sh", ["-c", "echo $((6 * 7)) failed >&2; exit 128"])';
    succeeded(await workspace.record([NODE, "-e", source], { flags: ["--tool", "sh"], file: "command.instance" }));
    const page = await view(["command.instance"]);
    await shows(page, "42 failed");
    const status = page.locator("a.row .status");
    expect(await status.evaluate((cell) => [cell.textContent, cell.scrollWidth - cell.clientWidth])).toEqual([
      "exit 128",
      0,
    ]);
  });

  test("a link opens its call and tab, where JSON folds and keeps its digits", async () => {
    const page = await view(["bad.instance"], "#call=2&tab=response");
    expect(await page.locator(".json").innerText()).toContain("id: 9007199254740993");
    await page.locator(".json summary").click();
    expect(await page.locator(".json").innerText()).not.toContain("A-7731");
    await page.locator("a.row").nth(14).click();
    await page.getByRole("link", { name: "context" }).click();
    await shows(page, "cracked lid");
    await page.getByRole("link", { name: "chunks" }).click();
    await page.getByText('"refunded "', { exact: true }).click();
    await shows(page, '"content":"refunded "');
    await page.goBack();
    await shows(page, "All that the model saw");
  });

  test("keys move through calls, odd spots and tabs, and switch the theme", async () => {
    const page = await view(["bad.instance"]);
    const visited = [];
    for (const key of ["j", "ArrowDown", "k", "n", "G", "p", "g"]) {
      await page.keyboard.press(key);
      visited.push(Number(await chosen(page)));
    }
    expect(visited).toEqual([2, 3, 2, 9, 15, 12, 1]);
    await page.keyboard.press("l");
    expect(page.url()).toEndWith("#call=1&tab=request");
    await page.keyboard.press("t");
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(20, 21, 24)");
  });

  test("search finds where a text is new, marks it, and clears", async () => {
    const page = await view(["bad.instance"]);
    await page.keyboard.press("/");
    await page.keyboard.type("GOOSENECK kettle");
    expect(await page.locator("a.row .seq").allInnerTexts()).toEqual(["4", "5"]);
    expect(await page.evaluate(() => CSS.highlights.get("match").size)).toBe(1);
    await page.keyboard.type("(");
    await shows(page, "No call matches.");
    await page.keyboard.press("Escape");
    expect(await page.locator("a.row").count()).toBe(15);
  });

  test("two runs open where they part, and link into each run", async () => {
    const page = await view(["good.instance", "bad.instance"]);
    const parting = page.locator(".diff-row.selected");
    expect(await parting.innerText()).toContain("The runs part here");
    expect(await parting.innerText()).toMatch(/504.*no answer from the bank/s);
    await page.keyboard.press("n");
    // A row gets its content a moment after it has opened.
    await parting.getByText("The refund timed out").first().waitFor();
    await page.keyboard.press("n");
    await parting.locator("mark.added").first().waitFor();
    expect((await parting.locator("mark.added").allInnerTexts()).join()).toContain("no answer from the bank");
    for (const key of "pp") await page.keyboard.press(key);
    await parting.locator("a.seq").last().click();
    await page.locator('.step.selected[data-call="10"] .failed').waitFor();
    expect(page.url()).toEndWith("#run=b&call=10");
  });

  test("markup from a run stays text everywhere, and the page can send nothing", async () => {
    const { origin, connections } = await startUpstream();
    const markup = `</script><!--<script>window.ran=1</script><img src=${origin}/i onerror=window.ran=1>`;
    const [bytes, said] = [encodeUtf8(markup), { role: "assistant", content: markup }];
    const json = (value) => encodeUtf8(JSON.stringify(value));
    const chat = json({ model: markup, messages: [{ ...said, role: "user" }], [markup]: 1 });
    const page = await viewEvents([
      { ...START, command: [markup] },
      ...exchange(1, chat, json({ choices: [{ message: said }] })),
      ...exchange(2, bytes, bytes),
      { ...request(3), url: `${origin}/${markup}`, headers: [["X", markup]] },
      { kind: "response", time: 4, call: 3, status: 101, reason: "", version: "1.1", headers: [] },
      { kind: "message", time: 5, call: 3, side: "response", type: "text", bytes },
      output(bytes),
    ]);
    const places = ["call=1", "call=1&tab=request", "call=2&tab=response", "call=3&tab=request", "call=3&tab=messages"];
    for (const place of [...places, "view=output"]) {
      await page.goto(`${page.url().split("#")[0]}#${place}`);
      await page.reload();
      expect(await page.locator(".pane, .output").innerText()).toContain(markup);
      expect(await page.evaluate(() => [document.scripts.length, document.images.length, "ran" in window])).toEqual([
        2,
        0,
        false,
      ]);
    }
    expect(opened.errors).toEqual([]);
    expect(await page.evaluate((url) => fetch(url).then(String, () => "refused"), origin)).toBe("refused");
    expect(opened.errors.splice(0).join()).toContain("Content Security Policy");
    expect(connections).toHaveLength(0);
  });

  test("characters that hide or reorder text are spelled out, and a URL is never a link", async () => {
    const content = "invoice\u202efdp.exe \x1b[2J\u{e0041} שלום 👩‍💻";
    const json = (value) => encodeUtf8(JSON.stringify(value));
    const page = await viewEvents([
      START,
      ...exchange(
        1,
        json({ model: "m", messages: [{ role: "user", content }] }),
        json({ choices: [{ message: { content: `${"long ".repeat(500)}\u202e` } }] }),
      ),
      { ...request(2), url: "javascript:window.ran=1" },
      output(Uint8Array.of(...encodeUtf8("\x1b[32mgreen\x1b[0m 10%\r100% of the work is done\r\n"), 0xff)),
    ]);
    await page.getByRole("button", { name: "Show all" }).click();
    const text = await page.locator("body").innerText();
    expect(text).toContain("invoice\\u202efdp.exe \\u001b[2J\\u{e0041} שלום 👩‍💻");
    expect(text).toContain("long \\u202e");
    expect(await page.locator('a:not([href^="#"])').count()).toBe(0);
    await page.getByRole("link", { name: "output" }).click();
    expect(await page.locator(".output pre").first().innerText()).toBe("100% of the work is done\n\ufffd");
  });

  test("a result names its tool, and the tools show their parameters", async () => {
    const page = await view(["bad.instance"]);
    expect(await page.locator('[data-call="3"] .by-tool .box').innerText()).toStartWith("find_customer");
    await page.locator(".by-tools summary").click();
    await page.getByText("parameters").first().click();
    await shows(page, '"object"');
  });

  test("on a phone nothing sticks out, and the overview stays in sight", async () => {
    const page = await view(["good.instance", "bad.instance"]);
    await page.setViewportSize({ width: 375, height: 700 });
    for (const place of ["view=diff", "run=b&call=11", "run=b&call=15&tab=chunks", "view=output"]) {
      await page.goto(`${page.url().split("#")[0]}#${place}`);
      await page.reload();
      expect(await page.evaluate(() => [document.documentElement.scrollWidth, scrollY]), place).toEqual([375, 0]);
    }
  });

  test("shows binary, failed and unfinished calls for what they are", async () => {
    const page = await viewEvents(SAMPLE, "#call=1&tab=response");
    await shows(page, "01 00 00");
    await page.keyboard.press("h");
    await page.keyboard.press("h");
    for (const text of ["reset by peer", "the recording stops in this call", "db.test:5432"]) await shows(page, text);
  });

  test("a long run builds only what is near, and more on scrolling", async () => {
    const page = await viewEvents(longRun(400, { window: 21 }), "#call=300");
    expect(await chosen(page)).toBe("300");
    expect(await page.locator("a.row, .step").count()).toBeLessThan(150);
    await page.locator(".conversation").evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    await page.locator('[data-call="330"]').waitFor();
  });
});
