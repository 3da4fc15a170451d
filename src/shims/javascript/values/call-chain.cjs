/** @import { CallChain, Frame, Owners, Worker } from "./types.d.ts" */
const { dirname, join } = require("node:path");
const { callSites } = require("../call-sites.cjs");
const { workerLoopAround, workerLoopsIn } = require("./worker-loops.cjs");

/** Deep enough to get through an SDK to the user's code. */
const DEPTH = 48;
const SHIM = dirname(__dirname);
/** Bun has its own copies of some packages, whose files have bare names such as `ws`. */
const RUNTIME = /^(?:node:|ext:|bun:|internal[:/]|[\w-]+$)|[/\\]node_modules[/\\]undici[/\\]/;
/** Built-in functions, `promisify` and Node's wrapper of `getRandomValues`: they read on their caller's behalf. */
const TRANSPARENT =
  /^(?:|native|\[unknown\]|\[native code\]|node:crypto|internal:\S*promisify|(?:node:|ext:deno_node\/)internal\/util(?:\.mjs)?)$/;

/** What has started a job is no part of it. */
const JOB = join(SHIM, "scopes", "job.cjs");
const isInJobs = Symbol.for("codeinstances.job") in globalThis;

const ownLane = typeof Bun === "undefined" ? () => "" : require("./bun-lanes.cjs").currentLane;

/**
 * @param {string} file
 * @param {Owners} ownCode
 * @returns {string}
 */
function ownerOf(file, ownCode) {
  let owner = ownCode.known.get(file);
  if (owner) return owner;
  if (TRANSPARENT.test(file) || file.startsWith(SHIM)) owner = "transparent";
  else if (RUNTIME.test(file)) owner = "runtime";
  else owner = ownCode.ownerOf(file);
  ownCode.known.set(file, owner);
  return owner;
}

/**
 * @param {Owners} ownCode
 * @param {boolean} [throughRuntime] Whether to look past the runtime's frames, when it made the call.
 * @param {(...args: never[]) => unknown} [entry] A function of ours that is on the stack. Leaving out what it called saves time.
 * @returns {CallChain | undefined} Nothing if the runtime reads for itself.
 */
function callChain(ownCode, throughRuntime = false, entry = undefined) {
  let library = "";
  /** @type {Frame[]} */
  const frames = [];
  const sites = callSites(DEPTH, entry);
  const start = isInJobs ? sites.findIndex((site) => site.getFileName()?.endsWith(JOB)) : -1;
  if (start >= 0) sites.length = start;
  for (const site of sites) {
    if (frames.length === 2) break;
    const file = site.getFileName() ?? "";
    const owner = ownerOf(file, ownCode);
    if (owner === "transparent") continue;
    const isReader = frames.length === 0 && !library;
    if (owner === "user") {
      frames.push(frameOf(site));
    } else if (owner !== "runtime") {
      if (isReader) library = `${owner.slice(1)} ${site.getFunctionName() ?? ""}`;
    } else if (isReader && !throughRuntime) return undefined;
  }
  if (frames.length === 0 && !library && !throughRuntime) return undefined;
  const worker = frames.length > 0 && !ownCode.isFirstRelease ? workerIn(sites, ownCode) : undefined;
  return { lane: ownLane() + laneOf(sites), library, frames, worker };
}

/**
 * @param {NodeJS.CallSite[]} sites
 * @param {Owners} ownCode
 * @returns {Worker | undefined} The nearest.
 */
function workerIn(sites, ownCode) {
  for (const [position, site] of sites.entries()) {
    const file = site.getFileName() ?? "";
    const mayBeWorker = ownerOf(file, ownCode) === "user" && workerLoopsIn(file).length > 0;
    const loop = mayBeWorker && workerLoopAround(frameOf(site));
    if (!loop) continue;
    const mapped = ownLane();
    if (mapped) {
      const cut = loop.isMapped ? mapped.lastIndexOf("/") : mapped.length;
      return { loop, outerLane: mapped.slice(0, cut), index: mapped.slice(cut), innerLane: "" };
    }
    const below = sites.slice(position + 1);
    // Between a worker and the `Promise.all` that awaits it, there is only the runtime's own code.
    const awaiter = below.findIndex(
      (other) => laneOf([other]) || !["runtime", "transparent"].includes(ownerOf(other.getFileName() ?? "", ownCode)),
    );
    const [index, outerLane] = [laneOf(below.slice(0, awaiter + 1)), laneOf(below.slice(awaiter + 1))];
    return { loop, outerLane, index, innerLane: laneOf(sites.slice(0, position)) };
  }
  return undefined;
}

/**
 * @param {NodeJS.CallSite[]} sites
 * @returns {string} Their positions in `Promise.all` and the like, the outermost first.
 */
function laneOf(sites) {
  let lane = "";
  for (const site of sites) {
    const index = site.getPromiseIndex?.();
    if (typeof index === "number") lane = `/${index}${lane}`;
  }
  return lane;
}

/**
 * @param {NodeJS.CallSite} site
 * @returns {Frame}
 */
function frameOf(site) {
  const [line, column] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
  return { file: site.getFileName() ?? "", line, column, name: site.getFunctionName() ?? "", isAsync: site.isAsync() };
}

module.exports = { callChain };
