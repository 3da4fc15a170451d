// What the page shows of one run.

import { expect, test } from "bun:test";
import { encodeUtf8 } from "../../src/model/bytes.ts";
import { headFor } from "../../src/protocols/redis/head.ts";
import { encodeCommand } from "../../src/wire/redis/values.ts";
import { exchange, output, prose, read, request, SAMPLE, START } from "../format/instances.ts";
import { chat, eventsOfCalls, says, user } from "../inspect/runs.ts";
import { message, response } from "../llm/runs.ts";
import { NODE } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { succeeded } from "../support/workspace.ts";
import { longRun } from "../viewer/long-run.ts";
import { PHONE, type Tab } from "./browser.ts";
import { REPORT } from "./crashed-run.ts";

const json = (value) => encodeUtf8(JSON.stringify(value));
/** A cell's text, and how many pixels of it are cut off. */
const fitOf = ({ page }: Tab, selector: string) =>
  page.$eval(selector, (cell) => [cell.textContent, cell.scrollWidth - cell.clientWidth]);

export function contentTests(viewer) {
  test("a crashed run leads with its exception, and opens at the last call before it", async () => {
    const tab = await viewer.open("crashed");
    expect(await tab.sees(".failure", "KeyError: 'rainfall'")).toBe(true);
    expect(await tab.text(".failure code")).toStartWith("at total (crashing-agent.py)");
    expect(await tab.chosen()).toBe(60);
    expect(await tab.texts(".failure .chip strong")).toEqual(
      [58, 59, 60].map((seq) => expect.stringMatching(`^${seq} GET`)),
    );
    await tab.click(".failure .chip", "58 GET");
    expect(await tab.sees(".step.selected", "readings/58")).toBe(true);
    await viewer.open("crashed", "", PHONE);
    expect(await tab.sees(".failure", "KeyError")).toBe(true);
    await viewer.open("bad");
    expect(await tab.count(".failure")).toBe(0);
  });

  test("the output opens at its end after 2.6 MB of log, and still has its start", async () => {
    const tab = await viewer.open("crashed");
    await tab.click(".failure a", "End of the output");
    expect(await tab.text(".output h2")).toContain("2.7 MB");
    for (const text of ["Traceback", "KeyError: 'rainfall'"]) expect(await tab.sees(".output pre", text)).toBe(true);
    await tab.search("line 00000");
    expect(await tab.match()).toMatchObject({ text: "line 00000", isSeen: true });
  });

  test("prompts that quote one long document each have their own text", async () => {
    const document = prose(1, 30_000);
    const calls = [1, 2, 3].map((number) =>
      chat(
        [
          { role: "system", content: `Rule ${number}. ${document}` },
          user(`Question ${number}? ${document} End ${number}.`),
        ],
        says("So."),
      ),
    );
    const tab = await viewer.openEvents("questions", [START, ...eventsOfCalls(calls)], "#call=3");
    for (const text of ["Question 3?", "Rule 3."]) expect(await tab.text(".step.selected")).toContain(text);
    await tab.search("End 3.");
    expect(await tab.match()).toMatchObject({ text: "End 3.", isSeen: true });
  });

  test("Copy gives the exact text of a body that is clipped and has hidden characters", async () => {
    const tab = await viewer.open("crashed", "#call=3&tab=response");
    expect(await tab.text(".pane")).toMatch(/Rain\\u200bfall.*Show all 2,400,0\d\d characters/s);
    await tab.click(".pane button", "Copy");
    await tab.find(".pane button", "Copied");
    expect(Bun.hash(await tab.pasted())).toBe(Bun.hash(REPORT));
    await viewer.open("crashed", "#call=2&tab=request");
    await tab.click(".pane button", "Copy");
    await tab.find(".pane button", "Copied");
    expect(await tab.pasted()).toBe('{"near": "Z\\u00fcrich"}');
  });

  test("a cheap turn has the figures that show prints, and counts of one are singular", async () => {
    const shown = succeeded(await viewer.workspace.run(["show", "crashed.instance"])).stdout;
    const [, cost] = /estimated (\$0\.0000\d\d)\b/.exec(shown);
    const tab = await viewer.open("crashed", "#call=1");
    expect((await tab.text(".step.selected .facts")).replaceAll("\u00a0", " ")).toContain(`41 in · 4 out · ≈ ${cost} `);
    expect((await tab.texts(".figure")).slice(1).map((text) => text.replace("\n", " "))).toEqual([
      "1 turn",
      "41 tokens in",
      "4 tokens out",
      `≈ ${cost} estimated cost`,
    ]);
  });

  test("the chunks of a recorded stream have their times to the millisecond, and their gaps", async () => {
    const [call] = (await read(viewer.workspace.read("crashed.instance"))).calls;
    const times = call.events.flatMap(({ kind, side, time }) =>
      kind === "data" && side === "response" ? [time - call.request.time] : [],
    );
    const tab = await viewer.open("crashed", "#call=1&tab=chunks");
    const [ats, gaps] = [await tab.texts(".timed .at"), await tab.texts(".timed .gap")];
    expect(ats).toHaveLength(6);
    for (const [at, time] of times.entries()) {
      expect(Math.abs(Number.parseFloat(ats[at]) * 1000 - time)).toBeLessThan(1);
      const [, gap, unit] = /^\+([\d.]+) (m?s)$/.exec(gaps[at]);
      const [shown, precision] = unit === "s" ? [gap * 1000, 51] : [Number(gap), 1];
      expect(Math.abs(shown - (time - (times[at - 1] ?? 0)))).toBeLessThan(precision);
    }
    await tab.click(".timed .gist", '"drizzle."');
    await tab.find(".timed pre", '"content":"drizzle."');
  });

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
    const tab = await viewer.openEvents("redis", [
      START,
      ...call(1, "PING", "+PONG\r\n"),
      ...call(2, "INCR n", ":2\r\n"),
    ]);
    expect(await fitOf(tab, "a.row .status")).toEqual(["(integer) 2", 0]);
    expect(await tab.text(".waterfall h2")).toMatch(/1, and 1 routine/i);
    await tab.search("pong");
    expect(await tab.text("a.row")).toContain("PING");
  });

  test("tells each turn once, with totals, a chart, and odd spots that link to their calls", async () => {
    const tab = await viewer.open("bad");
    expect(await tab.count("a.row")).toBe(15);
    expect((await tab.text(".pane")).split("cracked lid")).toHaveLength(2);
    expect(await tab.text(".masthead")).toMatch(/≈ \$0\.\d+\s+estimated cost/);
    await tab.click(".spot a", "issue_refund");
    expect(await tab.count('.step.selected[data-call="11"]')).toBe(1);
    await (await tab.find(".chart svg")).click({ offset: { x: 100, y: 30 } });
    expect(await tab.chosen()).toBe(3);
  });

  test("words a duration as the CLI does, and has room for it", async () => {
    const [asked, ...rest] = exchange(1, encodeUtf8("a"), encodeUtf8("b"));
    const late = rest.map((event) => ({ ...event, time: 690_000 }));
    const tab = await viewer.openEvents("slow", [START, { ...asked, time: 0 }, ...late]);
    expect(succeeded(await viewer.workspace.run(["show", "slow.instance"])).stdout).toContain("took 11 min 30 s");
    expect(await fitOf(tab, "a.row .took")).toEqual(["11 min 30 s", 0]);
  });

  test("shows a command's output in the conversation, and has room for its ending", async () => {
    const source = 'require("child_process").spawnSync("sh", ["-c", "echo $((6 * 7)) failed >&2; exit 128"])';
    succeeded(await viewer.workspace.record([NODE, "-e", source], { flags: ["--tool", "sh"], file: "sh.instance" }));
    const tab = await viewer.open("sh");
    expect(await tab.text(".pane")).toContain("42 failed");
    expect(await fitOf(tab, "a.row .status")).toEqual(["exit 128", 0]);
  });

  test("JSON folds and keeps its digits, a result names its tool, and tools show their parameters", async () => {
    const tab = await viewer.open("bad", "#call=2&tab=response");
    expect(await tab.text(".json")).toContain("id: 9007199254740993");
    await tab.click(".json summary");
    expect(await tab.text(".json")).not.toContain("A-7731");
    await tab.press("g", "h", "h");
    expect(await tab.text('[data-call="3"] .by-tool .box')).toStartWith("find_customer");
    await tab.click(".by-tools summary");
    await tab.click(".by-tools summary", "parameters");
    await tab.find(".by-tools .json", '"object"');
  });

  test("each turn of a WebSocket has its own figures, context and bar, and is searched", async () => {
    const ask = (text, previous_response_id?) => ({
      type: "response.create",
      model: "gpt-5",
      input: [{ role: "user", content: text }],
      previous_response_id,
    });
    const answer = (id, text) => ({ type: "response.completed", response: response(id, [message(text)]) });
    const talk = [ask("Name a fruit"), answer("r1", "Quince"), ask("And a bird", "r1"), answer("r2", "Wren")];
    const tab = await viewer.openEvents("socket", [
      { ...START, command: [] },
      { ...request(1), method: "GET", url: "https://api.openai.com/v1/responses" },
      { kind: "response", time: 2, call: 1, status: 101, reason: "", version: "1.1", headers: [] },
      ...talk.map((said, at) => {
        const side = at % 2 ? "response" : "request";
        return { kind: "message", time: 10 + at * at, call: 1, side, type: "text", bytes: json(said) };
      }),
    ]);
    expect(await tab.texts(".turn")).toEqual([
      expect.stringMatching(/^turn 1\s+2,000\sin.*\s1\sms\s.*Name a fruit.*Quince$/s),
      expect.stringMatching(/^turn 2\s+2,000\sin.*\s5\sms\s+user\s+And a bird.*Wren$/s),
    ]);
    await tab.click(".turn p", "Wren");
    await tab.click("a.tab", "context");
    expect([await tab.address(), await tab.text(".chart .facts")]).toEqual([
      "#call=1&turn=2&tab=context",
      "call 1, turn 2: 2,000",
    ]);
    expect(await tab.text(".pane")).toMatch(/And a bird.*Wren/s);
    await tab.click(".pane .chip", "1");
    await tab.search("wren");
    expect(await tab.match()).toMatchObject({ text: "Wren", isSeen: true });
  });

  test("markup from a run stays text everywhere, and the page can send nothing", async () => {
    const { origin, connections } = await startUpstream();
    const markup = `</script><!--<script>window.ran=1</script><img src=${origin}/i onerror=window.ran=1>`;
    const [bytes, said] = [encodeUtf8(markup), { role: "assistant", content: markup }];
    const chat = json({ model: markup, messages: [{ ...said, role: "user" }], [markup]: 1 });
    const tab = await viewer.openEvents("markup", [
      { ...START, command: [markup] },
      ...exchange(1, chat, json({ choices: [{ message: said }] })),
      ...exchange(2, bytes, bytes),
      { ...request(3), url: `${origin}/${markup}`, headers: [["X", markup]] },
      { kind: "response", time: 4, call: 3, status: 101, reason: "", version: "1.1", headers: [] },
      { kind: "message", time: 5, call: 3, side: "response", type: "text", bytes },
      output(bytes),
      { ...output(encodeUtf8(`\nError: ${markup}\n    at main (agent.js:1:1)\n`)), stream: "stderr" },
    ]);
    expect(await tab.text(".failure")).toContain(markup);
    const places = ["call=1", "call=1&tab=request", "call=2&tab=response", "call=3&tab=request", "call=3&tab=messages"];
    for (const place of [...places, "view=output", `q=${encodeURIComponent(markup)}`]) {
      await viewer.open("markup", `#${place}`);
      expect(await tab.text(".pane"), place).toContain(markup);
      const made = await tab.page.evaluate(() => [document.scripts.length, document.images.length, "ran" in window]);
      expect(made).toEqual([2, 0, false]);
    }
    expect(tab.errors).toEqual([]);
    // In a tab of its own, since the refusal is logged at no certain time.
    const other = await tab.page.browser().newPage();
    await other.goto(tab.page.url());
    expect(await other.evaluate((url) => fetch(url).then(String, () => "refused"), origin)).toBe("refused");
    await other.close();
    await tab.page.bringToFront();
    expect(connections).toHaveLength(0);
  });

  test("characters that hide or reorder text are spelled out, and a URL is never a link", async () => {
    const content = "invoice\u202efdp.exe \x1b[2J\u{e0041} שלום 👩‍💻";
    const events = [
      START,
      ...exchange(
        1,
        json({ model: "m", messages: [{ role: "user", content }] }),
        json({ choices: [{ message: { content: `${"long ".repeat(500)}\u202e` } }] }),
      ),
      { ...request(2), url: "javascript:window.ran=1" },
      output(Uint8Array.of(...encodeUtf8("\x1b[32mgreen\x1b[0m 10%\r100% of the work is done\r\n"), 0xff)),
    ];
    const tab = await viewer.openEvents("hidden", events, "#call=1");
    await tab.click("button", "Show all");
    const text = await tab.text("body");
    expect(text).toContain("invoice\\u202efdp.exe \\u001b[2J\\u{e0041} שלום 👩‍💻");
    expect(text).toContain("long \\u202e");
    expect(await tab.count('a:not([href^="#"])')).toBe(0);
    await tab.click("a.tab", "output");
    expect(await tab.text(".output pre")).toBe("100% of the work is done\n\ufffd");
  });

  test("shows binary, failed and unfinished calls for what they are", async () => {
    const tab = await viewer.openEvents("sample", SAMPLE, "#call=1&tab=response");
    expect(await tab.text(".pane")).toContain("01 00 00");
    await tab.press("h", "h");
    for (const text of ["reset by peer", "the recording stops in this call", "db.test:5432"])
      expect(await tab.text(".stage")).toContain(text);
  });

  test("a long run builds only what is near, and more on scrolling", async () => {
    const tab = await viewer.openEvents("many", longRun(400, { window: 21 }), "#call=300");
    expect(await tab.chosen()).toBe(300);
    expect(await tab.count("a.row, .step")).toBeLessThan(150);
    await tab.page.$eval(".pane", (pane) => pane.scrollTo(0, pane.scrollHeight));
    await tab.find('[data-call="330"]');
  });
}
