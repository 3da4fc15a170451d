/** @import { CallChain, Frame } from "./types.d.ts" */
const { dirname } = require("node:path");
const { callSites } = require("./call-sites.cjs");

/** Deep enough to get through an SDK to the user's code. */
const DEPTH = 48;
const SHIM = dirname(__dirname);
/** Bun has its own copies of some packages, whose files have bare names such as `ws`. */
const RUNTIME = /^(?:node:|ext:|bun:|internal[:/]|[\w-]+$)|[/\\]node_modules[/\\]undici[/\\]/;
const LIBRARY =
  /^.*[/\\]node_modules[/\\]|^.*[/\\]deno[/\\]npm[/\\][^/\\]+[/\\]|^.*[/\\]install[/\\]cache[/\\]|^https?:\/\//;
/** Built-in functions, `promisify` and Node's wrapper of `getRandomValues`: they read on their caller's behalf. */
const TRANSPARENT =
  /^(?:|native|\[unknown\]|\[native code\]|node:crypto|internal:\S*promisify|(?:node:|ext:deno_node\/)internal\/util(?:\.mjs)?)$/;

const ownLane = typeof Bun === "undefined" ? () => "" : require("./bun-lanes.cjs").currentLane;

/** @type {Map<string, string>} "user", "runtime", "transparent", or a library's file with a leading slash. */
const owners = new Map();

/**
 * @param {string} file
 * @returns {string}
 */
function ownerOf(file) {
  let owner = owners.get(file);
  if (owner) return owner;
  if (TRANSPARENT.test(file) || file.startsWith(SHIM)) owner = "transparent";
  else if (RUNTIME.test(file)) owner = "runtime";
  else owner = LIBRARY.test(file) ? file.replace(LIBRARY, "/") : "user";
  owners.set(file, owner);
  return owner;
}

/**
 * @param {boolean} [throughRuntime] Whether to look past the runtime's frames, when it made the call.
 * @param {(...args: never[]) => unknown} [entry] A function of ours that is on the stack. Leaving out what it called saves time.
 * @returns {CallChain | undefined} Nothing if the runtime reads for itself.
 */
function callChain(throughRuntime = false, entry = undefined) {
  let lane = "";
  let library = "";
  /** @type {Frame[]} */
  const frames = [];
  for (const site of callSites(DEPTH, entry)) {
    const index = site.getPromiseIndex?.();
    if (typeof index === "number") lane = `/${index}${lane}`;
    if (frames.length === 2) continue;
    const file = site.getFileName() ?? "";
    const owner = ownerOf(file);
    if (owner === "transparent") continue;
    const isReader = frames.length === 0 && !library;
    if (owner === "user") {
      const [line, column] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
      frames.push({ file, line, column, name: site.getFunctionName() ?? "", isAsync: site.isAsync() });
    } else if (owner !== "runtime") {
      if (isReader) library = `${owner.slice(1)} ${site.getFunctionName() ?? ""}`;
    } else if (isReader && !throughRuntime) return undefined;
  }
  return frames.length > 0 || library || throughRuntime ? { lane: ownLane() + lane, library, frames } : undefined;
}

module.exports = { callChain };
