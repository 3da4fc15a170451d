import { expect, test } from "bun:test";
import { encodeUtf8 } from "../../src/model/bytes.ts";
import { exchange, START } from "../format/instances.ts";
import { PHONE } from "./browser.ts";

export function searchTests(viewer) {
  test("a search finds where a text is new, its address opens the same, and Esc stays there", async () => {
    const tab = await viewer.open("bad");
    await tab.search("GOOSENECK kettle");
    expect(await tab.texts("a.row .seq")).toEqual(["4", "5"]);
    await tab.press("Enter");
    expect(await tab.address()).toBe("#call=5&q=GOOSENECK+kettle");
    await viewer.open("bad", await tab.address());
    expect(await tab.page.$eval("input", ({ value }) => value)).toBe("GOOSENECK kettle");
    expect([await tab.chosen(), await tab.match()]).toMatchObject([5, { text: "Gooseneck kettle", isSeen: true }]);
    await tab.press("Escape");
    expect([await tab.address(), await tab.chosen(), await tab.count("a.row")]).toEqual(["#call=5", 5, 15]);
    expect(await tab.match()).toBeUndefined();
  });

  test("a search that finds nothing says so, and Back leads to where it began", async () => {
    const tab = await viewer.open("bad", "#call=7");
    await tab.search("Gooseneck (");
    expect([await tab.text("[role=status]"), await tab.text(".waterfall .empty")]).toEqual([
      "No match",
      "No call matches.",
    ]);
    await tab.back();
    expect([await tab.chosen(), await tab.page.$eval("input", ({ value }) => value)]).toEqual([7, ""]);
  });

  test("Zürich is found where it is escaped, and each match is unfolded in turn", async () => {
    const tab = await viewer.open("crashed");
    await tab.search("Zürich");
    const seen = [];
    for (const key of ["Enter", "Enter", "Enter", "Shift+Enter", "Escape"]) {
      const { text, after, isSeen } = await tab.match();
      seen.push([text + after, isSeen, await tab.text("[role=status]")]);
      await tab.press(key);
    }
    expect(seen).toEqual([
      ['Zürich"', true, "1 of 1 here · 1 other place"],
      ['Zürich Nord"', true, "1 of 2 here · 1 other place"],
      ['ZÜRICH Süd"', true, "2 of 2 here · 1 other place"],
      ['Zürich"', true, "1 of 1 here · 1 other place"],
      ['ZÜRICH Süd"', true, "2 of 2 here · 1 other place"],
    ]);
    expect(await tab.sees(".leaf", "ZÜRICH Süd")).toBe(true);
  });

  test.each([
    ["a tool's schema", "fahrenheit", "#call=1&"],
    ["a reply that was streamed in pieces", "may well drizzle", "#call=1&"],
    ["a turn's settings", "stream", "#call=1&tab=request&"],
    ["a header's name and value", "Content-Length: 23", "#call=2&tab=request&"],
    ["JSON as it was written", '"near": "Z\\u00fc', "#call=2&tab=request&"],
    ["the end of a long body", "the end", "#call=3&tab=response&"],
  ])("a search marks and shows %s", async (_, query, place) => {
    const tab = await viewer.open("crashed", `#q=${encodeURIComponent(query)}`);
    const { text, isSeen } = await tab.match();
    expect([text.replace(/\W/g, ""), isSeen]).toEqual([query.replace(/\W/g, ""), true]);
    await tab.click("button", "↓");
    await tab.click("button", "↑");
    expect(await tab.address()).toStartWith(place);
  });

  test("a word deep in the output is found from the calls, with its next matches", async () => {
    const tab = await viewer.open("crashed");
    await tab.search("checkpoint");
    await tab.press("ArrowDown");
    for (const number of [1, 2, 3]) {
      expect(await tab.text("[role=status]")).toBe(`${number} of 3 here`);
      expect(await tab.match()).toMatchObject({ text: "checkpoint", isSeen: true });
      expect(await tab.sees(".output pre", `line ${String(number * 30_000 - 29_900).padStart(5, "0")}`)).toBe(true);
      await tab.press("n");
    }
  });

  test("a search of a huge or deeply nested body builds only what holds a match", async () => {
    const rows = Array.from({ length: 20_000 }, (_, at) => ({ at, place: { city: at === 19_000 ? "Chur" : "Bern" } }));
    const deep = `${"[".repeat(5000)}"Thun"${"]".repeat(5000)}`;
    const events = [START, ...exchange(1, encodeUtf8(deep), encodeUtf8(JSON.stringify(rows)))];
    const tab = await viewer.openEvents("huge", events, "#call=1&tab=response");
    await tab.page.evaluate(() => {
      const create = document.createElement.bind(document);
      window.built = 0;
      document.createElement = (tag) => ++window.built && create(tag);
      location.hash = "q=Chur";
    });
    await tab.find(".leaf", "Chur");
    expect(await tab.match()).toMatchObject({ text: "Chur", isSeen: true });
    expect(await tab.page.evaluate(() => window.built)).toBeLessThan(5000);
    await viewer.open("huge", "#q=Thun");
    expect(await tab.match()).toMatchObject({ text: "Thun", isSeen: true });
  });

  test("on a phone the match and the search box are both in sight", async () => {
    const tab = await viewer.open("crashed", "", PHONE);
    await tab.search("fahrenheit");
    expect(await tab.match()).toMatchObject({ isSeen: true });
    expect(await tab.sees("[role=status]")).toBe(true);
  });
}
