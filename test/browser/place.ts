// How a reader moves about, and finds the place again.
import { expect, test } from "bun:test";
import { PHONE, type Tab } from "./browser.ts";

const scrollOf = ({ page }: Tab) => page.$eval(".pane", (pane) => Math.round(pane.scrollTop));

export function placeTests(viewer) {
  test("an address opens its run, call and tab, and Back undoes a click", async () => {
    const tab = await viewer.open("good bad", "#call=11&tab=request&run=b");
    expect(await tab.texts('.tab[aria-current="true"]')).toEqual(["Calls B", "Request"]);
    expect(await tab.chosen()).toBe(11);
    await tab.click("a.tab", "context");
    await tab.click("a.tab", "response");
    await tab.back();
    expect(await tab.text(".pane")).toContain("All that the model saw");
  });

  test("an address of a call that isn't there says so", async () => {
    const tab = await viewer.open("bad", "#call=999");
    expect(await tab.text(".pane")).toContain("This run has no call 999. It made 15 calls.");
    await tab.click(".pane a");
    expect(await tab.chosen()).toBe(15);
    await viewer.open("bad", "#view=diff&run=b&tab=constructor&turn=x");
    expect(await tab.texts('.tab[aria-current="true"]')).toEqual(["Calls", "Conversation"]);
  });

  test("keys move through calls, odd spots and tabs", async () => {
    const tab = await viewer.open("bad");
    const visited = [];
    for (const key of ["j", "ArrowDown", "k", "n", "G", "p", "g"]) {
      await tab.press(key);
      visited.push(await tab.chosen());
    }
    expect(visited).toEqual([2, 3, 2, 9, 15, 12, 1]);
    await tab.press("l");
    expect(await tab.address()).toBe("#call=1&tab=request");
  });

  test("the theme outlasts a reload", async () => {
    const tab = await viewer.open("bad");
    const paper = () => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await tab.press("t");
    await tab.page.reload();
    expect(await paper()).toBe("rgb(20, 21, 24)");
    await tab.click("button", "Theme");
    expect(await paper()).toBe("rgb(255, 255, 255)");
  });

  test("Tab leads from a list of 60 calls to the call, which keys then scroll", async () => {
    const tab = await viewer.open("crashed", "#call=5");
    await tab.click("a.row", "readings/6");
    const stops = [];
    for (let presses = 0; presses < 4; presses++) {
      await tab.press("Tab");
      stops.push(await tab.page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent));
    }
    expect(stops).toEqual(["conversation", "request", "response", "The chosen call"]);
    for (const key of ["ArrowDown", "PageDown"]) {
      const before = await scrollOf(tab);
      await tab.press(key);
      await tab.until((before) => document.querySelector(".pane").scrollTop > before + 5, before);
    }
    expect(await tab.chosen()).toBe(6);
  });

  test("Output and back is the same call, tab and scroll, also after a reload", async () => {
    const tab = await viewer.open("bad", "#call=15&tab=context");
    await tab.page.$eval(".pane", (pane) => pane.scrollTo(0, 300));
    await tab.click("a.tab", "output");
    await tab.click("a.tab", "calls");
    expect([await tab.address(), await tab.chosen(), await scrollOf(tab)]).toEqual(["#call=15&tab=context", 15, 300]);
    await tab.click("a.tab", "output");
    await tab.page.reload();
    await tab.click("a.tab", "calls");
    expect(await tab.address()).toBe("#call=15&tab=context");
  });

  test("a click inside a turn chooses it without scrolling, and Context is about that turn", async () => {
    const tab = await viewer.open("bad", "#call=3");
    const before = await scrollOf(tab);
    await tab.click('[data-call="5"] .by-tool pre');
    expect([await tab.chosen(), await scrollOf(tab)]).toEqual([5, before]);
    await tab.click("a.tab", "context");
    expect(await tab.address()).toBe("#call=5&tab=context");
    expect(await tab.text(".pane")).toContain("Gooseneck kettle");
  });

  test("each of two runs keeps its own call", async () => {
    const tab = await viewer.open("good bad", "#call=4");
    await tab.click("a.tab", "calls B");
    await tab.press("G");
    await tab.click("a.tab", "calls A");
    expect(await tab.chosen()).toBe(4);
    await tab.page.reload();
    await tab.click("a.tab", "calls B");
    expect(await tab.chosen()).toBe(15);
  });

  test("on a phone the linked call is in sight, and nothing sticks out", async () => {
    const tab = await viewer.open("good bad", "#run=b&call=11", PHONE);
    expect(await tab.sees(".tabs .facts", "Call 11")).toBe(true);
    expect(await tab.sees(".step.selected", "The refund timed out")).toBe(true);
    for (const place of ["view=diff", "run=b&call=11&q=refund", "run=b&call=15&tab=chunks", "view=output"]) {
      await viewer.open("good bad", `#${place}`, PHONE);
      const overhang = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;
      expect(await tab.page.evaluate(overhang), place).toBe(0);
    }
  });
}
