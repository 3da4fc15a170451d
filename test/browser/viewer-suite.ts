import { afterAll, afterEach, beforeAll, describe, expect } from "bun:test";
import { whyNotIsolated } from "../../src/runtime/isolation/way-out.ts";
import { write } from "../format/instances.ts";
import { withRuns } from "../inspect/changed-folder.ts";
import { cleanUp } from "../support/cleanup.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { describeWith } from "../support/toolchains.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { type BrowserName, DESKTOP, startBrowser, Tab } from "./browser.ts";
import { contentTests } from "./content.ts";
import { recordCrash } from "./crashed-run.ts";
import { filesTests } from "./files.ts";
import { placeTests } from "./place.ts";
import { recordRefunds } from "./refund-run.ts";
import { searchTests } from "./search.ts";
import { sideBySideTests } from "./side-by-side.ts";

/** The runs that the tests look at, and the tab that they do it in. */
export class Viewer {
  workspace: Workspace;
  tab: Tab;
  readonly #pages = new Map<string, string>();

  /** Opens the page of one run or two, such as `"good bad"`. */
  async open(runs: string, fragment = "", viewport = DESKTOP) {
    if (!this.#pages.has(runs)) {
      const [files, page] = [runs.split(" ").map((name) => `${name}.instance`), `${this.#pages.size}.html`];
      succeeded(await this.workspace.run(["view", ...files, "-o", page]));
      this.#pages.set(runs, this.workspace.path(page));
    }
    return this.tab.open(this.#pages.get(runs), fragment, viewport);
  }

  async openEvents(name: string, events, fragment = "") {
    this.workspace.write(`${name}.instance`, await write(events));
    return this.open(name, fragment);
  }
}

/** Every test of the page, in one browser. It is started once, since that takes longer than most tests. */
export function describeViewer(name: BrowserName) {
  const title = `the viewer's page in ${name}`;
  if (whyNotIsolated()) return describe.skip(`${title} (needs npm run test:browser)`, () => {});
  describeWith(name, "python3")(title, () => {
    const viewer = new Viewer();
    let browser: Awaited<ReturnType<typeof startBrowser>>;
    beforeAll(async () => {
      browser = await startBrowser(name);
      viewer.tab = await Tab.in(browser);
      viewer.workspace = await withRuns(new Workspace(RUNTIMES[0]));
      await recordRefunds(viewer.workspace);
      await recordCrash(viewer.workspace);
    }, 240_000);
    afterEach(() => {
      const { requests, errors } = viewer.tab;
      expect([...requests.splice(0), ...errors.splice(0)]).toEqual([]);
    });
    afterAll(async () => {
      await browser?.close();
      await cleanUp();
    });
    for (const declare of [contentTests, placeTests, searchTests, sideBySideTests, filesTests]) declare(viewer);
  });
}
