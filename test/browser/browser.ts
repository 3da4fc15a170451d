import { pathToFileURL } from "node:url";
import puppeteer, { type Browser, type KeyInput, type Page } from "puppeteer-core";
import { whyNotIsolated } from "../../src/runtime/isolation/way-out.ts";
import { temporaryFolder } from "../support/cleanup.ts";
import { toolchain } from "../support/toolchains.ts";

export type BrowserName = "chromium" | "firefox";

export const [DESKTOP, PHONE] = [
  { width: 1360, height: 820 },
  { width: 375, height: 700 },
];

const SETTINGS = {
  chromium: {
    browser: "chrome",
    args: [
      // Chromium has no sandbox for root, which is who everyone is in a user namespace.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-smooth-scrolling",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  },
  // Puppeteer's own profile already turns off updates, telemetry and the lists of unsafe sites.
  firefox: {
    browser: "firefox",
    extraPrefsFirefox: {
      "general.smoothScroll": false,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.dns.disabled": true,
    },
  },
} as const;

export function startBrowser(name: BrowserName) {
  const wayOut = whyNotIsolated();
  if (wayOut) throw new Error(`A browser is started only without a network, but ${wayOut}`);
  const env = { PATH: process.env.PATH, HOME: temporaryFolder(), LANG: "C.UTF-8" };
  return puppeteer.launch({ ...SETTINGS[name], executablePath: toolchain(name), env, timeout: 100_000 });
}

/** A page as a reader uses it, with real clicks and keys. It keeps what the page requests and what goes wrong in it. */
export class Tab {
  readonly requests: string[] = [];
  readonly errors: string[] = [];
  #opened = 0;

  constructor(readonly page: Page) {
    page.on("request", (request) => request.url().startsWith("file:") || this.requests.push(request.url()));
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  static async in(browser: Browser) {
    return new Tab(await browser.newPage());
  }

  /** Always loads the file afresh, as someone who was sent its address does. */
  async open(path: string, fragment = "", viewport = DESKTOP) {
    if (this.page.viewport()?.width !== viewport.width) await this.page.setViewport(viewport);
    await this.page.goto(`${pathToFileURL(path).href}?${++this.#opened}${fragment}`);
    return this;
  }

  texts(selector: string) {
    // biome-ignore lint/performance/useDomNodeTextContent: what counts is the text that a reader is shown.
    return this.page.$$eval(selector, (found) => found.map((element) => element.innerText));
  }

  async text(selector: string) {
    return (await this.texts(selector)).join("\n");
  }

  async count(selector: string) {
    return this.page.$$eval(selector, (found) => found.length);
  }

  address() {
    return this.page.evaluate(() => location.hash);
  }

  /** The number of the call that is chosen in the list. */
  async chosen() {
    return Number(await this.text('.row[aria-current="true"] .seq'));
  }

  /** Waits for the first element that holds the text. */
  find(selector: string, text = "") {
    const search = (selector, text) =>
      [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));
    return this.until(search, selector, text);
  }

  async until(condition, ...args) {
    // Not waitForFunction, which compiles text in the page, and the page's policy forbids that.
    for (const deadline = Date.now() + 30_000; Date.now() < deadline; await Bun.sleep(20)) {
      const found = await this.page.evaluateHandle(condition, ...args);
      if (await found.evaluate((value) => Boolean(value))) return found;
    }
    throw new Error(`The page never came to ${condition} with ${args}`);
  }

  async click(selector: string, text = "") {
    await this.drawn();
    await (await this.find(selector, text)).click();
  }

  /** Such as `j`, or `Shift+Enter`. */
  async press(...keys: string[]) {
    for (const chord of keys) {
      const held = chord.split("+") as KeyInput[];
      for (const key of held) await this.page.keyboard.down(key);
      for (const key of held.reverse()) await this.page.keyboard.up(key);
    }
  }

  async search(query: string) {
    await this.press("/");
    await this.page.keyboard.type(query);
  }

  async back() {
    await this.page.evaluate(
      () => new Promise((done) => [addEventListener("hashchange", () => done(0), { once: true }), history.back()]),
    );
  }

  /** Waits until the page has answered its own scrolling, which it is told of with the next frame. */
  drawn() {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  /** Whether the first line of an element, or of a text in it, is on the screen with nothing over it. */
  async sees(selector: string, text = "") {
    await this.drawn();
    return (await this.find(selector, text)).evaluate((element, text) => {
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (walker.nextNode() && !walker.currentNode.nodeValue.includes(text));
      const [range, at] = [new Range(), walker.currentNode.nodeValue.indexOf(text)];
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + 1);
      const { x, y, width, height } = range.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }, text);
  }

  /** The match that a search is at: its text, the rest of its line, and whether it is on the screen. */
  async match() {
    await this.drawn();
    return this.page.evaluate(() => {
      const [current] = CSS.highlights.get("current") ?? [];
      if (!current) return undefined;
      const range = new Range();
      range.setStart(current.startContainer, current.startOffset);
      range.setEnd(current.endContainer, current.endOffset);
      const [{ x, y, height }] = range.getClientRects();
      return {
        text: range.toString(),
        after: current.endContainer.nodeValue.slice(current.endOffset).split("\n")[0].slice(0, 20),
        isSeen: document.elementFromPoint(x + 2, y + height / 2)?.contains(current.startContainer) ?? false,
      };
    });
  }

  /** What the clipboard holds, as a paste gives it. */
  async pasted() {
    await this.page.evaluate(() => {
      window.pasted = undefined;
      document.querySelector("input").focus();
      const keep = (event) => {
        event.preventDefault();
        window.pasted = event.clipboardData.getData("text/plain");
      };
      addEventListener("paste", keep, { once: true });
    });
    await this.press("Control+v");
    return (await this.until(() => window.pasted)).jsonValue();
  }
}
