const { accessSync, closeSync, constants, openSync, readSync, statSync } = require("node:fs");
const { resolve } = require("node:path");

/** Linux reads no more than this of a script's first line. */
const HEAD_BYTES = 256;

/**
 * Looks for a program as the system will. `fault` is empty, or as "Keeping commands" in docs/shim-protocol.md has it.
 * @param {string} program
 * @param {string} searchPath
 * @param {string} cwd
 * @returns {{ path?: string, fault: string }}
 */
function findProgram(program, searchPath, cwd) {
  const folderFault = faultOf(`${cwd}/.`, true);
  if (folderFault) return { fault: `${folderFault} cwd` };
  const isNamed = program.includes("/");
  let fault = "ENOENT";
  for (const folder of isNamed ? [""] : searchPath.split(":")) {
    const path = resolve(cwd, folder, program);
    const found = faultOf(path, false) || interpreterFault(path, cwd);
    if (!found) return { path, fault: "" };
    if (isNamed || found === "EACCES") fault = found;
  }
  return { fault };
}

/** @type {(path: string, isFolder: boolean) => string} */
function faultOf(path, isFolder) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isDirectory() === isFolder ? "" : "EACCES";
  } catch (error) {
    return String(Reflect.get(Object(error), "code") ?? "EACCES");
  }
}

/** @type {(path: string, cwd: string) => string} */
function interpreterFault(path, cwd) {
  const head = Buffer.alloc(HEAD_BYTES);
  try {
    const file = openSync(path, "r");
    readSync(file, head);
    closeSync(file);
  } catch {
    // A program may be run without being readable.
    return "";
  }
  const interpreter = /^#![ \t]*([^ \t\n\0]+)/.exec(head.toString())?.[1];
  return interpreter ? faultOf(resolve(cwd, interpreter), false) : "";
}

module.exports = { findProgram };
