import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { toolchain } from "../support/toolchains.ts";

export function startBrowser() {
  return chromium.launch({
    executablePath: toolchain("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** Opens a file, and keeps what it requests besides itself and what goes wrong in it. */
export async function openPage(browser: Browser, path: string, fragment = "", options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, ...options });
  page.setDefaultTimeout(15_000);
  const { href } = pathToFileURL(path);
  const [requests, errors]: string[][] = [[], []];
  page.on("request", (request) => request.url().startsWith(href) || requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(href + fragment);
  return { page, requests, errors };
}
