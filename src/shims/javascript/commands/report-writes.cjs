// Tells the recorder which files this process writes. See "Reporting writes" in docs/shim-protocol.md.
/** @import { Shim } from "../types.d.ts" */
const fs = require("node:fs");
const { resolve } = require("node:path");
const { isOptions, rewriteArguments } = require("../rewrite-arguments.cjs");
const { appendIfPossible } = require("../run-files.cjs");

const { constants } = fs;

/** @type {Record<string, number[]>} For each function of `node:fs` or Deno, the places of the paths that it writes. */
const WRITES = {
  ...Object.fromEntries(
    "appendFile chmod create createWriteStream mkdir open remove rm rmdir truncate unlink writeFile writeTextFile"
      .split(" ")
      .map((name) => [name, [0]]),
  ),
  copyFile: [1],
  cp: [1],
  link: [1],
  symlink: [1],
  rename: [0, 1],
};
/** These change all that is below the path too. */
const WHOLE = /^(?:cp|remove|rename|rm|rmdir)$/;

/**
 * The hooks go in on replay too, where they report nothing, because they show in the stack of a file's error.
 * @param {Shim} shim
 * @returns {void}
 */
function reportWrites(shim) {
  /** @type {(path: unknown, isWhole?: boolean) => void} */
  const report = (path, isWhole) => {
    const name = path instanceof URL ? decodeURIComponent(path.pathname) : path instanceof Buffer ? String(path) : path;
    if (typeof name === "string" && !name.startsWith(shim.settings.folder))
      append(shim.settings, resolve(name) + (isWhole ? "/" : ""));
  };
  /** @type {(owner: object) => string[]} Gives the names of the functions that it has hooked. */
  const hook = (owner) =>
    Object.entries(WRITES).flatMap(([name, places]) =>
      [name, `${name}Sync`].filter((member) => {
        rewriteArguments(shim, owner, member, (args) => {
          if (name !== "open" || opensToWrite(args[1])) for (const at of places) report(args[at], WHOLE.test(name));
          return args;
        });
        return member in owner;
      }),
    );
  const hooked = { fs: hook(fs), "fs/promises": hook(fs.promises) };
  if (shim.runtime === "deno") {
    hook(Deno);
    require("../values/redirect-imports.cjs").redirectImports(hooked);
  } else if (shim.runtime === "bun") {
    rewriteArguments(shim, Bun, "write", (args) => {
      report(args[0] instanceof Blob ? Reflect.get(args[0], "name") : args[0]);
      return args;
    });
    for (const name of ["write", "writer", "unlink", "delete"]) {
      rewriteArguments(shim, Blob.prototype, name, (args, file) => {
        report(Object(file).name);
        return args;
      });
    }
  }
}

/** @type {(flags: unknown) => boolean} As `node:fs` takes them, or Deno's options. */
function opensToWrite(flags) {
  if (isOptions(flags)) return Boolean(flags.write || flags.append);
  if (typeof flags === "number") return (flags & (constants.O_WRONLY | constants.O_RDWR)) !== 0;
  return typeof flags === "string" && /[wa+]/.test(flags);
}

/** @type {(settings: Shim["settings"]) => void} */
function reportOtherCommand(settings) {
  append(settings, "command");
}

/** @type {(settings: Shim["settings"], entry: string) => void} */
function append({ folder, mode, sources }, entry) {
  if (sources && mode !== "replay") appendIfPossible(`${folder}/written`, `${entry}\0`);
}

module.exports = { reportOtherCommand, reportWrites };
