import { startBrowser, Tab } from "../browser/browser.ts";
import { write } from "../format/instances.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { Workspace } from "../support/workspace.ts";
import { chatTurns, longRun } from "../viewer/long-run.ts";
import { mb, printTable, seconds } from "./support/measure.ts";

const CALLS = 2000;
const CASES = {
  "40 conversations": [{ threads: 40 }],
  "8 conversations": [{ threads: 8 }],
  "40 conversations, streamed": [{ threads: 40, chunks: 100 }],
  "two runs side by side": [{ threads: 40 }, { threads: 41 }],
};

const rows = [];
const browser = await startBrowser("chromium");
for (const [name, shapes] of Object.entries(CASES)) {
  const workspace = new Workspace(RUNTIMES[0]);
  const files: string[] = [];
  let requests = 0;
  for (const shape of shapes) {
    files.push(workspace.write(`${files.length}.instance`, await write(longRun(CALLS, shape))));
    for (const { sent } of chatTurns(CALLS, shape)) requests += sent.length;
  }
  const started = performance.now();
  const { code, stderr } = await workspace.run(["view", ...files, "-o", "run.html"]);
  if (code !== 0) throw new Error(stderr);
  const writeMs = Math.round(performance.now() - started);
  const { page } = await (await Tab.in(browser)).open(workspace.path("run.html"));
  const openMs = await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(Math.round(performance.now()))))),
  );
  await page.close();
  rows.push([name, mb(requests / 1e6), mb(workspace.read("run.html").length / 1e6), seconds(writeMs), seconds(openMs)]);
}
await browser.close();
printTable("The page of a run of 2,000 model calls", ["", "Requests", "Page", "Written in", "Opens in"], rows);
