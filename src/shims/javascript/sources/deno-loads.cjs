/** @import { Shim } from "../types.d.ts" */
const { readFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { rewriteArguments } = require("../rewrite-arguments.cjs");

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"'\n]+)["']/g;

/**
 * @param {Shim} shim
 * @param {(url: string) => void} report
 * @returns {void}
 */
function watchDenoLoads(shim, report) {
  /** @type {Set<string>} */
  const followed = new Set();
  /** @type {(url: URL) => void} Reports a file, and the files that its text imports by a relative name. */
  const follow = (url) => {
    if (url.protocol !== "file:" || followed.has(url.href) || url.href.includes("/node_modules/")) return;
    followed.add(url.href);
    const text = textOf(url);
    if (text !== undefined) report(url.href);
    for (const [, name = ""] of text?.matchAll(RELATIVE_IMPORT) ?? []) follow(new URL(name, url));
  };
  /** @type {(args: unknown[]) => unknown[]} No shim runs in a worker. */
  const followWorker = (args) => {
    const [source] = args;
    if (source instanceof URL) follow(source);
    else if (typeof source === "string") follow(source.startsWith("file:") ? new URL(source) : pathToFileURL(source));
    return args;
  };
  rewriteArguments(shim, globalThis, "Worker", followWorker);
  rewriteArguments(shim, require("node:worker_threads"), "Worker", followWorker);
  // Deno parses the main module's static imports before it calls any hook, and stops there at a syntax error.
  if (Deno.mainModule) follow(new URL(Deno.mainModule));
  Reflect.get(
    require("node:module"),
    "registerHooks",
  )?.({
    /** @type {(specifier: string, context: object, next: (name: string, context: object) => { url: string }) => object} */
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      report(resolved.url);
      return resolved;
    },
  });
}

/**
 * @param {URL} url
 * @returns {string | undefined}
 */
function textOf(url) {
  try {
    return readFileSync(url, "utf8");
  } catch {
    return undefined;
  }
}

module.exports = { watchDenoLoads };
