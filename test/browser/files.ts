import { expect, test } from "bun:test";
import { changedRun } from "../inspect/changed-runs.ts";

export function filesTests(viewer) {
  test("shows each changed file's hunks as text, and searches them", async () => {
    const tab = await viewer.open("first");
    await tab.click("a.tab", "files");
    expect(await tab.text(".files .verdict")).toBe("Changed 5 files (+2 −2) in /app");
    expect(await tab.texts(".hunks .added")).toEqual(["+\\u001b[2J<img src=x onerror=alert(1)>\\u202e```", "+three"]);
    expect(await tab.count(".files :is(img, b)")).toBe(0);
    expect(await tab.text(".files")).toMatch(/not kept, since it is a private.*binary, 2 to 3 bytes/s);
    await tab.search("THREE");
    expect(await tab.texts(".file code")).toEqual(["src/sum.js"]);
    expect(await tab.match()).toMatchObject({ text: "three", isSeen: true });
  });

  test("leads with the files of two runs whose calls are the same", async () => {
    const tab = await viewer.open("first second");
    expect(await tab.text(".verdict")).toContain("The calls are the same · 2 files differ");
    expect(await tab.texts(".pane > .selected:first-child .hunks :is(.added, .removed)")).toEqual(["-three", "+four"]);
    await tab.click("a.tab", "files B");
    expect(await tab.text(".files .verdict")).toContain("Changed 6 files");
  });

  test("says what it leaves out of the files or doesn't know, and has no such tab without a workspace", async () => {
    const tab = await viewer.openEvents("long", changedRun({ long: [null, "line\n".repeat(6000)] }), "#view=files");
    expect(await tab.text(".remark")).toBe("This page leaves out 1,001 more lines.");
    await viewer.open("plain unknown", "#view=files&run=b");
    expect(await tab.text(".files")).toContain("What the run changed is unknown");
    expect(await tab.texts(".toolbar .tab")).toEqual(["Diff", "Calls A", "Output A", "Calls B", "Output B", "Files B"]);
  });
}
