// Times writing and opening the page of a run of 2,000 model calls. Build first: `bun test/bench/viewer.ts`.
import { write } from "../format/instances.ts";
import { cleanUp } from "../support/cleanup.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { FILE, Workspace } from "../support/workspace.ts";
import { openPage, startBrowser } from "../viewer/browser.ts";
import { chatTurns, longRun } from "../viewer/long-run.ts";

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;
const browser = await startBrowser();
for (const shape of [{ threads: 40 }, { threads: 2 }, { threads: 40, chunks: 100 }]) {
  const workspace = new Workspace(RUNTIMES[0]);
  workspace.write(FILE, await write(longRun(2000, shape)));
  let requests = 0;
  for (const { sent } of chatTurns(2000, shape)) requests += sent.length;
  const started = performance.now();
  const { code, stderr } = await workspace.run(["view", FILE, "-o", "run.html"]);
  if (code !== 0) throw new Error(stderr);
  const writeMs = Math.round(performance.now() - started);
  const { page } = await openPage(browser, workspace.path("run.html"));
  await page.locator(".step.selected").waitFor();
  const openMs = await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(Math.round(performance.now()))))),
  );
  const size = megabytes(workspace.read("run.html").length);
  console.log({ ...shape, requests: megabytes(requests), size, writeMs, openMs });
}
await browser.close();
await cleanUp();
