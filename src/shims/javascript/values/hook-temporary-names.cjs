/** @import { Shim } from "../types.d.ts" */
/** @import { Values } from "./types.d.ts" */
const fs = require("node:fs");
const { replaceFunction } = require("./replace-function.cjs");

const { lstatSync, readdirSync, renameSync, rmSync } = fs;
/** How many random characters `mkdtemp` adds. */
const MKDTEMP_LENGTH = 6;

/**
 * A path as what comes before its random part, that part, and what comes after.
 * @typedef {[before: string, random: string, after: string]} Parts
 * @typedef {(parts: Parts) => string} KeepName Gives the path that the new file or folder has from now on.
 */

/**
 * The real function always makes the folder, so its errors and permissions are the runtime's own. A replay then renames
 * that to the recorded name.
 * @param {Shim} shim
 * @param {Values} values
 * @returns {void}
 */
function hookTemporaryNames(shim, values) {
  /** @type {(owner: object, name: string, keepIn: (made: unknown, args: unknown[], keep: KeepName) => unknown) => void} */
  const hook = (owner, name, keepIn) =>
    replaceFunction(owner, name, (args, callNative) => {
      // The caller is on the stack only now.
      const settle = values.reserve("temporary name");
      if (!settle) return callNative(args);
      /** @type {KeepName} */
      const keepName = ([before, random, after]) =>
        before + settle(random, (recorded) => rename(before + random + after, before, recorded, after)) + after;
      const keep = (/** @type {unknown} */ made) => keepIn(made, args, keepName);
      if (name.endsWith("Sync")) return keep(callNative(args));
      const callback = args.at(-1);
      if (owner !== fs) return /** @type {Promise<unknown>} */ (callNative(args)).then(keep);
      if (typeof callback !== "function") return callNative(args);
      /** @type {(...results: unknown[]) => unknown} */
      const onMade = (...results) => (results[0] ? callback(...results) : callback(results[0], keep(results[1])));
      return callNative([...args.slice(0, -1), onMade]);
    });

  /** @type {(path: string, before: string, recorded: string, after: string) => boolean} */
  const rename = (path, before, recorded, after) => {
    const wanted = before + recorded + after;
    try {
      // The name comes from a file, and must not lead to another folder.
      if (!/^\w+$/.test(recorded)) return false;
      const launchedAt = shim.settings.values?.launchedAt ?? 0;
      // Tests seldom tidy up, and the next run of the same test needs the name. What was left there is kept beside it.
      if (shim.isIdle && !isFree(wanted, launchedAt) && isLeftOver(lstatSync(wanted), launchedAt))
        renameSync(wanted, `${path}-left`);
      if (!isFree(wanted, launchedAt)) return false;
      renameSync(path, wanted);
      return true;
    } catch {
      return false;
    }
  };

  hook(fs, "mkdtemp", keepInPath);
  hook(fs, "mkdtempSync", keepInPath);
  hook(fs, "mkdtempDisposableSync", keepInDisposable);
  shim.whenLoaded(["internal/fs/promises"], "keep temporary names", () => {
    hook(fs.promises, "mkdtemp", keepInPath);
    hook(fs.promises, "mkdtempDisposable", keepInDisposable);
  });
  if (shim.runtime !== "deno") return;
  for (const name of ["makeTempDir", "makeTempDirSync", "makeTempFile", "makeTempFileSync"])
    hook(Deno, name, keepInDenos);
}

/**
 * An earlier run often leaves its temporary folder behind. It can be replaced if it is ours and holds nothing.
 * @param {string} path
 * @param {number} launchedAt
 * @returns {boolean}
 */
function isFree(path, launchedAt) {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return true;
  const isEmpty = found.isDirectory() ? readdirSync(path).length === 0 : found.isFile() && found.size === 0;
  return isEmpty && isLeftOver(found, launchedAt);
}

/**
 * @param {import("node:fs").Stats} found
 * @param {number} launchedAt
 * @returns {boolean}
 */
function isLeftOver(found, launchedAt) {
  // Deno would ask the user before it tells who the user is. There the folder's sticky bit has to do.
  const isOurs = typeof Deno !== "undefined" || found.uid === process.getuid?.();
  return isOurs && found.mtimeMs < launchedAt;
}

/** @type {(made: unknown, args: unknown[], keep: KeepName) => unknown} */
function keepInPath(made, [, options], keep) {
  const asked = typeof options === "string" ? options : Reflect.get(Object(options), "encoding");
  const encoding = Buffer.isEncoding(asked) ? asked : "utf8";
  const path = (typeof made === "string" ? Buffer.from(made, encoding) : /** @type {Buffer} */ (made)).toString();
  const kept = keep([path.slice(0, -MKDTEMP_LENGTH), path.slice(-MKDTEMP_LENGTH), ""]);
  if (kept === path) return made;
  return typeof made === "string" ? Buffer.from(kept).toString(encoding) : Buffer.from(kept);
}

/** @type {(made: unknown, args: unknown[], keep: KeepName) => unknown} */
function keepInDisposable(made, args, keep) {
  const folder = /** @type {{ path: string } & Record<string | symbol, unknown>} */ (made);
  const path = /** @type {string} */ (keepInPath(folder.path, args, keep));
  if (path === folder.path) return made;
  // The runtime's own functions would remove the folder under the name that it no longer has.
  const absolute = fs.realpathSync(path);
  const remove = () => rmSync(absolute, { recursive: true, force: true });
  const isAsync = Symbol.asyncDispose in folder;
  folder.path = path;
  folder.remove = isAsync ? async () => remove() : remove;
  folder[isAsync ? Symbol.asyncDispose : Symbol.dispose] = folder.remove;
  return made;
}

/** @type {(made: unknown, args: unknown[], keep: KeepName) => unknown} */
function keepInDenos(made, [options], keep) {
  const path = String(made);
  const { prefix, suffix } = Object(options);
  const start = path.search(/[^/\\]*$/) + (prefix?.length ?? 0);
  const end = path.length - (suffix?.length ?? 0);
  return keep([path.slice(0, start), path.slice(start, end), path.slice(end)]);
}

module.exports = { hookTemporaryNames };
