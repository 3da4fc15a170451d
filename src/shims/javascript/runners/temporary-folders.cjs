// A folder that a marked test makes gets its recorded name back. One that was made before the test, as in `beforeAll`,
// already has another. The recorder is told of those, and matches each path with the recorded one.
/** @import { Shim } from "../types.d.ts" */
/** @import { Callable } from "./types.d.ts" */
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { resolve } = require("node:path");
const { callSites } = require("../call-sites.cjs");
const { hook } = require("../hook.cjs");
const { hash } = require("../values/hash.cjs");
const { fragmentAt, inSource } = require("../values/source-text.cjs");
const { running } = require("./whose-work.cjs");

const MOST_FOR_ONE_LINE = 8;
const { existsSync } = fs;

/** @type {Map<string, string[]>} By the line that made them, the latest first. */
const made = new Map();

/**
 * @param {Shim} shim
 * @returns {void}
 */
function watchTemporaryFolders(shim) {
  /** @type {(owner: object, name: string) => void} */
  const watch = (owner, name) =>
    hook(owner, name, (call, args) => {
      if (running.test) return call();
      const line = callingLine();
      /** @type {(result: unknown) => unknown} */
      const keep = (result) => {
        const path = resolve(String(Object(result).path ?? result));
        made.set(line, [path, ...(made.get(line) ?? [])].slice(0, MOST_FOR_ONE_LINE));
        return result;
      };
      if (name.endsWith("Sync")) return keep(call());
      if (owner !== fs) return /** @type {Promise<unknown>} */ (call()).then(keep);
      const callback = args.at(-1);
      if (typeof callback !== "function") return call();
      /** @type {Callable} */
      const onMade = (error, path) => (error ? callback(error) : callback(error, keep(path)));
      return call([...args.slice(0, -1), onMade]);
    });
  for (const name of ["mkdtemp", "mkdtempSync", "mkdtempDisposableSync"]) watch(fs, name);
  shim.whenLoaded(["internal/fs/promises"], "watch temporary folders", () => {
    for (const name of ["mkdtemp", "mkdtempDisposable"]) watch(fs.promises, name);
  });
}

/** @returns {string} A hash of the text of the nearest two lines of the user's own code, which is the same in every run. */
function callingLine() {
  const shim = resolve(__dirname, "..");
  const lines = callSites(12).flatMap((site) => {
    const [file, line, column] = [site.getFileName() ?? "", site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
    const isOwn = /^(?:\/|file:|\w:)/.test(file) && !file.startsWith(shim) && !file.includes("node_modules");
    return isOwn ? fragmentAt(inSource({ file, line, column, name: "", isAsync: false })).hash : [];
  });
  return hash(lines.slice(0, 2).join());
}

/** @returns {Record<string, string>} By name. The system's folder comes last, since the others are usually inside it. */
function temporaryFolders() {
  const named = [...made].flatMap(([line, paths]) =>
    paths.filter(existsSync).map((path, index) => [`mkdtemp-${line}-${index}`, path]),
  );
  return { ...Object.fromEntries(named), tmpdir: tmpdir() };
}

module.exports = { temporaryFolders, watchTemporaryFolders };
