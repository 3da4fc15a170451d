// A command that couldn't be started when it was recorded must fail again, though it may be installed by now. Bun and
// Deno word such errors in native code. So they are given something that fails in the same way, and the names in the
// error are put right.
/** @import { Shim } from "../types.d.ts" */
const { resolve } = require("node:path");
const { findProgram } = require("./find-program.cjs");

const MISSING = ".missing-in-codeinstances";

/**
 * @param {Shim} shim
 * @param {string} fault
 * @param {string} program
 * @param {string | undefined} cwd
 * @returns {{ program: string, cwd: string | undefined, restore: (error: unknown) => unknown }}
 */
function decoyFor({ settings, settingsPath, runtime }, fault, program, cwd) {
  // A recording goes by the same path, so that the error has the same stack.
  if (settings.mode === "record") return { program, cwd, restore: (error) => error };
  /** @type {(from: string, to: string) => (error: unknown) => unknown} */
  const renaming = (from, to) => (error) => renamed(error, from, to);
  if (fault.endsWith(" cwd")) {
    // Both look for the program before the folder, and Deno names the file that it found.
    const found = runtime === "deno" ? findProgram(program, process.env.PATH ?? "", process.cwd()).path : undefined;
    const restore = renaming(process.execPath, found ?? program);
    return {
      program: process.execPath,
      cwd: `${cwd || "."}${MISSING}`,
      restore: (error) => restore(renamed(error, MISSING, "")),
    };
  }
  // Our settings are a file that exists and can't be run.
  const shown = runtime === "deno" && program.includes("/") ? resolve(cwd ?? "", program) : program;
  if (fault === "EACCES") return { program: settingsPath, cwd: "/", restore: renaming(settingsPath, shown) };
  return { program: program + MISSING, cwd, restore: renaming(MISSING, "") };
}

/** @type {(error: unknown, from: string, to: string) => unknown} */
function renamed(error, from, to) {
  for (const member of ["stack", "message", "path", "syscall"]) {
    const text = Object(error)[member];
    if (typeof text === "string") Reflect.set(Object(error), member, text.split(from).join(to));
  }
  return error;
}

/**
 * Runs `start`, and has `restore` see the error that it throws or rejects with.
 * @param {() => unknown} start
 * @param {(error: unknown) => unknown} restore
 * @returns {unknown}
 */
function failing(start, restore) {
  try {
    const result = start();
    return result instanceof Promise ? result.catch((error) => Promise.reject(restore(error))) : result;
  } catch (error) {
    throw restore(error);
  }
}

module.exports = { decoyFor, failing, renamed };
