import { expect, test } from "bun:test";

const SELECTED = ".diff-row.selected";

export function sideBySideTests(viewer) {
  test("two runs open at the first difference that matters, and count only such", async () => {
    const tab = await viewer.open("good bad");
    expect(await tab.text(".verdict")).toMatch(
      /^4 of 15 calls differ · 5 more differ only in ids, times and token counts/,
    );
    expect(await tab.sees(SELECTED, "The runs part here: only B makes this call")).toBe(true);
    expect(await tab.text(SELECTED)).toMatch(/504.*no answer from the bank/s);
    await tab.press("n");
    await tab.find(SELECTED, "The refund timed out");
    await tab.press("n");
    await tab.find(`${SELECTED} mark.added`, "no answer from the bank");
    expect(await tab.text(".pane")).not.toContain("chatcmpl");
  });

  test("runs that differ only in ids and times say so, and show those when asked", async () => {
    const tab = await viewer.open("good again");
    expect(await tab.text(".verdict")).toStartWith("The calls are the same apart from ids, times and token counts");
    expect(await tab.count(".diff details, .banner")).toBe(0);
    await tab.click(".verdict a", "Show ids and times");
    await tab.page.reload();
    expect(await tab.count(".diff-row details")).toBe(7);
    await tab.find(`${SELECTED} .change`, "chatcmpl");
  });

  test("a call that is clicked in the diff is the one that opens, whatever was searched for", async () => {
    const tab = await viewer.open("good bad", "#run=b&call=1");
    await tab.search("Gooseneck");
    await tab.click("a.tab", "diff");
    await tab.click(`${SELECTED} .pair > :last-child a.seq`);
    expect(await tab.texts('.toolbar .tab[aria-current="true"]')).toEqual(["Calls B"]);
    expect([await tab.chosen(), await tab.count("a.row")]).toEqual([10, 15]);
    expect(await tab.text(".pane")).toContain("504");
  });

  test("Back from a call is the same row of the diff, and so is its address", async () => {
    const tab = await viewer.open("good bad");
    await tab.click(".diff-row:nth-child(15) a.seq");
    expect(await tab.chosen()).toBe(13);
    await tab.back();
    for (let opened = 0; opened < 2; opened++) {
      expect(await tab.texts(`${SELECTED} a.seq`)).toEqual(["13", "15"]);
      expect(await tab.sees(`${SELECTED} a.seq`)).toBe(true);
      await viewer.open("good bad", await tab.address());
    }
  });
}
